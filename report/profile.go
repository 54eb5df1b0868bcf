package report

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/millrace-bench/millrace/bench/profile"
)

// Profile renders an application's measured character.
func Profile(p *profile.Profile) string {
	var busy int64
	for _, c := range p.Components {
		busy += c.BusyNs
	}
	rows := [][]string{{"component", "in", "out", "selectivity", "bytes a tuple", "keys", "state", "ns a tuple", "of the time"}}
	for _, c := range p.Components {
		handled := c.In
		if handled == 0 {
			handled = c.Out
		}
		rows = append(rows, []string{
			c.Name,
			measured(c.In > 0, humanize.Comma(c.In)),
			humanize.Comma(c.Out),
			measured(c.In > 0, figure(float64(c.Out)/float64(max(c.In, 1)))),
			measured(c.Out > 0, figure(c.TupleBytes)),
			measured(c.Keys > 0, humanize.Comma(int64(c.Keys))),
			measured(c.StateBytes > 0, humanize.IBytes(uint64(c.StateBytes))),
			measured(handled > 0, figure(float64(c.BusyNs)/float64(max(handled, 1)))),
			fmt.Sprintf("%.0f%%", 100*float64(c.BusyNs)/float64(max(busy, 1))),
		})
	}
	return fmt.Sprintf("profile (%s)\n%s", counted(p.Records, "record"), table(rows))
}

func measured(known bool, text string) string {
	if !known {
		return "-"
	}
	return text
}
