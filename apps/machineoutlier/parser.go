package machineoutlier

import (
	"errors"
	"math"
	"strconv"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
)

// trace is the layout of a cluster trace. Columns count from 0.
type trace struct {
	fewest, most          int // fields
	fields                string
	id, time, cpu, memory int
	unit                  string // of its times
	microseconds          int64  // in that unit
	factor                float64
}

var (
	google  = trace{fewest: 19, most: 20, fields: "19 or 20", id: 4, time: 0, cpu: 5, memory: 6, unit: "microseconds", microseconds: 1, factor: googleFactor}
	alibaba = trace{fewest: 9, most: 9, fields: "9", id: 0, time: 1, cpu: 2, memory: 3, unit: "seconds", microseconds: 1e6, factor: 1}
)

// googleFactor multiplies both measures of Google's trace.
const googleFactor = 10

func init() {
	parser.Register(config.Part{Name: "GoogleTracesParser", Summary: "the `task_usage` table of Google's cluster trace of 2011"},
		func(config.Scope) parser.Parser[record.MachineUsage] { return &google })
	parser.Register(config.Part{Name: "AlibabaMachineUsageParser", Summary: "the `machine_usage` table of Alibaba's cluster trace of 2018"},
		func(config.Scope) parser.Parser[record.MachineUsage] { return &alibaba })
}

func (t *trace) Parse(line string, records []record.MachineUsage) ([]record.MachineUsage, error) {
	var fields [7]string
	if n := parser.Split(line, ',', fields[:]); n < t.fewest || n > t.most {
		return records, t.countError(line, n)
	}
	id := parser.Trim(fields[t.id])
	if id == "" {
		return records, errors.New("the machine's id is empty")
	}
	time, ok := parser.Digits(parser.Trim(fields[t.time]))
	if !ok || time >= 1e18/t.microseconds {
		return records, parser.FieldError("the time", fields[t.time], "whole "+t.unit+" that make less than 1e15 ms")
	}
	cpu, ok := parser.Decimal(parser.Trim(fields[t.cpu]))
	if !ok {
		return records, parser.FieldError("cpu", fields[t.cpu], parser.WantDecimal)
	}
	memory, ok := parser.Decimal(parser.Trim(fields[t.memory]))
	if !ok {
		return records, parser.FieldError("memory", fields[t.memory], parser.WantDecimal)
	}
	return append(records, record.MachineUsage{ID: id, Timestamp: record.Time(time * t.microseconds / 1000), CPU: cpu * t.factor, Memory: memory * t.factor}), nil
}

func (t *trace) countError(line string, found int) error {
	err := parser.FieldCountError(line, ',', found, t.fields)
	if found == alibaba.most {
		return errors.New(err.Error() + "; for Alibaba's trace, set mo.spout.parser=AlibabaMachineUsageParser")
	}
	return err
}

// Append writes 0 in the columns that a reading does not have.
func (t *trace) Append(line []byte, u *record.MachineUsage) []byte {
	for column := range t.fewest {
		switch column {
		case t.id:
			line = append(line, u.ID...)
		case t.time:
			line = strconv.AppendInt(line, int64(u.Timestamp)*1000/t.microseconds, 10)
		case t.cpu:
			line = t.appendMeasure(line, u.CPU)
		case t.memory:
			line = t.appendMeasure(line, u.Memory)
		default:
			line = append(line, '0')
		}
		line = append(line, ',')
	}
	return line[:len(line)-1]
}

// appendMeasure prefers six decimals to the quotient, which may not multiply back to the measure.
func (t *trace) appendMeasure(line []byte, measure float64) []byte {
	written := measure / t.factor
	if short := sixDecimals(written); short*t.factor == measure {
		written = short
	}
	return strconv.AppendFloat(line, written, 'f', -1, 64)
}

func sixDecimals(x float64) float64 { return math.Round(x*1e6) / 1e6 }

func (*trace) Check(u *record.MachineUsage) error { return parser.CheckTime(u.Timestamp, 1) }
