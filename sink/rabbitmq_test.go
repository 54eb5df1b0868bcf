package sink_test

import (
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/millrace-bench/millrace/internal/servertest"
)

func toRabbitMQ(server servertest.Server, settings ...string) []string {
	return with(settings, "sink.class=RabbitMQSink", "rabbitmq.host="+server.Host, "rabbitmq.port="+server.Port)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func rabbitChannel(t *testing.T, server servertest.Server) *amqp.Channel {
	conn := must(amqp.Dial("amqp://" + server.Address))
	t.Cleanup(func() { conn.Close() })
	return must(conn.Channel())
}

// drain takes all of a durable queue's messages, and deletes it.
func drain(t *testing.T, server servertest.Server, queue string) (bodies []string) {
	channel := rabbitChannel(t, server)
	size := must(channel.QueueDeclarePassive(queue, true, false, false, false, nil)).Messages
	deliveries := must(channel.Consume(queue, "", true, false, false, false, nil))
	for range size {
		bodies = append(bodies, string((<-deliveries).Body))
	}
	must(channel.QueueDelete(queue, false, false, false))
	return bodies
}

func TestRabbitMQExchange(t *testing.T) {
	t.Parallel()
	server, queue := servertest.Need(t, "rabbitmq"), servertest.Unique()
	routed := toRabbitMQ(server, "rabbitmq.sink.exchange=amq.direct", "rabbitmq.sink.routing_key="+queue)
	wordCount(t, books, routed...).Want(1, "no queue takes the routing key")
	wordCount(t, books, toRabbitMQ(server, "rabbitmq.sink.exchange=none")...).Want(1, "no exchange 'none'")

	channel := rabbitChannel(t, server)
	must(channel.QueueDeclare(queue, true, false, false, false, nil))
	must(0, channel.QueueBind(queue, queue, "amq.direct", false, nil))
	wordCount(t, books, routed...).Want(0)
	same(t, drain(t, server, queue), inFile(t, books))
}

func TestRabbitMQFullQueueFailsTheRunInTheEnd(t *testing.T) {
	t.Parallel()
	server, queue := servertest.Need(t, "rabbitmq"), servertest.Unique()
	must(rabbitChannel(t, server).QueueDeclare(queue, true, false, false, false, amqp.Table{"x-max-length": 10, "x-overflow": "reject-publish"}))
	wordCount(t, books, toRabbitMQ(server, "rabbitmq.sink.queue="+queue, "sink.batch.size=50", "retry.timeout_sec=0.2")...).Want(1, "queue is full")
	same(t, drain(t, server, queue), inFile(t, books)[:10])
}

func TestRabbitMQRestartLosesNothing(t *testing.T) {
	t.Parallel()
	server, queue := servertest.Own(t, "rabbitmq"), servertest.Unique()
	run, channel := start(t, toRabbitMQ(server, "rabbitmq.sink.queue="+queue)...), rabbitChannel(t, server)
	held := func() int { return must(channel.QueueDeclare(queue, true, false, false, false, nil)).Messages }
	outage(t, held, func() { server.Do("stop") }, func() { server.Do("start") }, run)
	run.lostNothing(func() []string { return drain(t, server, queue) })
}
