package adsanalytics

import (
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

const (
	clickStream      = "clickStream"
	impressionStream = "impressionStream"
)

// eventStreams adds one spout for both kinds of event or, as DSPBench has it, one for each.
func eventStreams(t *topology.Topology) (clicks, impressions *topology.Stream[Event]) {
	switch forClicks, forImpressions := clickClass.Get(t.Config) != "", impressionsClass.Get(t.Config) != ""; {
	case !forClicks && !forImpressions:
		return oneSpout(t)
	case !forClicks:
		clickClass.Fail(t.Config, "want it beside %s", impressionsClass.Key(t.Config))
	case !forImpressions:
		impressionsClass.Fail(t.Config, "want it beside %s", clickClass.Key(t.Config))
	}
	return twoSpouts(t)
}

func oneSpout(t *topology.Topology) (clicks, impressions *topology.Stream[Event]) {
	clicks = topology.Named[Event](clickStream)
	emitBoth := func(s *record.AdSession, out *topology.Out[Event]) {
		emitImpressions(s, out)
		for range s.Clicks {
			clicks.Emit(out.Context, eventOf(s, true))
		}
	}
	impressions = topology.Bolt(attached("events"), topology.Shuffle(sessions(t, "spout", ""), emitBoth).Emits(clicks))
	return clicks, impressions.As(impressionStream)
}

func twoSpouts(t *topology.Topology) (clicks, impressions *topology.Stream[Event]) {
	clicks = topology.Bolt(attached("clicks"), topology.Shuffle(sessions(t, "clickSpout", "click"), emitClicks))
	impressions = topology.Bolt(attached("impressions"), topology.Shuffle(sessions(t, "impressionsSpout", "impressions"), emitImpressions))
	return clicks.As(clickStream), impressions.As(impressionStream)
}

func sessions(t *topology.Topology, name, key string) *topology.Stream[record.AdSession] {
	return spout.From[record.AdSession](t, spout.Spec{Name: name, Key: key, Parser: "AdEventParser", Generator: "AdEventGenerator"})
}

// attached names the part of a spout that turns its records into events.
func attached(name string) topology.Component { return topology.Component{Name: name, Attached: true} }

func emitClicks(s *record.AdSession, out *topology.Out[Event]) {
	for range s.Clicks {
		out.Emit(eventOf(s, true))
	}
}

func emitImpressions(s *record.AdSession, out *topology.Out[Event]) {
	for range s.Impressions {
		out.Emit(eventOf(s, false))
	}
}

func eventOf(s *record.AdSession, isClick bool) Event {
	return Event{Pair: Pair{QueryID: s.QueryID, AdID: s.AdID}, Detail: Detail{IsClick: isClick, AdPlacement: s.AdPlacement}}
}
