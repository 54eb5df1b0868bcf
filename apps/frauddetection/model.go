package frauddetection

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/bolt"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/spout"
)

// state is the number of one of a model's states.
type state uint16

const maxStates = 4096

// model is a Markov chain: chances[a][b] is the chance that state b follows state a.
type model struct {
	names   []string
	numbers map[string]state
	chances [][]float64
}

// modelOf returns the model in use, which the parser, the generator and the bolt share.
func modelOf(cfg config.Scope) *model {
	return config.Once(cfg, func(cfg config.Scope) *model {
		if path := modelPath.Get(cfg); path != "" {
			m, err := loadModel(path)
			if err == nil {
				return m
			}
			modelPath.Fail(cfg, "which does not load: %w", err)
		}
		return builtInModel()
	})
}

// builtInModel has 18 states of three letters: the amount (low, medium, high),
// the goods (normal, high-priced) and the time since the last transaction
// (long, normal, short). A state's chance is the product of its letters'
// weights, whatever came before.
func builtInModel() *model {
	m := &model{numbers: map[string]state{}}
	var row []float64
	for a, amount := range []int{35, 53, 12} {
		for g, goods := range []int{85, 15} {
			for p, pause := range []int{35, 45, 20} {
				m.addState(string([]byte{"LMH"[a], "NH"[g], "LNS"[p]}))
				row = append(row, float64(amount*goods*pause)/1e6)
			}
		}
	}
	for range row {
		m.chances = append(m.chances, row)
	}
	return m
}

func (m *model) addState(name string) {
	m.numbers[name], m.names = state(len(m.names)), append(m.names, name)
}

// loadModel reads a line of states, and then a line of chances for each.
func loadModel(path string) (*model, error) {
	m := &model{numbers: map[string]state{}}
	err := spout.EachLine(path, func(line string, _ int) error {
		if m.names == nil {
			return m.readStates(line)
		}
		return m.readRow(line)
	})
	switch {
	case err != nil:
		return nil, err
	case m.names == nil:
		return nil, errors.New("it is empty, want a line of states and a line of chances for each")
	case len(m.chances) < len(m.names):
		return nil, fmt.Errorf("it has %d lines of chances, want one for each of its %d states", len(m.chances), len(m.names))
	}
	return m, nil
}

func (m *model) readStates(line string) error {
	for name := range strings.SplitSeq(line, ",") {
		name = parser.Trim(name)
		if _, seen := m.numbers[name]; seen || name == "" || len(m.names) == maxStates {
			return parser.FieldError("a state", name, fmt.Sprintf("up to %d distinct names", maxStates))
		}
		m.addState(name)
	}
	return nil
}

func (m *model) readRow(line string) error {
	fields := make([]string, len(m.names))
	if n := parser.Split(line, ',', fields); n != len(fields) {
		return parser.FieldCountError(line, ',', n, strconv.Itoa(len(fields)))
	}
	if len(m.chances) == len(m.names) {
		return fmt.Errorf("there are more lines of chances than the %d states", len(m.names))
	}
	row, sum := make([]float64, len(fields)), 0.0
	for j, field := range fields {
		p, ok := parser.Decimal(parser.Trim(field))
		if !ok || p < 0 || p > 1 {
			return parser.FieldError("a chance", field, "a number from 0 to 1")
		}
		row[j], sum = p, sum+p
	}
	if math.Abs(sum-1) > 0.02+1e-12 {
		return fmt.Errorf("the chances add up to %.6g, want within 0.02 of 1", sum)
	}
	m.chances = append(m.chances, row)
	return nil
}

// stateIn returns the state that field number ordinal of data names.
func (m *model) stateIn(data string, ordinal int) (state, error) {
	name, ok := parser.Field(data, ',', ordinal)
	if !ok {
		return 0, errTooShort
	}
	name = parser.Trim(name)
	number, ok := m.numbers[name]
	if !ok {
		return 0, parser.FieldError("the state", name, "one of the model's, such as "+m.names[0])
	}
	return number, nil
}

var errTooShort = errors.New("the record is too short to have a state")

func (m *model) appendNames(text []byte, states *bolt.Window[state]) []byte {
	for i := range states.Len() {
		text = append(append(text, m.names[states.At(i)]...), ',')
	}
	return text[:len(text)-1]
}
