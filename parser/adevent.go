package parser

import (
	"cmp"
	"strconv"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

func init() {
	Register(config.Part{Name: "AdEventParser", Summary: "the training format of KDD Cup 2012, track 2: clicks, impressions and ten more columns, parted by tabs"},
		func(config.Scope) Parser[record.AdSession] { return adParser{} })
}

type adParser struct{}

var adColumns = [...]string{
	"clicks", "impressions", "displayUrl", "adId", "advertiserId", "depth",
	"position", "queryId", "keywordId", "titleId", "descriptionId", "userId",
}

const (
	adURLColumn = 2 // those before it count events
	maxAdEvents = 1_000_000
)

// adNumbers returns where a session keeps the number of each column.
func adNumbers(s *record.AdSession) [len(adColumns)]*int64 {
	return [...]*int64{
		&s.Clicks, &s.Impressions, nil, &s.AdID, &s.AdvertiserID, &s.Depth,
		&s.Position, &s.QueryID, &s.KeywordID, &s.TitleID, &s.DescriptionID, &s.UserID,
	}
}

func (adParser) Parse(line string, records []record.AdSession) ([]record.AdSession, error) {
	var fields [len(adColumns)]string
	if n := Split(line, '\t', fields[:]); n != len(fields) {
		return records, FieldCountError(line, '\t', n, "12")
	}
	var session record.AdSession
	for i, number := range adNumbers(&session) {
		var ok bool
		if i == adURLColumn {
			session.DisplayURL = fields[i]
		} else if *number, ok = Digits(fields[i]); i < adURLColumn && (!ok || *number > maxAdEvents) {
			return records, FieldError(adColumns[i], fields[i], "a number from 0 to 1000000, in digits alone")
		} else if !ok {
			return records, FieldError(adColumns[i], fields[i], "a number below 2^63, in digits alone")
		}
	}
	return append(records, session), nil
}

// IsHeader takes a line for a header if its first column is no number.
func (adParser) IsHeader(line string) bool {
	first, _ := Field(line, '\t', 0)
	_, isNumber := Decimal(Trim(first))
	return !isNumber
}

func (adParser) Append(line []byte, s *record.AdSession) []byte {
	for i, number := range adNumbers(s) {
		if i == adURLColumn {
			line = append(line, s.DisplayURL...)
		} else {
			line = strconv.AppendInt(line, *number, 10)
		}
		line = append(line, '\t')
	}
	return line[:len(line)-1]
}

func (adParser) Check(s *record.AdSession) error {
	return cmp.Or(Within("clicks", s.Clicks, 0, maxAdEvents), Within("impressions", s.Impressions, 0, maxAdEvents))
}
