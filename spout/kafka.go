package spout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/connect"
	"github.com/millrace-bench/millrace/topology"
)

var (
	kafkaTopic = config.Text("kafka.spout.topic", "", "the topic to read, which must exist")
	kafkaGroup = config.Text("kafka.spout.group", "", "the group whose offsets to resume from and commit; with none, each run starts at the first offset")

	expired     = &topology.Tally{Name: "messages that Kafka deleted before they were read"}
	spareTasks  = &topology.Tally{Name: "spout threads with no partition to read", Events: true, Advice: "lower <prefix>.spout.threads, since a --rate is shared among them too"}
	unreadParts = &topology.Tally{Name: "partitions that were added during the run, and not read", Events: true}
)

// commitEvery is the least time between two commits of a partition's offset.
const commitEvery = 200 * time.Millisecond

func init() {
	settings := slices.Concat([]config.Declared{kafkaTopic, kafkaGroup}, connect.KafkaSettings)
	RegisterLive(config.Part{Name: "KafkaSpout", Aliases: []string{"KafkaSource"}, Summary: "reads a Kafka topic, and waits for more", Settings: settings},
		func(setup *Setup) Live { return newKafkaSpout(setup.Config, true) })
	RegisterLive(config.Part{Name: "KafkasSource", Summary: "reads a Kafka topic up to where it ended at the start", Settings: settings},
		func(setup *Setup) Live { return newKafkaSpout(setup.Config, false) })
}

// kafkaSpout reads each partition apart. It joins no group, but only keeps its
// offsets in one: a rebalance would move a source from one task to another.
type kafkaSpout struct {
	connect.Kafka
	topic, group string
	tasks        int
	endless      bool
}

func newKafkaSpout(cfg config.Scope, endless bool) Live {
	k := &kafkaSpout{Kafka: connect.ReadKafka(cfg), topic: kafkaTopic.Get(cfg), group: kafkaGroup.Get(cfg), tasks: threads.Get(cfg), endless: endless}
	if k.topic == "" {
		kafkaTopic.Fail(cfg, "want the topic to read")
	}
	live := Live{Open: k.open, Tasks: k.tasks, Endless: endless, Recall: topology.RecallsExactly, Stamped: true}
	if endless || k.group != "" {
		live.OneOff = "a Kafka topic (but for KafkasSource with no group)"
	}
	return live
}

// kafkaTask is what the partitions of one task share.
type kafkaTask struct {
	*kafkaSpout
	env        topology.Env
	client     *kafka.Client
	hangUp     func()
	partitions []*partition
	ofTopic    int // partitions at the start
	lookAtEnds sync.Once
	lastRanges map[int]kafka.PartitionOffsets
}

// partition is one source. Its numbers are offsets.
type partition struct {
	*kafkaTask
	id      int
	name    string
	fetcher *fetcher // nil while there is no connection
	next    int64    // to fetch
	stop    int64    // where the input ends
	end     int64    // of the partition, as last seen
	done    int64    // all below it has been acknowledged
}

func (k *kafkaSpout) open(env topology.Env) (subscriptions []Subscription, err error) {
	t := &kafkaTask{kafkaSpout: k, env: env}
	t.client, t.hangUp = k.Client()
	defer t.hangUp()
	if err := k.First(env.Context, t.assign); err != nil {
		return nil, err
	}
	for _, p := range t.partitions {
		subscriptions = append(subscriptions, Subscription{
			Index: p.id, Receive: p.receive, Behind: p.next < p.end, Lag: p.lag,
			Acknowledge: p.acknowledge, AcknowledgeEvery: commitEvery,
			First: p.next, Seek: func(offset int64) { p.next, p.done = offset, offset },
		})
	}
	return subscriptions, nil
}

// assign takes the task's share of the partitions, and finds where each starts.
func (t *kafkaTask) assign(ctx context.Context) error {
	all, err := t.Partitions(ctx, t.topic)
	if err != nil {
		return err
	}
	if t.ofTopic = len(all); len(all) > topology.MaxSources {
		return fmt.Errorf("topic %q has %d partitions, want up to %d", t.topic, len(all), topology.MaxSources)
	}
	for id := t.env.Task; id < len(all); id += t.tasks {
		t.partitions = append(t.partitions, &partition{kafkaTask: t, id: id, name: fmt.Sprintf("%s-%d", t.topic, id), stop: math.MaxInt64})
	}
	if len(t.partitions) == 0 {
		t.env.Count(spareTasks, 1, "")
		return nil
	}
	// A topic or group that is new has no leader for a moment.
	for err = t.locate(ctx); err != nil && !isLasting(err) && ctx.Err() == nil; err = t.locate(ctx) {
		t.hangUp()
		time.Sleep(commitEvery)
	}
	return err
}

func (t *kafkaTask) locate(ctx context.Context) error {
	committed, err := t.committed(ctx)
	if err != nil {
		return err
	}
	ranges, err := t.ranges(ctx, kafka.ReadCommitted, t.partitions...)
	if err != nil {
		return err
	}
	written, err := t.ranges(ctx, kafka.ReadUncommitted, t.partitions...)
	if err != nil {
		return err
	}
	for _, p := range t.partitions {
		p.next, p.end = ranges[p.id].FirstOffset, ranges[p.id].LastOffset
		if offset, ok := committed[p.id]; ok {
			p.next = offset
		}
		if p.next > written[p.id].LastOffset {
			return fmt.Errorf("%s: %w", p.name, pastEnd(p.next, written[p.id]))
		}
		if p.done = p.next; !t.endless {
			p.stop = p.end
		}
	}
	return nil
}

func pastEnd(offset int64, of kafka.PartitionOffsets) error {
	return fmt.Errorf("offset %d is past its end at %d, so the topic was cut short or made anew: %w", offset, of.LastOffset, kafka.OffsetOutOfRange)
}

// ranges returns each partition's first offset and its end, which under ReadCommitted comes before any open transaction.
func (t *kafkaTask) ranges(ctx context.Context, level kafka.IsolationLevel, partitions ...*partition) (map[int]kafka.PartitionOffsets, error) {
	var questions []kafka.OffsetRequest
	for _, p := range partitions {
		questions = append(questions, kafka.FirstOffsetOf(p.id), kafka.LastOffsetOf(p.id))
	}
	answer, err := t.client.ListOffsets(ctx, &kafka.ListOffsetsRequest{Topics: map[string][]kafka.OffsetRequest{t.topic: questions}, IsolationLevel: level})
	if err != nil {
		return nil, err
	}
	ranges := map[int]kafka.PartitionOffsets{}
	for _, offsets := range answer.Topics[t.topic] {
		ranges[offsets.Partition], err = offsets, cmp.Or(err, offsets.Error)
	}
	return ranges, err
}

// committed returns the group's offsets, for the partitions that have one.
func (t *kafkaTask) committed(ctx context.Context) (map[int]int64, error) {
	if t.group == "" {
		return nil, nil
	}
	var ids []int
	for _, p := range t.partitions {
		ids = append(ids, p.id)
	}
	answer, err := t.client.OffsetFetch(ctx, &kafka.OffsetFetchRequest{GroupID: t.group, Topics: map[string][]int{t.topic: ids}})
	if err != nil {
		return nil, fmt.Errorf("group %q: %w", t.group, err)
	}
	offsets, err := map[int]int64{}, answer.Error
	for _, p := range answer.Topics[t.topic] {
		if err = cmp.Or(err, p.Error); p.CommittedOffset >= 0 {
			offsets[p.Partition] = p.CommittedOffset
		}
	}
	return offsets, err
}

// isLasting reports whether a broker gave an error that trying again cannot cure.
func isLasting(err error) bool {
	code, ok := errors.AsType[kafka.Error](err)
	return ok && !code.Temporary() && code != kafka.BrokerNotAvailable && code != kafka.ReplicaNotAvailable
}

func forRetry(err error) error {
	if isLasting(err) || errors.Is(err, errDamaged) {
		return connect.Permanent(err)
	}
	return err
}

func (p *partition) receive(in *Inbox) error {
	defer p.disconnect()
	for p.next < p.stop {
		var d Delivery
		attempt := func() (err error) {
			if d, err = p.fetch(in); err != nil {
				p.disconnect()
				return forRetry(fmt.Errorf("%s: %w", p.name, err))
			}
			return nil
		}
		if fault := attempt(); fault != nil {
			in.Behind.Store(true) // it may be filling up unseen
			if err := in.Reconnect(p.Retry, fault, attempt); err != nil {
				return err
			}
		}
		if d.Below > p.next {
			if p.next = d.Below; in.Put(d) != nil {
				return nil
			}
		}
		in.Behind.Store(p.next < p.end)
	}
	return nil
}

func (p *partition) disconnect() {
	if p.fetcher != nil {
		p.fetcher.close()
		p.fetcher = nil
	}
}

// fetch returns the next messages, or none after a short wait.
func (p *partition) fetch(in *Inbox) (d Delivery, err error) {
	if p.fetcher == nil {
		if p.fetcher, err = dialLeader(in.Context, p.Kafka, p.topic, p.id); err != nil {
			return d, err
		}
	}
	answer, err := p.fetcher.fetch(p.next)
	if errors.Is(err, kafka.OffsetOutOfRange) {
		return p.skipExpired(in)
	}
	if err != nil {
		return d, err
	}
	d.Name, p.end = p.name, max(p.end, answer.end)
	d.Messages, d.Below, err = answer.messages(p.next, p.stop)
	return d, err
}

func (p *partition) skipExpired(in *Inbox) (d Delivery, err error) {
	ranges, err := p.ranges(in.Context, kafka.ReadUncommitted, p)
	if err != nil {
		return d, err
	}
	if d.Below = min(ranges[p.id].FirstOffset, p.stop); d.Below <= p.next {
		return d, pastEnd(p.next, ranges[p.id])
	}
	in.Count(expired, d.Below-p.next, fmt.Sprintf("%s, offsets %d to %d", p.name, p.next, d.Below-1))
	return d, nil
}

func (p *partition) acknowledge(below int64) error {
	if p.done = below; p.group == "" {
		return nil
	}
	return p.Do(p.env, func() error {
		ctx, cancel := context.WithTimeout(p.env.Context, connect.StartTimeout)
		defer cancel()
		answer, err := p.client.OffsetCommit(ctx, &kafka.OffsetCommitRequest{
			GroupID: p.group, GenerationID: -1, Topics: map[string][]kafka.OffsetCommit{p.topic: {{Partition: p.id, Offset: below}}},
		})
		if err == nil {
			for _, committed := range answer.Topics[p.topic] {
				err = committed.Error
			}
		}
		if errors.Is(err, kafka.UnknownMemberId) || errors.Is(err, kafka.IllegalGeneration) {
			err = fmt.Errorf("another consumer is using it: %w", err)
		}
		if err != nil {
			return forRetry(fmt.Errorf("committing to the group %q: %w", p.group, err))
		}
		return nil
	})
}

// lag asks for the partitions' ends anew, since a fetcher that had to wait has
// not seen them lately. If the broker does not answer, the last seen stand.
func (p *partition) lag() int64 {
	defer p.hangUp()
	p.lookAtEnds.Do(func() {
		ctx, cancel := context.WithTimeout(p.env.Context, time.Second)
		defer cancel()
		p.lastRanges, _ = p.ranges(ctx, kafka.ReadCommitted, p.partitions...)
		if p.id == 0 {
			if all, _ := p.Partitions(ctx, p.topic); len(all) > p.ofTopic {
				p.env.Count(unreadParts, int64(len(all)-p.ofTopic), "")
			}
		}
	})
	return max(max(p.end, p.lastRanges[p.id].LastOffset)-p.done, 0)
}
