# Takes log lines as JSON over HTTP. All go to Kafka, and the server errors also to OpenSearch:
#
#   curl -d '{"service":"shop","http":{"status":503},"message":"no stock"}' http://127.0.0.1:6861/
summary: routes log lines from HTTP to Kafka and OpenSearch

spouts:
  requests:
    class: HttpSpout
    http.port: 6861
    parser: JsonPathParser
    parser.fields: {service: text, status: int, message: text}
    parser.paths: {status: http.status}
    parser.optional: [message]

bolts:
  graded:
    bolt: transform
    set:
      service: lower(service)
      level: 'status >= 500 ? "error" : "info"'
    keep: [service, level, status, message]

sinks:
  archive:
    class: KafkaSink
    formatter: JsonFormatter
    kafka.brokers: localhost:9092
    kafka.sink.topic: logs
    kafka.sink.field.key: service
  errors:
    when: level == "error"
    fields: [service, status, message]
    class: OpenSearchSink
    opensearch.url: http://localhost:9200
    opensearch.sink.index: errors
