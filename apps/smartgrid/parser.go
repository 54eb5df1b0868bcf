package smartgrid

import (
	"cmp"
	"strconv"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
)

func init() {
	parser.Register(config.Part{
		Name:    "SmartPlugParser",
		Aliases: []string{"DEBS14GCParser"},
		Summary: "the DEBS 2014 Grand Challenge's `id,timestamp,value,property,plug_id,household_id,house_id`",
	}, func(config.Scope) parser.Parser[record.PlugReading] { return new(plugParser) })
}

var columnNames = [...]string{"id", "timestamp (in seconds)", "value", "property", "plug_id", "household_id", "house_id"}

type plugParser struct{ written int64 }

func (*plugParser) Parse(line string, records []record.PlugReading) ([]record.PlugReading, error) {
	var fields [len(columnNames)]string
	if n := parser.Split(line, ',', fields[:]); n != len(fields) {
		return records, parser.FieldCountError(line, ',', n, "7")
	}
	var whole [len(fields)]int64
	for _, column := range [...]int{1, 3, 4, 5, 6} {
		n, ok := parser.Digits(parser.Trim(fields[column]))
		if !ok || n >= 1e12 {
			return records, parser.FieldError(columnNames[column], fields[column], "a whole number below 1e12")
		}
		whole[column] = n
	}
	if whole[3] > record.PlugLoad {
		return records, parser.FieldError("property", fields[3], "0 for work or 1 for a load")
	}
	value, ok := parser.Decimal(parser.Trim(fields[2]))
	if !ok {
		return records, parser.FieldError("value", fields[2], parser.WantDecimal)
	}
	plug := record.Plug{PlugID: whole[4], HouseholdID: whole[5], HouseID: whole[6]}
	return append(records, record.PlugReading{Timestamp: record.Time(whole[1] * second), Value: value, Property: whole[3], Plug: plug}), nil
}

// Append numbers the lines that it writes, from 1.
func (p *plugParser) Append(line []byte, r *record.PlugReading) []byte {
	p.written++
	line = strconv.AppendInt(line, p.written, 10)
	line = strconv.AppendInt(append(line, ','), int64(r.Timestamp)/second, 10)
	line = strconv.AppendFloat(append(line, ','), r.Value, 'f', -1, 64)
	for _, n := range [...]int64{r.Property, r.PlugID, r.HouseholdID, r.HouseID} {
		line = strconv.AppendInt(append(line, ','), n, 10)
	}
	return line
}

func (*plugParser) Check(r *record.PlugReading) error {
	return cmp.Or(parser.CheckTime(r.Timestamp, second), parser.Within("property", r.Property, record.PlugWork, record.PlugLoad))
}
