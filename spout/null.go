package spout

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

func init() {
	RegisterLive(config.Part{Name: "NullSource", Aliases: []string{"NullSpout"}, Summary: "emits nothing, for as long as the run lasts"}, func(*Setup) Live {
		silence := Subscription{Receive: func(in *Inbox) error {
			<-in.Context.Done()
			return nil
		}}
		return Live{Endless: true, Open: func(topology.Env) ([]Subscription, error) { return []Subscription{silence}, nil }}
	})
}
