package spout_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// script is a live input and a sink in one, so that it can check each acknowledgement as it comes.
type script struct {
	t       *testing.T
	tasks   int
	endless bool
	sources [][]spout.Message
	failAt  int           // results after which the sink fails; 0 for never
	stopAt  int           // results after which stop is closed
	stop    chan struct{} // stands for Ctrl-C

	mu      sync.Mutex
	flushed map[string]int
	acked   []int64
}

func scriptOf(cfg config.Scope) *script {
	return config.Once(cfg, func(config.Scope) *script { return nil })
}

func init() {
	spout.RegisterLive(config.Part{Name: "ScriptSpout"}, func(setup *spout.Setup) spout.Live {
		s := scriptOf(setup.Config)
		return spout.Live{Tasks: s.tasks, Endless: s.endless, Queue: 3, Open: s.open}
	})
	sink.Register(config.Part{Name: "ScriptSink"}, func(setup *sink.Setup) topology.OpenSink {
		return func(topology.Env) (topology.Writer, error) { return &scriptSink{script: scriptOf(setup.Config)}, nil }
	})
}

func (s *script) open(env topology.Env) (all []spout.Subscription, _ error) {
	for i := env.Task; i < len(s.sources); i += s.tasks {
		all = append(all, spout.Subscription{
			Index:       i,
			Receive:     func(in *spout.Inbox) error { return s.play(in, i) },
			Acknowledge: func(below int64) error { return s.acknowledge(i, below) },
		})
	}
	return all, nil
}

func (s *script) play(in *spout.Inbox, source int) error {
	random := rand.New(rand.NewPCG(uint64(source), uint64(len(s.sources[source]))))
	for left := s.sources[source]; len(left) > 0; {
		n := min(len(left), 1+random.IntN(40))
		if err := in.Put(spout.Delivery{Messages: left[:n]}); err != nil {
			return err
		}
		if left = left[n:]; random.IntN(4) == 0 {
			time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond)
		}
	}
	if s.endless {
		<-in.Context.Done()
	}
	return nil
}

func recordsOf(m spout.Message) []string {
	if m.Text == "" || strings.Contains(m.Text, "bad") {
		return nil
	}
	return strings.Split(m.Text, ",")
}

// isFlushed reports whether all the records of a message are.
func (s *script) isFlushed(m spout.Message) bool {
	for _, text := range recordsOf(m) {
		if s.flushed[text] == 0 {
			return false
		}
	}
	return true
}

func (s *script) acknowledge(source int, below int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if below < s.acked[source] {
		return fmt.Errorf("source %d was acknowledged below %d, and then below %d", source, s.acked[source], below)
	}
	for _, m := range s.sources[source] {
		if m.Number < below && !s.isFlushed(m) {
			s.t.Errorf("%q was acknowledged before it was flushed", m.Text)
		}
	}
	s.acked[source] = below
	return nil
}

type scriptSink struct {
	*script
	held []string
}

func (s *scriptSink) Write(results topology.Batch, _ topology.Sender) error {
	for _, r := range topology.Tuples[echoed](results) {
		s.held = append(s.held, r.Text)
	}
	return nil
}

var errScripted = errors.New("the sink fails as scripted")

func (s *scriptSink) Flush() error {
	time.Sleep(200 * time.Microsecond)
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.flushed)
	if s.failAt > 0 && before+len(s.held) >= s.failAt {
		return errScripted
	}
	for _, text := range s.held {
		if s.flushed[text]++; s.flushed[text] > 1 {
			s.t.Errorf("%q came twice", text)
		}
	}
	if s.held = nil; before < s.stopAt && len(s.flushed) >= s.stopAt {
		close(s.stop)
	}
	return nil
}

func (s *scriptSink) Close() error { return nil }

// newScript makes sources that are empty, short or long, with clocks far apart, and returns the number of their records.
func newScript(t *testing.T, random *rand.Rand) (s *script, records int) {
	s = &script{t: t, tasks: 1 + random.IntN(4), stop: make(chan struct{}), flushed: map[string]int{}}
	for source := range 1 + random.IntN(5) {
		messages, number, sent := []spout.Message{{Text: fmt.Sprint("first", source)}}, int64(0), random.Int64N(3)*1e6
		for i := range []int{0, 3, 300, 300}[random.IntN(4)] {
			name := fmt.Sprint(source, "-", i)
			number, sent = number+1+random.Int64N(8)/7, sent+random.Int64N(4)-1
			text := []string{name, name, name, name + "a," + name + "b," + name + "c", "bad", ""}[random.IntN(6)]
			messages = append(messages, spout.Message{Text: text, Number: number, Sent: sent})
		}
		if source > 0 {
			messages = messages[1:]
		}
		for _, m := range messages {
			records += len(recordsOf(m))
		}
		s.sources, s.acked = append(s.sources, messages), append(s.acked, 0)
	}
	return s, records
}

// However a run is tuned and however it ends, records come once and in order,
// and a message is acknowledged when its results are flushed and no sooner.
func TestLiveSourcesUnderRandomSchedules(t *testing.T) {
	for seed := range uint64(160) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			s, all := newScript(t, random)
			app, _ := topology.Find("echo")
			job, some := bench.Job{App: app, Engine: "go", Rate: []float64{0, 0, 2e4}[random.IntN(3)]}, 1+random.IntN(all)
			want, wantError := all, error(nil)
			switch s.endless = true; seed % 4 {
			case 0:
				s.endless = false
			case 1:
				job.Records, want = int64(some), some
			case 2:
				s.stopAt, want = some, -1
			case 3:
				s.failAt, wantError = some, errScripted
			}
			pick := func(key string, values ...string) string { return key + "=" + values[random.IntN(len(values))] }
			var err error
			job.Config, err = config.Load("", "ec.spout.class=ScriptSpout", "ec.sink.class=ScriptSink",
				pick("ec.spout.idle_timeout", "0", "0.002", "0.02"), pick("ec.spout.logical_rate", "", "", "50"), pick("ec.sink.threads", "1", "3"),
				pick("topology.batch_size", "1", "7", "1024"), pick("topology.fuse", "keyed", "none"))
			check(t, err)
			config.Once(job.Config.Scope("ec"), func(config.Scope) *script { return s })
			trial, err := bench.Prepare(job)
			check(t, err)
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			result, err := trial.Run(ctx, bench.Session{Stop: s.stop})
			if !errors.Is(err, wantError) {
				t.Fatalf("got the error %v, want %v, under %v", err, wantError, job.Config.Used())
			}
			if err == nil {
				s.checkEnd(result, want)
			}
		})
	}
}

func (s *script) checkEnd(result *bench.Result, want int) {
	equal(s.t, "records against results", result.Records, int64(len(s.flushed)))
	if want >= 0 {
		equal(s.t, "results", len(s.flushed), want)
	}
	for source, messages := range s.sources {
		for _, m := range messages {
			if m.Number >= s.acked[source] && s.isFlushed(m) && (len(recordsOf(m)) > 0 || !s.endless) {
				s.t.Fatalf("%q was flushed, but never acknowledged", m.Text)
			}
		}
	}
}

func TestLiveInputIsRefusedWhereItCannotWork(t *testing.T) {
	t.Parallel()
	for words, want := range map[string]string{
		"spout.class=KafkaSpout":                              "ec.kafka.spout.topic is not set",
		"spout.class=RedisSource":                             "ec.redis.server.pattern is not set",
		"spout.class=RabbitMQSpout":                           "ec.rabbitmq.spout.queue is not set",
		"spout.class=FolderSpout":                             "ec.spout.path is not set",
		"spout.class=TwitterSource twitter.consumer_key=k":    "ec.twitter.consumer_secret is not set",
		"spout.class=HttpSpout spout.http.tls=true":           "want the certificate to listen with",
		"spout.class=HttpSpout --verify":                      "can be read only once",
		"spout.class=SocketSpout --verify":                    "can be read only once",
		"spout.class=SocketSpout --replay":                    "--replay needs a file or a generator",
		"spout.class=KafkaSpout kafka.spout.topic=t --verify": "can be read only once",
	} {
		clitest.Run(t, arguments("ec", strings.Fields(words)...)...).Want(2, want)
	}
}

func TestAServerThatIsDownAtTheStartIsNamed(t *testing.T) {
	t.Parallel()
	port := servertest.FreePort(t)
	for server, words := range map[string]string{
		"Kafka":      "spout.class=KafkaSpout kafka.spout.topic=t kafka.zookeeper.host=127.0.0.1:",
		"Redis":      "spout.class=RedisSpout redis.server.pattern=p redis.server.host=127.0.0.1 redis.server.port=",
		"RabbitMQ":   "spout.class=RabbitMQSpout rabbitmq.spout.queue=q rabbitmq.host=127.0.0.1 rabbitmq.port=",
		"the socket": "spout.class=SocketSource spout.socket.port=",
		"Twitter":    "spout.class=TwitterSource twitter.bearer_token=b twitter.url=http://127.0.0.1:",
	} {
		clitest.Run(t, arguments("ec", strings.Fields(words+port)...)...).Want(1, server+" at 127.0.0.1:"+port, "refused")
	}
}

func TestNullSourceEmitsNothing(t *testing.T) {
	t.Parallel()
	result := clitest.Verified(t, "ec", "--set=ec.source.class=org.dspbench.base.source.NullSource", "--runtime=0.1")
	equal(t, "records", result.Records, 0)
}
