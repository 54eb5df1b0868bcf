package spout_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
)

func enqueue(t *testing.T, server servertest.Server, queue string, texts ...string) {
	t.Helper()
	conn, err := amqp.Dial("amqp://" + server.Address)
	check(t, err)
	defer conn.Close()
	channel, err := conn.Channel()
	check(t, err)
	_, err = channel.QueueDeclare(queue, true, false, false, false, nil)
	check(t, err)
	check(t, channel.Confirm(false))
	var last *amqp.DeferredConfirmation
	for _, text := range texts {
		last, err = channel.PublishWithDeferredConfirm("", queue, true, false, amqp.Publishing{Body: []byte(text), DeliveryMode: amqp.Persistent})
		check(t, err)
	}
	equal(t, "confirmed", last == nil || last.Wait(), true)
}

func TestRabbitMQSpout(t *testing.T) {
	t.Parallel()
	server, queue := servertest.Own(t, "rabbitmq"), servertest.Unique()
	settings := func(more ...string) []string {
		return append(more, "spout.class=RabbitMQSpout", "rabbitmq.host="+server.Host, "rabbitmq.port="+server.Port, "rabbitmq.spout.queue="+queue, "spout.idle_timeout=0.05")
	}
	clitest.Run(t, arguments("ec", settings()...)...).Want(1, "no queue '"+queue)

	// What a failed run did not flush, and what a short one did not reach, is there for the next.
	texts := numbered("m", 1000)
	enqueue(t, server, queue)
	failing := startEcho(t, settings()...)
	failing.breakGate()
	enqueue(t, server, queue, append([]string{"bad"}, texts...)...)
	failing.Wait().Want(1, "the sink broke")
	first := startEcho(t, settings("spout.threads=2", "rabbitmq.spout.prefetch=50", "--records=600")...)
	first.Wait().Want(0)
	rest := startEcho(t, settings()...)
	rest.untilResults(400)
	sameTexts(t, append(first.texts(), rest.texts()...), texts)

	// A restart while the sink holds results loses none.
	rest.closeGate()
	late := numbered("late", 100)
	enqueue(t, server, queue, late...)
	rest.untilGateReached()
	server.Do("restart")
	rest.openGate()
	enqueue(t, server, queue, "last")
	rest.Until("the last has come", func() bool { return slices.Contains(rest.texts(), "last") })
	result := rest.Interrupt().Want(0, "had delivered before").Result()
	equal(t, "reconnects", tally(result, "reconnects"), 1)
	sameTexts(t, slices.Compact(slices.Sorted(slices.Values(append(first.texts(), rest.texts()...)))), slices.Concat(texts, late, []string{"last"}))
	if queues := server.Client("", "list_queues", "name", "messages"); !strings.Contains(queues, queue+"\t0\n") {
		t.Errorf("%s is not empty:\n%s", queue, queues)
	}
}

func TestRabbitMQLosesNothingToAKillOrAFailedCheckpoint(t *testing.T) {
	t.Parallel()
	server, queue, dir, output := servertest.Own(t, "rabbitmq"), servertest.Unique(), t.TempDir(), filepath.Join(t.TempDir(), "out")
	texts := numbered("m", 1000)
	enqueue(t, server, queue, texts...)
	flags := func(more string) []string {
		return strings.Fields("pt local --guarantee at-least-once --set topology.checkpoint_ms=50 --set pt.spout.class=RabbitMQSpout --set pt.rabbitmq.host=" + server.Host +
			" --set pt.rabbitmq.port=" + server.Port + " --set pt.rabbitmq.spout.queue=" + queue + " " + more)
	}

	// No checkpoint can be written, as on a full disk, so the run must not wait for one.
	cmd := clitest.Command(t, flags("--records 100")...)
	cmd.Args = append([]string{"sh", "-c", `ulimit -f 1 && exec "$@"`, "sh"}, cmd.Args...)
	cmd.Path, _ = exec.LookPath("sh")
	clitest.Finish(t, cmd).Want(1, "will come again")

	written := func() int {
		text, _ := os.ReadFile(output)
		return len(slices.Compact(slices.Sorted(strings.Lines(string(text)))))
	}
	resumable := "--checkpoint " + dir + " --set pt.sink.path=" + output
	first := clitest.Background(t, flags(resumable+" --rate 500")...)
	first.Until("some are written", func() bool { return written() >= 200 })
	first.Kill()
	enqueue(t, server, queue, "last")
	rest := clitest.Background(t, flags(resumable)...)
	rest.Until("all are written", func() bool { return written() > len(texts) })
	rest.Interrupt().Want(0)
	equal(t, "results", written(), len(texts)+1)
}
