package main

import (
	"encoding/json"
	"errors"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
)

// Event is something that a user did with an advertisement.
type Event struct {
	UserID    string      `json:"user_id"`
	PageID    string      `json:"page_id"`
	AdID      string      `json:"ad_id"`
	AdType    string      `json:"ad_type"`
	EventType string      `json:"event_type"`
	EventTime record.Time `json:"event_time,string"`
	IPAddress string      `json:"ip_address"`
}

var eventRate = config.Int("generator.event_rate", 100_000, config.Between(1, 1e9), "a task's events in each second of event time")

func init() {
	parser.Register(config.Part{Name: "YahooEventParser", Summary: "the benchmark's events, one JSON object a line"},
		func(config.Scope) parser.Parser[Event] { return &eventParser{} })
	generator.Register(config.Part{
		Name:     "YahooEventGenerator",
		Summary:  "views, clicks and purchases in equal shares, spread evenly over the advertisements",
		Settings: []config.Declared{eventRate},
	}, newEvents)
}

type eventParser struct{ json parser.JSON }

func (p *eventParser) Parse(line string, events []Event) ([]Event, error) {
	var e Event
	var time string
	for name := range p.json.Open(line) {
		switch value := p.json.Text(p.json.Value()); name {
		case "user_id":
			e.UserID = value
		case "page_id":
			e.PageID = value
		case "ad_id":
			e.AdID = value
		case "ad_type":
			e.AdType = value
		case "event_type":
			e.EventType = value
		case "event_time":
			time = value
		case "ip_address":
			e.IPAddress = value
		}
	}
	ms, ok := parser.Digits(time)
	switch err := p.json.Err(); {
	case err != nil:
		return events, err
	case e.AdID == "" || e.EventType == "":
		return events, errors.New("the event lacks ad_id or event_type")
	case !ok || ms >= 1e15:
		return events, parser.FieldError("event_time", time, "milliseconds since 1970")
	}
	e.EventTime = record.Time(ms)
	return append(events, e), nil
}

func (*eventParser) Append(line []byte, e *Event) []byte {
	text, _ := json.Marshal(e) // it is plain data
	return append(line, text...)
}

var (
	adTypes    = []string{"banner", "modal", "sponsored-search", "mail", "mobile"}
	eventTypes = []string{"view", "click", "purchase"}
)

func newEvents(cfg config.Scope) generator.Generator[Event] {
	ads, rate := config.Once(cfg, loadCampaigns).ads, int64(eventRate.Get(cfg))
	return generator.Generator[Event]{Start: func(task generator.Task) func(*Event) bool {
		users, pages, made := newIDs(task.Rand, 100), newIDs(task.Rand, 100), int64(0)
		pick := func(from []string) string { return from[task.Rand.IntN(len(from))] }
		return func(e *Event) bool {
			*e = Event{
				UserID: pick(users), PageID: pick(pages), AdID: pick(ads), AdType: pick(adTypes), EventType: pick(eventTypes),
				EventTime: record.Time(made * 1000 / rate), IPAddress: "192.0.2.1",
			}
			made++
			return true
		}
	}}
}
