package spout

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding"

	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

// liveSpout is what the sources of a live spout share.
type liveSpout[R any] struct {
	Live
	*stamper[R]
	parsers parsers[R]
	charset encoding.Encoding
	timeout int64 // ns
}

func arriving[R any](setup *Setup, input Live, p parsers[R]) supply[R] {
	cfg := setup.Config
	if setup.Topology.Options.Replay {
		cfg.Fail(fmt.Errorf("--replay needs a file or a generator, and the input of %s is live; save it to a file first", setup.Spec.name()))
	}
	s := &liveSpout[R]{
		Live: input, stamper: newStamper[R](setup, 0), parsers: p, charset: Charset.Get(cfg),
		timeout: int64(idleTimeout.Get(cfg) * float64(time.Second)),
	}
	if setup.Spec.Yields && !idleTimeout.IsSet(cfg) {
		s.timeout = int64(idleTimeout.Settle(cfg, 0))
	}
	if logicalRate.IsSet(cfg) {
		s.rate = int64(setup.Spec.Rate(setup.Topology.Config))
	}
	plugin := topology.SpoutPlugin{Open: s.open, Endless: input.Endless, OneOff: input.OneOff, Live: true, Recall: input.Recall, Stamped: input.Stamped, Watched: input.Watched}
	return supply[R]{tasks: max(input.Tasks, 1), SpoutPlugin: plugin}
}

func (s *liveSpout[R]) open(env topology.Env) (sources []topology.Source, err error) {
	subscriptions, err := s.Open(env)
	for _, subscription := range subscriptions {
		sources = append(sources, s.start(env, subscription))
	}
	return sources, err
}

// liveSource parses and stamps what a Subscription receives, on its task's
// goroutine, and turns the engine's count of flushed records back into the
// number of a message.
type liveSource[R any] struct {
	*liveSpout[R]
	subscription Subscription
	env          topology.Env
	inbox        *Inbox
	parser       parser.Parser[R]
	decoder      *encoding.Decoder // nil for UTF-8

	stop     context.CancelFunc
	helpers  *errgroup.Group // the goroutines that receive and acknowledge
	failed   context.Context // ends when either fails
	received chan struct{}   // closed at the end of the input
	flushed  chan int64      // holds the latest number that is still to be acknowledged

	delivery Delivery // what is left of it
	block    block[R]
	stamps   []topology.Stamp // of the block's records; until they are given, Time is their message's
	done     int              // the block's records already given
	position int64            // the number of the next record
	time     int64            // stream time
	again    int64            // records that it had given before a checkpoint, and is still to pass over
	ledger   ledger
	settled  int64 // records whose results have been flushed
}

func (s *liveSpout[R]) start(env topology.Env, subscription Subscription) *liveSource[R] {
	l := &liveSource[R]{
		liveSpout: s, subscription: subscription, env: env, parser: s.parsers.build(s.parsers.cfg),
		received: make(chan struct{}), flushed: make(chan int64, 1), time: math.MinInt64,
	}
	if s.charset != nil {
		l.decoder = s.charset.NewDecoder()
	}
	l.inbox, l.stop = newInbox(env, s.Queue)
	l.inbox.Behind.Store(subscription.Behind)
	l.ledger.settled.below = subscription.First
	if bookmark := env.Bookmarks[subscription.Index]; bookmark != nil {
		l.resume(bookmark)
	}
	l.helpers, l.failed = errgroup.WithContext(context.Background())
	context.AfterFunc(l.failed, env.Wake)
	l.helpers.Go(l.receive)
	if subscription.Acknowledge != nil {
		l.helpers.Go(l.acknowledge)
	}
	return l
}

// Bookmark names the message that holds the next record, which may have given some already.
func (l *liveSource[R]) Bookmark(records int64) []byte {
	from := l.ledger.find(records)
	return binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(nil, records), from.records), from.below)
}

func (l *liveSource[R]) resume(bookmark []byte) {
	r := schema.NewReader(bookmark)
	given, from := r.Int(), ledgerEntry{records: r.Int(), below: r.Int()}
	if l.subscription.Seek == nil {
		from = ledgerEntry{records: given}
	} else {
		l.subscription.Seek(from.below)
		l.inbox.Behind.Store(true) // until it has looked
	}
	l.position, l.again, l.settled, l.ledger.settled = from.records, given-from.records, given, from
}

func (l *liveSource[R]) receive() error {
	err := l.subscription.Receive(l.inbox)
	if l.inbox.Context.Err() != nil {
		return nil
	}
	if err == nil {
		close(l.received)
		l.env.Wake()
	}
	return err
}

func (l *liveSource[R]) acknowledge() error {
	for below := range l.flushed {
		if err := l.subscription.Acknowledge(below); err != nil {
			return err
		}
		if pause := l.subscription.AcknowledgeEvery; pause > 0 {
			select {
			case <-time.After(pause):
			case <-l.inbox.Context.Done():
			}
		}
	}
	return nil
}

func (l *liveSource[R]) Index() int { return l.subscription.Index }

func (l *liveSource[R]) Read(limit int) (topology.Batch, error) {
	if l.done == len(l.block.records) {
		if err := l.refill(limit); err != nil || len(l.block.records) == 0 {
			return topology.Batch{}, err
		}
		skipped := min(l.again, int64(len(l.block.records)))
		if l.done, l.position, l.again = int(skipped), l.position+skipped, l.again-skipped; l.done == len(l.block.records) {
			return topology.Batch{}, nil // refill has woken the task
		}
	}
	low, high := l.done, min(l.done+limit, len(l.block.records))
	records, stamps := l.block.records[low:high], l.stamps[low:high]
	l.stamp(records, stamps)
	l.done, l.position = high, l.position+int64(len(records))
	return topology.BatchOf(l.layout, records, stamps), nil
}

// refill parses what is waiting, up to about limit messages.
func (l *liveSource[R]) refill(limit int) (end error) {
	// Look for the end first, so that all that came before it is in the inbox.
	select {
	case <-l.failed.Done():
		return context.Cause(l.failed)
	case <-l.received:
		end = io.EOF
	default:
	}
	clear(l.block.records) // as in block.parse
	l.block.records, l.stamps, l.done = l.block.records[:0], l.stamps[:0], 0
	for left := limit; left > 0 && len(l.block.records) < limit; end = nil {
		if len(l.delivery.Messages) == 0 {
			var ok bool
			if l.delivery, ok = l.inbox.take(); !ok {
				break
			}
			l.parseLines()
		}
		left -= max(l.parseMessages(left), 1)
		l.env.Wake() // more may be waiting, even if these gave no record
	}
	for _, p := range l.block.problems {
		l.env.Count(p.tally, 1, p.example)
	}
	l.block.problems = l.block.problems[:0]
	return end
}

func (l *liveSource[R]) parseLines() {
	d, b := &l.delivery, &l.block
	records, problems := len(b.records), len(b.problems)
	b.add(d.Chunk, l.parser)
	l.noteSent(0)
	if d.Parsed != nil {
		unreadable := 0
		for _, p := range b.problems[problems:] {
			if p.tally == topology.Unreadable {
				unreadable++
			}
		}
		d.Parsed(len(b.records)-records, unreadable)
	}
	d.Chunk = Chunk{Name: d.Name, Converted: l.decoder != nil}
}

// parseMessages parses up to limit of the delivery's messages, and returns their number.
func (l *liveSource[R]) parseMessages(limit int) int {
	d := &l.delivery
	messages := d.Messages[:min(limit, len(d.Messages))]
	for i := range messages {
		m := &messages[i]
		l.parseMessage(m)
		l.noteSent(m.Sent)
		l.ledger.add(l.position+int64(len(l.block.records)), m.Number+1)
	}
	if d.Messages = d.Messages[len(messages):]; len(d.Messages) == 0 && d.Below > 0 {
		l.ledger.add(l.position+int64(len(l.block.records)), d.Below)
	}
	return len(messages)
}

func (l *liveSource[R]) parseMessage(m *Message) {
	b, from, text := &l.block, &l.delivery.Chunk, m.Text
	var err error
	if l.decoder != nil {
		text, err = l.decoder.String(text)
	}
	switch line := lineOf(text); {
	case err != nil:
	case len(line) > MaxLine:
		err = errLongLine
	case !isBlank(line):
		if !from.isValid(line) {
			line = b.mend(from, int(m.Number), line)
		}
		b.records, err = l.parser.Parse(line, b.records)
	}
	if err != nil {
		b.addFault(from, int(m.Number), err)
	}
}

// noteSent gives the block's newest records the time and origin clock of their message.
func (l *liveSource[R]) noteSent(sent int64) {
	const millisecond = int64(time.Millisecond)
	var stamp topology.Stamp
	stamp.Time, stamp.Origin = l.delivery.arrived/millisecond, l.delivery.arrived
	if sent > 0 {
		if sent <= stamp.Time { // a sender's clock that runs ahead must not hide our own delay
			stamp.Origin = sent * millisecond
		}
		stamp.Time = min(sent, lastTime)
	}
	for len(l.stamps) < len(l.block.records) {
		l.stamps = append(l.stamps, stamp)
	}
}

func (l *liveSource[R]) nextOrder() uint64 {
	return topology.FirstOrder(l.spout, l.Index()) + uint64(l.position)
}

func (l *liveSource[R]) stamp(records []R, stamps []topology.Stamp) {
	field, now, order := l.eventTime, l.time, l.nextOrder()
	for i := range stamps {
		stamp := &stamps[i]
		event := stamp.Time
		if l.rate > 0 {
			event = (l.position + int64(i)) * 1000 / l.rate
		}
		if field.timed {
			own := field.of(&records[i])
			if *own == record.NoTime {
				*own = record.Time(event)
			}
			event = int64(*own)
		}
		now = max(now, event)
		stamp.Time, stamp.Order = now, order+uint64(i)
	}
	l.time = now
}

func (l *liveSource[R]) IdleTimeout() int64 {
	if l.inbox.Behind.Load() || len(l.inbox.queue) > 0 {
		return topology.Never
	}
	return l.timeout
}

func (l *liveSource[R]) Raise(floor topology.Place) {
	if l.nextOrder() < floor.Order {
		floor.Time++
	}
	l.time = max(l.time, floor.Time)
}

func (l *liveSource[R]) Acknowledge(records int64) {
	l.settled = records
	if below := l.ledger.settle(records); below > 0 {
		select {
		case <-l.flushed: // superseded
		default:
		}
		l.flushed <- below
	}
}

var neverEmitted = &topology.Tally{
	Name:   "messages that had arrived but were left out when the run ended",
	Advice: "this protocol cannot deliver them again",
}

func (l *liveSource[R]) Close() error {
	l.stop()
	close(l.flushed)
	err := l.helpers.Wait()
	if l.subscription.Close != nil {
		err = errors.Join(err, l.subscription.Close())
	}
	if lost := l.unsettled(); lost > 0 && l.subscription.Acknowledge == nil {
		l.env.Count(neverEmitted, lost, "")
	}
	return err
}

// unsettled empties the inbox, and returns how much has arrived that gave no results.
func (l *liveSource[R]) unsettled() int64 {
	n := l.position - l.settled + int64(len(l.block.records)-l.done)
	for d, ok := l.delivery, true; ok; d, ok = l.inbox.take() {
		n += d.size()
	}
	return n + l.inbox.refused.Load()
}

func (l *liveSource[R]) Lag() (messages int64, known bool) {
	if l.subscription.Lag == nil {
		return 0, false
	}
	return l.subscription.Lag(), true
}
