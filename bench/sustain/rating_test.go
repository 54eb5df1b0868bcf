package sustain_test

import (
	"encoding/json"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/millrace-bench/millrace/bench/sustain"
	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

func TestMain(m *testing.M) { clitest.Main(m, cli.Main) }

// The application "rated" has a second of input. Above a width of 2, it has the trouble that its settings name.
func init() {
	width, length, trouble := config.Int("width", 1, config.From(1), ""), config.Int("length", 1, config.From(1), ""), config.Text("trouble", "", "")
	topology.Register(topology.App{
		Name: "rated", Prefix: "r", Settings: []config.Declared{width, length, trouble},
		Rating: &topology.Rating{Name: "W", SizeKey: "width", Largest: 4, PeakRate: 1, Seconds: 1, SecondsKey: "length"},
		Wire: func(t *topology.Topology) {
			wide, trouble := width.Get(t.Config) > 2, trouble.Get(t.Config)
			numbers := spout.From[numbered](t, spout.Spec{Parser: "Numbers", Generator: "Numbers", LogicalRate: 100})
			sink.To(sink.Spec{Deadline: 2 * time.Second}, topology.Bolt(topology.Component{Name: "bolt"}, topology.Shuffle(numbers, func(n *numbered, out *topology.Out[numbered]) {
				if wide && n.Number == 0 && trouble == "stall" {
					time.Sleep(2100 * time.Millisecond)
				} else if wide && trouble == "kill" {
					_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				}
				out.Emit(*n)
			})))
		},
	})
}

func rate(t *testing.T, status int, flags string) (r sustain.Rating) {
	t.Helper()
	if err := json.Unmarshal([]byte(clitest.Run(t, strings.Fields("sustain --json "+flags)...).Want(status).Stdout), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestASearchNamesTheLimitThatItMet(t *testing.T) {
	t.Parallel()
	r := rate(t, 0, "rated --set r.generator.count=100 --set r.trouble=stall")
	held, missed := r.Bracket()
	if r.Size != 2 || r.Limit != sustain.ResponseLimit || len(r.Estimate) > 0 || !*held.Result.Verified || missed.Size != 3 || !missed.Result.Responses.Late() {
		t.Errorf("got %+v, want a verified rating of 2 that response time limits", r)
	}
}

func TestASlowGeneratorIsTheLimitAndEndsTheRun(t *testing.T) {
	t.Parallel()
	r := rate(t, 1, "rated --at 1 --set r.generator.count=100000 --set r.generator.micros=50000 --set topology.batch_size=1")
	if r.Size != 0 || r.Limit != "generator" {
		t.Errorf("got %+v, want the generator as the limit", r)
	}
}

func TestRunningOutOfMemoryIsAnOutcome(t *testing.T) {
	t.Parallel()
	clitest.Run(t, strings.Fields("sustain rated --at 3 --set r.generator.count=100 --set r.trouble=kill")...).Want(1, "does not hold W = 3", "the limit was memory", "was killed")
	if runtime.GOOS == "linux" {
		clitest.Run(t, strings.Fields("sustain linear-road --at 1000 --peak --memory 100")...).Want(1, "the limit was memory", "--memory allows 100 MiB")
	}
}

func TestAShorterRunIsAnEstimate(t *testing.T) {
	t.Parallel()
	r := rate(t, 0, "linear-road --at 2 --verify=false --set lr.generator.seconds=300 --set lr.spout.pace_from=280 --set lr.spout.pace=20 --set lr.toll.free_cars=5")
	want := []string{
		"it did not run in real time", "its first 280 s of input ran unpaced", "it covered 300 s of input, not 10800",
		"lr.toll.free_cars was not 50", "it was not verified",
	}
	if r.Size != 2 || !slices.Equal(r.Estimate, want) {
		t.Errorf("the rating is %d, an estimate because %q; want 2 and %q", r.Size, r.Estimate, want)
	}
	deadlines := map[string]float64{}
	for _, worst := range r.Attempts[0].Result.Responses {
		deadlines[worst.Sink] = worst.DeadlineMs
	}
	if deadlines["toll"] != 5000 || deadlines["balance"] != 5000 || deadlines["assessment"] != 0 {
		t.Errorf("the deadlines are %v", deadlines)
	}
}

func TestOnlyAPacedRunIsHeldToDeadlines(t *testing.T) {
	t.Parallel()
	run := strings.Fields("rated local --records 10 --set r.width=3 --set r.trouble=stall")
	clitest.Run(t, append(run, "--set", "r.spout.pace=1")...).Want(0, "MISSED", "and is allowed 2,000", "it was not verified")
	if r := clitest.Run(t, "lr", "local", "--records", "100", "--json").Want(0).Result(); r.Responses != nil || r.Estimate != nil {
		t.Errorf("an unpaced run has the responses %v", r.Responses)
	}
}

func TestRatingRefusals(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"wc --at 3":                                           "word-count has none",
		"lr --at 3 --slo 1s":                                  "want one or the other",
		"lr --at 10001":                                       "want up to 10000",
		"lr --set lr.generator.expressways=4":                 "want --at",
		"lr --set lr.spout.pace=0":                            "unpaced or endless",
		"lr --set lr.generator.seconds=0":                     "unpaced or endless",
		"lr --set lr.spout.path=../../data/linear-road.dat":   "only the generator's has any L",
		"lr --set lr.history.path=../../data/linear-road.dat": "no line can be read",
	} {
		clitest.Run(t, strings.Fields("sustain "+command)...).Want(2, want)
	}
	clitest.Run(t, strings.Fields("sustain lr --at 1 --peak --set lr.generator.seconds=60")...).Want(1, "nothing to rate")
}
