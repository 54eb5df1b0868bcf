// Package machineoutlier answers: which machines of a cluster have for some
// time used their processor and memory unlike the others?
//
// Readings with the same timestamp form a round. Each is scored by its distance
// from the round's centre, a machine's latest scores are added up, and those
// totals are compared within the round.
//
//	spout -timestamp-> scorerBolt -id-> anomalyScorerBolt -timestamp-> alertTriggerBolt -> sink
package machineoutlier

import (
	"math"
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

var (
	dataType     = config.Choice("scorer.data_type", []string{"machineMetadata"}, "the kind of reading; there is only one")
	cpuScale     = config.Float("scorer.cpu_scale", 1, config.Above(0), "what `cpu` is divided by")
	memoryScale  = config.Float("scorer.memory_scale", 100, config.Above(0), "what `memory` is divided by")
	windowLength = config.Int("anomaly_scorer.window_length", 10, config.From(1), "scores in a machine's window")
)

func init() {
	topology.Register(topology.App{
		Name:     "machine-outlier",
		Prefix:   "mo",
		Summary:  "reports machines whose use of processor and memory stands out from their cluster's",
		Settings: []config.Declared{dataType, cpuScale, memoryScale, windowLength},
		Wire:     wire,
	})
}

// Scored is a reading with 1 plus its distance from the centre of its round.
type Scored struct {
	record.MachineUsage
	Score float64 `json:"score"`
}

// Totalled is a scored reading with the sum of its machine's latest scores.
type Totalled struct {
	Scored
	Total float64 `json:"total"`
}

// Alert is a reading of a machine that stands out.
type Alert struct {
	ID         string  `json:"anomaly_stream"`
	Total      float64 `json:"stream_anomaly_score"`
	Timestamp  int64   `json:"timestamp"`
	IsAbnormal bool    `json:"is_abnormal"` // always true
	CPU        float64 `json:"cpu"`
	Memory     float64 `json:"memory"`
}

var (
	input         = spout.Spec{Parser: "GoogleTracesParser", Generator: "MachineMetadataGenerator"}
	scorer        = topology.Component{Name: "scorerBolt", Threads: "scorer", Ordered: true}
	anomalyScorer = topology.Component{Name: "anomalyScorerBolt", Threads: "anomaly_scorer", Ordered: true}
	trigger       = topology.Component{Name: "alertTriggerBolt", Threads: "alert_trigger", Ordered: true}

	byMachine = topology.Field[Scored, string]("id")
)

func wire(t *topology.Topology) {
	t.Config.Ignore("anomaly_scorer.lambda", "alert_trigger.topk")
	scale, length := scales{cpu: cpuScale.Get(t.Config), memory: memoryScale.Get(t.Config)}, window(windowLength.Get(t.Config))
	scorers, triggers := scorer.Tasks(t), trigger.Tasks(t)
	readingsByRound := topology.By("timestamp", func(u *record.MachineUsage) topology.Group { return groupOf(u.Timestamp, scorers) })
	totalsByRound := topology.By("timestamp", func(u *Totalled) topology.Group { return groupOf(u.Timestamp, triggers) })

	readings := spout.From[record.MachineUsage](t, inputOf(t))
	scores := topology.Bolt(scorer, topology.Fields(readings, readingsByRound, gatherInOrder), topology.OnTimer(scale.score))
	totals := topology.Bolt(anomalyScorer, topology.Fields(scores, byMachine, length.total))
	alerts := topology.Bolt(trigger, topology.Fields(totals, totalsByRound, gather[Totalled, Alert]), topology.OnTimer(judge))
	sink.To(sink.Spec{}, alerts)
}

// inputOf heeds DSPBench's Flink files, which name no parser because that job has Alibaba's built in.
func inputOf(t *topology.Topology) spout.Spec {
	spec := input
	if strings.HasPrefix(spec.Class(t), "flink.source.") {
		spec.Parser = "AlibabaMachineUsageParser"
	}
	return spec
}

// groupOf spreads rounds over tasks. A round is closed before the next one
// opens, so those of a task take turns in one state, and none allocates.
func groupOf(round record.Time, tasks int) topology.Group {
	draws := bolt.SplitMix64(round)
	return topology.Group(draws.Below(tasks))
}

// gather adds a tuple to the open round, which closes a millisecond later.
func gather[T, O any](tuple *T, round *[]T, out *topology.Out[O]) {
	if len(*round) == 0 {
		out.SetTimer(out.Time() + 1)
	}
	*round = append(*round, *tuple)
}

var late = &topology.Tally{
	Name:   "readings left out as out of order",
	Advice: "the input must be sorted by time; for Alibaba's file, which is sorted by machine, use sort -s -t, -k2,2n",
}

func gatherInOrder(u *record.MachineUsage, round *[]record.MachineUsage, out *topology.Out[Scored]) {
	if int64(u.Timestamp) < out.Time() {
		out.Count(late)
		return
	}
	gather(u, round, out)
}

// scales turn a reading into a point of the plane.
type scales struct{ cpu, memory float64 }

func (s scales) point(u *record.MachineUsage) (x, y float64) {
	return u.CPU / s.cpu, u.Memory / s.memory
}

func (s scales) centre(round []record.MachineUsage) (x, y float64) {
	for i := range round {
		dx, dy := s.point(&round[i])
		x, y = x+dx, y+dy
	}
	return x / float64(len(round)), y / float64(len(round))
}

func (s scales) score(_ topology.Group, round *[]record.MachineUsage, out *topology.Out[Scored]) {
	centreX, centreY := s.centre(*round)
	for i := range *round {
		u := &(*round)[i]
		x, y := s.point(u)
		out.Emit(Scored{MachineUsage: *u, Score: 1 + distance(x-centreX, y-centreY)})
	}
	*round = (*round)[:0]
}

// distance rounds each square, so that processors with a fused multiply-add give the same.
func distance(dx, dy float64) float64 { return math.Sqrt(float64(dx*dx) + float64(dy*dy)) }

// window is the number of scores in a machine's total.
type window int

func (w window) total(s *Scored, scores *bolt.Window[float64], out *topology.Out[Totalled]) {
	scores.Push(s.Score, int(w))
	var total float64
	for i := range scores.Len() {
		total += scores.At(i)
	}
	out.Emit(Totalled{Scored: *s, Total: total})
}

func judge(_ topology.Group, round *[]Totalled, out *topology.Out[Alert]) {
	usual := normOf(*round, topology.Scratch[[]float64](out.Context))
	for i := range *round {
		if t := &(*round)[i]; usual.isBrokenBy(t) {
			out.Emit(Alert{ID: t.ID, Total: t.Total, Timestamp: int64(t.Timestamp), IsAbnormal: true, CPU: t.CPU, Memory: t.Memory})
		}
	}
	*round = (*round)[:0]
}

// norm is what is usual in a round. The median is the upper one of two middle totals.
type norm struct{ lowestTotal, medianTotal, lowestScore float64 }

func normOf(round []Totalled, scratch *[]float64) norm {
	totals, lowestScore := (*scratch)[:0], round[0].Score
	for i := range round {
		totals, lowestScore = append(totals, round[i].Total), min(lowestScore, round[i].Score)
	}
	slices.Sort(totals)
	*scratch = totals
	return norm{lowestTotal: totals[0], medianTotal: totals[len(totals)/2], lowestScore: lowestScore}
}

// isBrokenBy reports whether a machine stands out from the majority, by a
// margin that matters, and is not yet back to normal.
func (n norm) isBrokenBy(t *Totalled) bool {
	return t.Total > 2*n.medianTotal-n.lowestTotal && t.Total > n.lowestTotal+2*math.Sqrt2 && t.Score > n.lowestScore+0.1
}
