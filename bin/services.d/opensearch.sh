# shellcheck shell=bash disable=SC2034,SC2154
# One OpenSearch node, with no module but HTTP. Ports: HTTP, then transport.
port_offset=40
packages=(curl)
artifacts=(
	org.opensearch:{opensearch,opensearch-plugin-classloader}:2.19.6
	org.opensearch.plugin:transport-netty4-client:2.19.6 org.apache.logging.log4j:log4j-core:2.25.4
)

launch() {
	spawn opensearch java -Xmx512m -XX:TieredStopAtLevel=1 -Dlog4j2.level=INFO -cp "$lib/*" "$root/bin/services.d/OpenSearchNode.java" \
		path.home="$dir" discovery.type=single-node network.host=127.0.0.1 http.port="$port" transport.port=$((port + 1)) \
		cluster.routing.allocation.disk.threshold_enabled=false
}

answers() { client '/_cluster/health?wait_for_status=yellow&timeout=1s' --max-time 10; }

# client PATH [CURL-ARG...] makes one request.
client() { curl -sS --fail-with-body --noproxy '*' -H 'Content-Type: application/json' "http://127.0.0.1:$port$1" "${@:2}"; }
