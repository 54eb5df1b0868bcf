# shellcheck shell=bash disable=SC2034,SC2154
# What the servers' files share. NAME.sh sets:
#
#   port_offset   where its ports start, within the 200. Taken: kafka 0, redis 10, rabbitmq 20,
#                 cassandra 30, opensearch 40, rsyslog 50, flink 100, storm 150
#   packages      the Debian packages that it needs, if any
#   artifacts     the Maven artifacts that it needs, as group:name:version, if any
#   launch()      writes its settings into $dir and calls spawn; data in $dir must outlive a restart
#   answers()     succeeds once it serves
#   client()      runs its own client, if it has one
#
# Those functions see $name, $dir (its own folder), $port (its first) and $lib
# (the folder of its artifacts' jars). A file may also replace a do_ function.

packages=() artifacts=()
patience=180 # seconds to wait for an answer

die() {
	echo "services: $name: $*" >&2
	exit 1
}

# jars ARTIFACT... prints a folder that holds the artifacts and all that they need.
jars() (
	folder=$cache/$name-$(echo "$*" | cksum | cut -d' ' -f1)
	mkdir -p "$folder"
	exec 9>"$cache/lock" && flock 9 # Maven's own repository is not safe to share
	if [ ! -d "$folder/lib" ]; then
		echo "services: $name: fetching jars" >&2
		{
			echo '<project><modelVersion>4.0.0</modelVersion><groupId>millrace</groupId><artifactId>jars</artifactId><version>1</version><dependencies>'
			printf '%s\n' "$@" | sed -E 's|(.*):(.*):(.*)|<dependency><groupId>\1</groupId><artifactId>\2</artifactId><version>\3</version></dependency>|'
			echo '</dependencies></project>'
		} >"$folder/pom.xml"
		mvn -B -q -f "$folder/pom.xml" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=partial >&2 ||
			die "Maven could not fetch $*"
		mv "$folder/partial" "$folder/lib"
	fi
	echo "$folder/lib"
)

find_jars() { [ ${#artifacts[@]} -eq 0 ] || lib=$(jars "${artifacts[@]}"); }

# spawn LABEL COMMAND... starts a process group that stop will end. Its output goes to $dir/LABEL.log.
spawn() {
	local label=$1
	shift
	(cd "$dir" && exec setsid "$@") </dev/null >"$dir/$label.log" 2>&1 &
	echo "$! $(born $!)" >>"$dir/groups"
	disown $!
	while [ -d "/proc/$!" ] && ! group_runs $!; do sleep 0.01; done
}

# born PID prints when a process began, which tells it from a later one with the same number.
born() { sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | cut -d' ' -f20 || true; }

# live_groups prints the spawned process groups that still run, the latest first.
live_groups() {
	local group began now
	[ -f "$dir/groups" ] || return 0
	tac "$dir/groups" | while read -r group began; do
		now=$(born "$group")
		if [ "${now:-$began}" = "$began" ] && group_runs "$group"; then echo "$group"; fi
	done
}

# A killed JVM shows as a zombie while its other threads still hold its ports.
group_runs() { pgrep --lightweight --runstates D,R,S,T,t --pgroup "$1" >/dev/null; }

all_run() { [ -s "$dir/groups" ] && [ "$(live_groups | wc -l)" -eq "$(wc -l <"$dir/groups")" ]; }

# listens PORT succeeds if something takes connections there.
listens() { (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# logged LABEL TEXT succeeds once a spawned process has written the text.
logged() { grep -qsF "$2" "$dir/$1.log"; }

# await COMMAND... waits until the command succeeds. It gives up if a spawned process ends.
await() {
	local deadline=$((SECONDS + patience))
	until "$@" >/dev/null 2>&1; do
		sleep 0.2
		if ! all_run || [ $SECONDS -ge $deadline ]; then
			tail -n 15 "$dir"/*.log >&2
			do_kill
			die "it did not come up; its logs are in $dir"
		fi
	done
}

is_up() { all_run && answers >/dev/null 2>&1; }

missing_packages() {
	local package
	for package in "${packages[@]}"; do
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || echo "$package"
	done
}

do_install() {
	local missing as_root=()
	mapfile -t missing < <(missing_packages)
	if [ ${#missing[@]} -gt 0 ]; then
		[ "$(id -u)" = 0 ] || as_root=(sudo)
		mkdir -p "$cache"
		# shellcheck disable=SC2016
		flock "$cache/apt-lock" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
			sh -c 'apt-get update -qq && apt-get install -qq --no-install-recommends "$@"' sh "${missing[@]}" >/dev/null
	fi
	find_jars
}

do_start() {
	if ! is_up; then
		[ -z "$(missing_packages)" ] || die "it needs Debian's ${packages[*]}; run bin/services install $name"
		do_kill
		! listens "$port" || die "port $port is taken; run bin/services clean $name, and set MILLRACE_SERVICES_PORT"
		find_jars
		mkdir -p "$dir"
		echo "$port" >"$dir/port"
		launch
		await answers
	fi
	do_status
}

# end_groups SIGNAL ends each group in turn, by force after half a minute.
end_groups() {
	local group deadline
	for group in $(live_groups); do
		deadline=$((SECONDS + 30))
		kill "-$1" -- "-$group" 2>/dev/null || true
		while group_runs "$group"; do
			[ $SECONDS -lt $deadline ] || kill -KILL -- "-$group" 2>/dev/null || true
			sleep 0.1
		done
	done
	rm -f "$dir/groups"
}

do_stop() { end_groups TERM; }

do_kill() { end_groups KILL; }

do_restart() {
	do_stop
	do_start
}

do_clean() {
	do_kill
	rm -rf "$dir"
}

do_status() {
	if is_up; then
		printf '%-11s up    127.0.0.1:%s\n' "$name" "$port"
	else
		printf '%-11s down\n' "$name"
		return 1
	fi
}

do_address() {
	is_up || die "it is down; run bin/services start $name"
	echo "127.0.0.1:$port"
}

client() { die "it has no client"; }

do_client() {
	find_jars
	client "$@"
}
