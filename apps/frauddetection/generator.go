package frauddetection

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

var (
	customers = config.Int("generator.customers", 1000, config.Between(1, generator.MaxKeys), "the number of customers")
	fraudProb = config.Float("generator.fraud_prob", 0.002, config.Between(0, 1), "the chance that a transaction starts a fraud")
)

func init() {
	generator.Register(config.Part{
		Name:     "TransactionGenerator",
		Summary:  "transactions that follow the model in use, with planted frauds of five unlikely states",
		Settings: []config.Declared{customers, fraudProb, generator.EvenSkew},
	}, newGenerator)
}

const fraudLasts = 5 // transactions

func newGenerator(cfg config.Scope) generator.Generator[record.Transaction] {
	m, stateAt, frauds := modelOf(cfg), ordinal.Get(cfg), fraudProb.Get(cfg)
	ids := make([]string, customers.Get(cfg))
	for i := range ids {
		ids[i] = fmt.Sprintf("C%04d", i+1)
	}
	var usual []generator.Weighted
	var unlikely [][]state
	for _, row := range m.chances {
		usual, unlikely = append(usual, generator.NewWeighted(row...)), append(unlikely, leastLikelyThird(row))
	}
	keys := generator.NewKeys(cfg, len(ids))
	return generator.Generator[record.Transaction]{Start: func(task generator.Task) func(*record.Transaction) bool {
		var arena topology.Arena
		var data []byte
		histories := make([]struct {
			last      state
			fraudLeft uint8
		}, len(ids))
		number := int64(task.Index + 1)
		return func(t *record.Transaction) bool {
			who := keys.Draw(task.Rand)
			h := &histories[who]
			if h.fraudLeft == 0 && task.Rand.Float64() < frauds {
				h.fraudLeft = fraudLasts
			}
			if choices := unlikely[h.last]; h.fraudLeft > 0 {
				h.last, h.fraudLeft = choices[task.Rand.IntN(len(choices))], h.fraudLeft-1
			} else {
				h.last = state(usual[h.last].Draw(task.Rand))
			}
			data = appendData(data[:0], number, m.names[h.last], stateAt)
			*t = record.Transaction{EntityID: ids[who], RecordData: arena.Text(data)}
			number += int64(task.Tasks)
			return true
		}
	}}
}

// appendData puts the state in its field, the transaction's id in the first other one, and leaves the rest empty.
func appendData(data []byte, transaction int64, name string, stateAt int) []byte {
	if stateAt == 0 {
		return strconv.AppendInt(append(append(data, name...), ",T"...), transaction, 10)
	}
	data = strconv.AppendInt(append(data, 'T'), transaction, 10)
	for range stateAt {
		data = append(data, ',')
	}
	return append(data, name...)
}

// leastLikelyThird rounds up, and lets earlier states win ties.
func leastLikelyThird(row []float64) []state {
	states := make([]state, len(row))
	for i := range states {
		states[i] = state(i)
	}
	slices.SortStableFunc(states, func(a, b state) int { return cmp.Compare(row[a], row[b]) })
	return states[:(len(row)+2)/3]
}
