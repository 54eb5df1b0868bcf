# shellcheck shell=bash disable=SC2034,SC2154
# One Kafka node, broker and controller. Ports: clients, the controller, clients that log in.
port_offset=0
artifacts=(org.apache.kafka:kafka_2.13:4.4.0 org.apache.kafka:kafka-tools:4.4.0 org.apache.logging.log4j:log4j-slf4j-impl:2.25.5)

launch() {
	# The short session lets a broker that was killed register again soon.
	cat >"$dir/server.properties" <<-SETTINGS
		process.roles=broker,controller
		node.id=1
		controller.quorum.voters=1@127.0.0.1:$((port + 1))
		controller.listener.names=CONTROLLER
		listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
		listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$((port + 1)),SASL_PLAINTEXT://127.0.0.1:$((port + 2))
		listener.name.sasl_plaintext.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
		listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_tester="tester-password";
		listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
		listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
		log.dirs=$dir/data
		offsets.topic.replication.factor=1
		offsets.topic.num.partitions=1
		transaction.state.log.replication.factor=1
		transaction.state.log.min.isr=1
		transaction.state.log.num.partitions=1
		group.initial.rebalance.delay.ms=0
		broker.session.timeout.ms=2000
		broker.heartbeat.interval.ms=500
		log.segment.delete.delay.ms=1000
	SETTINGS
	if [ ! -f "$dir/data/meta.properties" ]; then
		tool kafka.tools.StorageTool format -t bWlsbHJhY2UtdGVzdHMtMQ -c "$dir/server.properties" \
			--add-scram 'SCRAM-SHA-256=[name=tester,password=tester-password]' \
			--add-scram 'SCRAM-SHA-512=[name=tester,password=tester-password]' >"$dir/format.log"
	fi
	spawn kafka java -Xmx512m -Dlog4j2.level=INFO -cp "$lib/*" kafka.Kafka "$dir/server.properties"
}

answers() { logged kafka 'Kafka Server started' && listens "$port"; }

tool() { java -Xmx512m -Dfile.encoding=UTF-8 -cp "$lib/*" "$@"; }

# client TOOL [ARG...] takes the names of Kafka's own scripts, such as console-consumer.
client() {
	local -A classes=(
		[console-consumer]=consumer.ConsoleConsumer [console-producer]=ConsoleProducer
		[topics]=TopicCommand [consumer-groups]=consumer.group.ConsumerGroupCommand [get-offsets]=GetOffsetShell [delete-records]=DeleteRecordsCommand
		[consumer-perf-test]=ConsumerPerformance [producer-perf-test]=ProducerPerformance
	)
	[ -n "${classes[${1:-none}]:-}" ] || die "want one of the tools ${!classes[*]}"
	tool "org.apache.kafka.tools.${classes[$1]}" --bootstrap-server "127.0.0.1:$port" "${@:2}"
}
