# shellcheck shell=bash disable=SC2034,SC2154
# Flink: a JobManager and two TaskManagers of four slots. Ports: REST, the JobManager's two, then ranges for the TaskManagers.
# Its folder is laid out as an installation, so it also serves as FLINK_HOME.
port_offset=100
artifacts=(
	org.apache.flink:flink-{clients,streaming-java,runtime-web}:2.3.0
	org.apache.logging.log4j:log4j-{core,slf4j-impl}:2.24.3
)

launch() {
	rm -rf "$dir/tmp"
	mkdir -p "$dir/conf" "$dir/tmp"
	ln -sfn "$lib" "$dir/lib"
	write_settings
	# Without the open package the JobManager looks healthy, but fails every job.
	daemon jobmanager -Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --add-opens=java.base/java.util=ALL-UNNAMED \
		org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint
	for number in 1 2; do
		daemon "taskmanager$number" -Xmx512m -XX:+UseParallelGC org.apache.flink.runtime.taskexecutor.TaskManagerRunner
	done
}

# A TaskManager that no script has sized needs all its resources spelt out. Jobs spread over both, even small ones.
write_settings() {
	cat >"$dir/conf/config.yaml" <<-SETTINGS
		rest.address: 127.0.0.1
		rest.bind-address: 127.0.0.1
		rest.port: $port
		jobmanager.rpc.address: 127.0.0.1
		jobmanager.bind-host: 127.0.0.1
		jobmanager.rpc.port: $((port + 1))
		blob.server.port: $((port + 2))
		taskmanager.host: 127.0.0.1
		taskmanager.bind-host: 127.0.0.1
		taskmanager.rpc.port: $((port + 10))-$((port + 19))
		taskmanager.data.bind-port: $((port + 20))-$((port + 29))
		metrics.internal.query-service.port: $((port + 30))-$((port + 39))
		metrics.fetcher.update-interval: 1s
		io.tmp.dirs: '$dir/tmp'
		web.tmpdir: '$dir/tmp'
		execution.checkpointing.dir: 'file://$dir/checkpoints'
		heartbeat.interval: 2s
		heartbeat.timeout: 30s
		cluster.registration.max-timeout: 1s
		cluster.registration.error-delay: 1s
		taskmanager.numberOfTaskSlots: 4
		taskmanager.load-balance.mode: SLOTS
		taskmanager.cpu.cores: 1.0
		taskmanager.memory.task.heap.size: 384m
		taskmanager.memory.task.off-heap.size: 0b
		taskmanager.memory.managed.size: 0b
		taskmanager.memory.network.min: 128m
		taskmanager.memory.network.max: 128m
		taskmanager.memory.framework.heap.size: 128m
		taskmanager.memory.framework.off-heap.size: 128m
		taskmanager.memory.jvm-metaspace.size: 256m
		taskmanager.memory.jvm-overhead.min: 192m
		taskmanager.memory.jvm-overhead.max: 192m
	SETTINGS
}

daemon() {
	spawn "$1" java -Djava.io.tmpdir="$dir/tmp" -Dlog.file="$dir/$1.log" -Dlog4j2.level=INFO -cp "$lib/*" "${@:2}" --configDir "$dir/conf"
}

answers() { [[ $(client overview) == *'"taskmanagers":2'* ]]; }

# client PATH prints what the REST interface says there.
client() {
	exec 3<>"/dev/tcp/127.0.0.1/$port" || return
	printf 'GET /%s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' "$1" >&3
	sed '1,/^\r$/d' <&3
}
