package storm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/bridge"
)

var (
	workers = config.Int("topology.workers", 1, config.Between(1, 1<<16),
		"the JVMs of a remote run on Storm; a local run has one").Unprefixed()

	receiveQueue = queue{
		size:  records("topology.executor.receive.buffer.size", 32768, 2, "records that wait for one of Storm's tasks, at most"),
		batch: records("topology.producer.batch.size", 1000, 1, "records that enter that queue at once; with several workers it is 1"),
	}
	transferQueue = queue{
		size:  records("topology.transfer.buffer.size", 32768, 2, "records that wait to leave one of Storm's workers, at most"),
		batch: records("topology.transfer.batch.size", 1000, 1, "records that enter that queue at once"),
	}

	declared = []config.Declared{workers, receiveQueue.size, receiveQueue.batch, transferQueue.size, transferQueue.batch}
)

func records(key string, usual int, least float64, summary string) config.Setting[int] {
	return config.Int(key, usual, config.Between(least, 1<<24), summary).Unprefixed()
}

// queue is the settings of one of Storm's queues.
type queue struct{ size, batch config.Setting[int] }

// read puts both into chosen. A worker dies at its start if a batch is over half its queue.
func (q queue) read(cfg config.Scope, chosen map[string]string) {
	size := q.size.Get(cfg)
	batch, given := q.batch.Lookup(cfg)
	if given && batch > size/2 {
		q.batch.Fail(cfg, "want %d at most, half of %s", size/2, q.size.Key(cfg))
	}
	chosen[q.size.Key(cfg)], chosen[q.batch.Key(cfg)] = strconv.Itoa(size), strconv.Itoa(min(batch, size/2))
}

// usual are Storm's settings where the suite's default is not Storm's. A user's replace them.
var usual = map[string]string{
	"topology.disable.loadaware.messaging":                "true", // the worker picks each target
	"topology.spout.wait.progressive.level3.sleep.millis": "0",    // and waits for its own input
	"topology.batch.flush.interval.millis":                "100",  // a task flushes after each exchange
	"topology.bolt.wait.progressive.level2.count":         "0",
	"topology.backpressure.wait.progressive.level2.count": "0",
}

const (
	ackers   = "topology.acker.executors"
	timeouts = "topology.enable.message.timeouts" // an in-process cluster has them off, and then replays nothing
)

// Nobody can ask an in-process Nimbus for its counts, so they are sampled seldom.
const sampleRate, localSampleRate = "topology.stats.sample.rate", "0.0005"

// refused are the settings that a run cannot honour, with what to do instead.
var refused = map[string]string{
	"topology.name":                 "use --topology-name",
	"topology.tasks":                "the plan sets each stage's tasks; use --parallelism",
	"topology.max.task.parallelism": "the plan sets each stage's tasks; use --parallelism",
}

// strictKey lists for the adapter the keys that Storm must know. As with the
// suite's own, those from --set must, and a file may hold others.
const strictKey = "strict"

// settings are what the user gave for Storm.
type settings struct {
	given   map[string]string // those that the suite does not declare
	chosen  map[string]string // those that it does, and its usual ones
	strict  []string
	workers int
}

func readSettings(cfg config.Scope) settings {
	s := settings{given: map[string]string{}, chosen: maps.Clone(usual), workers: workers.Get(cfg)}
	if batch, given := receiveQueue.batch.Lookup(cfg); given && batch > 1 && s.workers > 1 {
		receiveQueue.batch.Fail(cfg, "want 1 with several workers: Storm never flushes the batch of the thread that receives from the network")
	}
	receiveQueue.read(cfg, s.chosen)
	transferQueue.read(cfg, s.chosen)
	acks := engine.Guarantee(engine.GuaranteeSetting.Get(cfg)) != engine.NoGuarantee
	if s.chosen[ackers] = "0"; acks {
		s.chosen[ackers], s.chosen[timeouts] = strconv.Itoa(s.workers), "true"
		for _, q := range []queue{receiveQueue, transferQueue} {
			if !q.batch.IsSet(cfg) { // or an ack would wait for Storm's timer
				s.chosen[q.batch.Key(cfg)] = "1"
			}
		}
	}
	given := bridge.PassThrough(cfg, "topology.")
	for _, spelt := range slices.Sorted(maps.Keys(given)) {
		key := strings.ToLower(spelt)
		s.given[key] = given[spelt]
		switch setting := anyText(key); {
		case refused[key] != "":
			setting.Fail(cfg, "but %s", refused[key])
		case key == ackers && !acks && given[spelt] != "0":
			setting.Fail(cfg, "want 0, or --guarantee at-least-once: without it no record is anchored")
		case key == ackers && acks && given[spelt] == "0":
			setting.Fail(cfg, "want 1 or more under a guarantee")
		case key == timeouts && acks && !strings.EqualFold(given[spelt], "true"):
			setting.Fail(cfg, "want true under a guarantee: without them what a fault has lost is never replayed")
		case setting.OnCommandLine(cfg):
			s.strict = append(s.strict, key)
		}
	}
	return s
}

func anyText(key string) config.Setting[string] { return config.Text(key, "", "").Unprefixed() }

// settle returns the topology's settings, each as JSON, and records the suite's choices in the result.
func (s settings) settle(run *engine.Run) map[string]string {
	cfg, chosen := run.Plan.Topology.Config, maps.Clone(s.chosen)
	if !run.Target.Remote {
		if s.workers > 1 {
			fmt.Fprintf(run.Log, "warning: %s is %d, but a local run has one: LocalCluster cannot push back between workers\n", workers.Key(cfg), s.workers)
		}
		s.workers, chosen[sampleRate] = 1, localSampleRate
	}
	if chosen[workers.Key(cfg)] = strconv.Itoa(s.workers); s.workers > 1 {
		chosen[receiveQueue.batch.Key(cfg)] = "1"
	}
	all := map[string]string{strictKey: strings.Join(s.strict, " ")}
	for key, value := range chosen {
		if _, given := s.given[key]; !given {
			all[key] = anyText(key).Settle(cfg, value)
		}
	}
	for key, value := range s.given {
		all[key] = asJSON(value)
	}
	return all
}

// asJSON types a value as Storm's own command does: what is not JSON is text.
func asJSON(value string) string {
	if lower := strings.ToLower(value); lower == "true" || lower == "false" {
		return lower
	}
	if json.Valid([]byte(value)) {
		return value
	}
	quoted, _ := json.Marshal(value) // any string can be
	return string(quoted)
}
