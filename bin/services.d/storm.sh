# shellcheck shell=bash disable=SC2034,SC2154
# Storm: ZooKeeper, Nimbus and a supervisor with two worker slots. Ports: Nimbus, ZooKeeper, the supervisor, the workers.
# Its folder is laid out as an installation, so it also serves as STORM_HOME.
port_offset=150
artifacts=(org.apache.storm:storm-server:2.8.3)

own=$root/bin/services.d/storm
quick=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)

launch() {
	mkdir -p "$dir/conf" "$dir/log4j2" "$dir/tmp"
	ln -sfn "$lib" "$dir/lib"
	ln -sfn "$lib" "$dir/lib-worker"
	cp "$own/worker.xml" "$dir/log4j2"
	# Stopping ends the workers too, so the topologies of an earlier start must not come back.
	rm -rf "$dir/zookeeper" "$dir/local"
	make_fence
	write_settings
	daemon zookeeper -Dzookeeper.forceSync=no org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServerMain "$dir/conf/zoo.cfg"
	await listens $((port + 1))
	daemon nimbus org.apache.storm.daemon.nimbus.Nimbus
	daemon supervisor org.apache.storm.daemon.supervisor.Supervisor
}

# Storm has no setting for the address that it binds: see Loopback.java.
make_fence() {
	javac -Xlint -Werror -d "$dir/tmp" "$own/Loopback.java"
	echo 'Premain-Class: Loopback' >"$dir/tmp/manifest"
	jar --create --file "$dir/loopback.jar" --manifest "$dir/tmp/manifest" -C "$dir/tmp" Loopback.class
	echo "127.0.0.1 localhost $(uname -n)" >"$dir/conf/hosts"
	fence=("-javaagent:$dir/loopback.jar" --add-opens=java.base/java.net=ALL-UNNAMED "-Djdk.net.hosts.file=$dir/conf/hosts")
}

write_settings() {
	cat >"$dir/conf/zoo.cfg" <<-SETTINGS
		dataDir=$dir/zookeeper
		clientPort=$((port + 1))
		clientPortAddress=127.0.0.1
		admin.enableServer=false
	SETTINGS
	# The short periods let a test's topology start, show its counts and end soon.
	cat >"$dir/conf/storm.yaml" <<-SETTINGS
		nimbus.seeds: [127.0.0.1]
		nimbus.thrift.port: $port
		storm.zookeeper.servers: [127.0.0.1]
		storm.zookeeper.port: $((port + 1))
		supervisor.thrift.port: $((port + 2))
		supervisor.slots.ports: [$((port + 3)), $((port + 4))]
		storm.local.hostname: 127.0.0.1
		storm.local.dir: '$dir/local'
		storm.metricstore.class: org.apache.storm.metricstore.NoOpMetricStore
		worker.childopts: [$(printf "'%s', " "${fence[@]}")'-Xmx%HEAP-MEM%m']
		topology.worker.logwriter.childopts: -Xmx64m ${quick[*]}
		nimbus.monitor.freq.secs: 1
		nimbus.cleanup.inbox.freq.secs: 30
		nimbus.inbox.jar.expiration.secs: 120
		nimbus.topology.blobstore.deletion.delay.ms: 10000
		supervisor.monitor.frequency.secs: 1
		supervisor.heartbeat.frequency.secs: 1
		supervisor.worker.shutdown.sleep.secs: 1
		task.refresh.poll.secs: 1
		executor.metrics.frequency.secs: 1
	SETTINGS
}

daemon() {
	spawn "$1" java -Xmx512m "${quick[@]}" "${fence[@]}" -Djava.io.tmpdir="$dir/tmp" -Dstorm.home="$dir" \
		-cp "$lib/*:$dir/conf" "${@:2}"
}

answers() { logged nimbus 'Accepting leadership' && listens "$port" && listens $((port + 2)); }

# client prints what Nimbus knows of each executor of each topology.
client() { java "${quick[@]}" -Dlog4j.configurationFile="$own/quiet.properties" -cp "$lib/*:$dir/conf" "$own/Executors.java"; }
