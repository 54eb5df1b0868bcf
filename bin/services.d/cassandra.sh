# shellcheck shell=bash disable=SC2034,SC2154
# One Cassandra node, which needs Java 17. Ports: CQL, then gossip.
port_offset=30
artifacts=(org.apache.cassandra:cassandra-all:5.0.9)

launch() {
	cat >"$dir/cassandra.yaml" <<-SETTINGS
		cluster_name: millrace
		num_tokens: 1
		partitioner: org.apache.cassandra.dht.Murmur3Partitioner
		endpoint_snitch: SimpleSnitch
		commitlog_sync: periodic
		commitlog_sync_period: 10000ms
		auto_snapshot: false
		listen_address: 127.0.0.1
		rpc_address: 127.0.0.1
		native_transport_port: $port
		storage_port: $((port + 1))
		seed_provider: [{class_name: org.apache.cassandra.locator.SimpleSeedProvider, parameters: [{seeds: "127.0.0.1:$((port + 1))"}]}]
	SETTINGS
	cat >"$dir/logback.xml" <<-'SETTINGS'
		<configuration>
		  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
		    <target>System.err</target><encoder><pattern>%date %level %msg%n</pattern></encoder>
		  </appender>
		  <root level="INFO"><appender-ref ref="out"/></root>
		</configuration>
	SETTINGS
	spawn cassandra java -Xmx512m -XX:TieredStopAtLevel=1 -cp "$lib/*" \
		--add-opens=java.base/{java.io,java.nio,sun.nio.ch,jdk.internal.ref}=ALL-UNNAMED \
		-Dcassandra.config="file://$dir/cassandra.yaml" -Dcassandra.storagedir="$dir/data" -Dlogback.configurationFile="$dir/logback.xml" \
		-Dcassandra-foreground=yes -Dcassandra.skip_wait_for_gossip_to_settle=0 -Dcassandra.shutdown_announce_in_ms=0 \
		org.apache.cassandra.service.CassandraDaemon
}

answers() { logged cassandra 'Startup complete' && listens "$port"; }

# client STATEMENT... runs CQL through the Java driver, since the jars hold no cqlsh.
client() {
	java -XX:TieredStopAtLevel=1 -Dfile.encoding=UTF-8 -Dlogback.configurationFile="$dir/logback.xml" -cp "$lib/*" "$root/bin/services.d/Cql.java" "$port" "$@"
}
