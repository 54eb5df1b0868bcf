# shellcheck shell=bash disable=SC2034,SC2154
# RabbitMQ, as guest:guest. Ports: AMQP, Erlang's distribution, epmd, then five for rabbitmqctl.
port_offset=20
packages=(rabbitmq-server)

# The scripts on PATH would switch to the system's user and folders.
scripts=/usr/lib/rabbitmq/bin

use_own_folder() {
	local erlang='-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}'
	export HOME=$dir ERL_EPMD_PORT=$((port + 2)) RABBITMQ_NODENAME=millrace@localhost \
		RABBITMQ_MNESIA_BASE=$dir/data RABBITMQ_LOG_BASE=$dir/log RABBITMQ_PID_FILE=$dir/pid \
		RABBITMQ_CONF_ENV_FILE=$dir/env RABBITMQ_ENABLED_PLUGINS_FILE=$dir/plugins RABBITMQ_CONFIG_FILE=$dir/rabbitmq.conf \
		RABBITMQ_DIST_PORT=$((port + 1)) RABBITMQ_CTL_DIST_PORT_MIN=$((port + 3)) RABBITMQ_CTL_DIST_PORT_MAX=$((port + 7)) \
		RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS="$erlang +sbwt none +sbwtdcpu none +sbwtdio none" RABBITMQ_CTL_ERL_ARGS=$erlang
}

launch() {
	use_own_folder
	echo '[].' >"$dir/plugins"
	echo "listeners.tcp.1 = 127.0.0.1:$port" >"$dir/rabbitmq.conf"
	spawn epmd epmd -address 127.0.0.1 -port "$ERL_EPMD_PORT"
	spawn rabbitmq "$scripts/rabbitmq-server"
}

answers() { logged rabbitmq 'Starting broker... completed' && listens "$port"; }

client() {
	use_own_folder
	"$scripts/rabbitmqctl" "$@"
}
