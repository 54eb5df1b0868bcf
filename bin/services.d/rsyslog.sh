# shellcheck shell=bash disable=SC2034,SC2154
# rsyslog, on one port over both TCP and UDP. It writes all that it gets to one file.
port_offset=50
packages=(rsyslog)

launch() {
	touch "$dir/messages"
	cat >"$dir/rsyslog.conf" <<-SETTINGS
		global(workDirectory="$dir" net.enableDNS="off")
		module(load="imudp")
		module(load="imtcp")
		input(type="imudp" address="127.0.0.1" port="$port" rcvBufSize="4m")
		input(type="imtcp" address="127.0.0.1" port="$port")
		action(type="omfile" file="$dir/messages" template="RSYSLOG_SyslogProtocol23Format")
	SETTINGS
	spawn rsyslog /usr/sbin/rsyslogd -n -f "$dir/rsyslog.conf" -i NONE
}

answers() { listens "$port"; }

# client [TEXT] prints the messages so far that hold the text.
client() { grep -aF -- "${1:-}" "$dir/messages" || true; }
