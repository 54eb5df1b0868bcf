// Package geo holds two bolts: one finds the country and city of an IP address
// in a MaxMind database, and the next keeps a running total for each.
//
//	places := topology.Bolt(finder, topology.Shuffle(requests, geo.Find(t, addressOf)))
//	totals := topology.Bolt(counter, topology.Fields(places, geo.ByCountry, geo.Count))
package geo

import (
	"fmt"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

var (
	instance     = config.Choice("storm.geoip.instance", []string{"geoip2"}, "the kind of database").Unprefixed().Or("geoip.instance").Unprefixed()
	databasePath = config.Path("storm.geoip2.db", "a MaxMind `.mmdb` file; without it, a synthetic database is used").Unprefixed().Or("geoip2.db").Unprefixed()

	// Settings are those of an application that calls [Find].
	Settings = []config.Declared{instance, databasePath}

	unlocated = &topology.Tally{Name: "records with no location"}
)

// Location is where an address is. A name that the database lacks is empty.
type Location struct {
	Country string `json:"country"`
	City    string `json:"city"`
}

// Totals are the records so far from a country and from one of its cities, the latest included.
type Totals struct {
	Country      string `json:"country"`
	CountryTotal int64  `json:"countryTotal"`
	City         string `json:"city"`
	CityTotal    int64  `json:"cityTotal"`
}

// ByCountry is the key that [Count] needs.
var ByCountry = topology.By("country", func(l *Location) string { return l.Country })

// Find opens the database that the settings name, and returns a handler that
// emits the location of each tuple's address. It counts those that have none.
func Find[T any](t *topology.Topology, addressOf func(*T) string) func(*T, *topology.Out[Location]) {
	db := databaseOf(t)
	return func(tuple *T, out *topology.Out[Location]) {
		found := topology.Scratch[entry](out.Context)
		switch ok, err := db.locate(addressOf(tuple), found); {
		case err != nil:
			panic(fmt.Errorf("looking up %s: %w", addressOf(tuple), err))
		case ok:
			out.Emit(Location(*found))
		default:
			out.Count(unlocated)
		}
	}
}

func databaseOf(t *topology.Topology) database {
	path := databasePath.Get(t.Config)
	if path == "" {
		t.Note("the countries and cities are made up; for real ones, name a MaxMind database in storm.geoip2.db")
		return synthetic()
	}
	db, err := open(path)
	if err != nil {
		databasePath.Fail(t.Config, "which does not load: %w", err)
	}
	return db
}

// Country is the state of [Count].
type Country struct {
	total  int64
	cities map[string]*int64
}

// Count adds a location to the totals of its country and city, and emits both.
func Count(l *Location, country *Country, out *topology.Out[Totals]) {
	city := country.cities[l.City]
	if city == nil {
		if country.cities == nil {
			country.cities = map[string]*int64{}
		}
		city = new(int64)
		country.cities[strings.Clone(l.City)] = city
	}
	country.total++
	*city++
	out.Emit(Totals{Country: l.Country, CountryTotal: country.total, City: l.City, CityTotal: *city})
}
