package bargainindex

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
)

func init() {
	parser.Register(config.Part{Name: "StockQuotesParser", Summary: "`stock,date,open,high,low,close,adjusted close,volume`; the price is the close"},
		func(config.Scope) parser.Parser[record.Tick] { return quotesParser{} })
}

type quotesParser struct{}

func (quotesParser) Parse(line string, records []record.Tick) ([]record.Tick, error) {
	var fields [8]string
	if n := parser.Split(strings.TrimSuffix(parser.Trim(line), ","), ',', fields[:]); n != len(fields) {
		return records, parser.FieldCountError(line, ',', n, "8")
	}
	stock := parser.Trim(fields[0])
	if stock == "" {
		return records, errors.New("the stock is empty")
	}
	var s scanner
	tick := record.Tick{Stock: stock, Date: s.date(fields[1]), Price: s.price("the close", fields[5]), Volume: s.volume(fields[7])}
	if s.fault != nil {
		return records, s.fault
	}
	return append(records, tick), nil
}

// Append writes the price in all five columns of prices.
func (quotesParser) Append(line []byte, t *record.Tick) []byte {
	line = time.UnixMilli(int64(t.Date)).UTC().AppendFormat(append(append(line, t.Stock...), ','), time.RFC3339Nano)
	start := len(line)
	line = strconv.AppendFloat(append(line, ','), t.Price, 'f', -1, 64)
	price := line[start:]
	for range 4 {
		line = append(line, price...)
	}
	return strconv.AppendInt(append(line, ','), t.Volume, 10)
}

// scanner reads the fields of one line, and keeps the first fault.
type scanner struct{ fault error }

func (s *scanner) fail(field, found, want string) {
	if s.fault == nil {
		s.fault = parser.FieldError(field, found, want)
	}
}

func (s *scanner) price(name, field string) float64 {
	price, ok := parser.Decimal(parser.Trim(field))
	if !ok || price <= 0 {
		s.fail(name, field, "a decimal number with a point, above 0 and below 1e15")
	}
	return price
}

func (s *scanner) volume(field string) int64 {
	volume, ok := parser.Decimal(parser.Trim(field))
	if !ok || volume < 0 {
		s.fail("the volume", field, "a decimal number from 0 and below 1e15")
	}
	return int64(volume)
}

func (s *scanner) date(field string) record.Time {
	ms, ok := readDate(parser.Trim(field))
	if !ok {
		s.fail("the date", field, "yyyy-mm-dd, alone or with hh:mm:ss and perhaps Z or ±hh:mm, in the years 1900 to 2999")
	}
	return record.Time(ms)
}

func readDate(text string) (ms int64, ok bool) {
	const dayLength = len("yyyy-mm-dd")
	if len(text) < dayLength || text[:4] < "1900" || text[0] > '2' {
		return 0, false
	}
	midnight, ok := parser.Date(text[:dayLength])
	if !ok || len(text) == dayLength {
		return midnight, ok
	}
	clock, zone, ok := parser.Clock(text[dayLength+1:])
	if gap := text[dayLength]; !ok || gap != ' ' && gap != 'T' || len(zone) == len("+hhmm") {
		return 0, false
	}
	ahead, ok := parser.Zone(zone)
	return midnight + clock - ahead, ok
}

func (quotesParser) Check(t *record.Tick) error {
	if t.Price <= 0 {
		return fmt.Errorf("price is %v, want a number above 0", t.Price)
	}
	return parser.Within("volume", t.Volume, 0, 1e15)
}
