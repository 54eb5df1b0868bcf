package geo

import (
	"bytes"
	"fmt"
	"net"
	"sync"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
	"github.com/oschwald/maxminddb-golang/v2"
)

// SyntheticKnows reports whether the synthetic database has the IPv4 addresses that start with this number.
func SyntheticKnows(first byte) bool {
	return first >= 1 && first <= 223 && first != 10 && first != 127
}

// synthetic returns a database in MaxMind's format that puts a.b.c.d in
// country a mod 40, and there in city b / 16.
var synthetic = sync.OnceValue(func() database {
	reader, err := buildSynthetic()
	if err != nil {
		panic(fmt.Errorf("building the synthetic database: %w", err))
	}
	return database{reader}
})

func buildSynthetic() (*maxminddb.Reader, error) {
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "Synthetic-City", IPVersion: 4, IncludeReservedNetworks: true})
	if err != nil {
		return nil, err
	}
	for a := range byte(255) {
		for city := byte(0); city < 16 && SyntheticKnows(a); city++ {
			network := &net.IPNet{IP: net.IP{a, 16 * city, 0, 0}, Mask: net.CIDRMask(12, 32)}
			if err := tree.Insert(network, mmdbtype.Map{
				"country": named("Synthetic Country %02d", a%40),
				"city":    named("Synthetic City %02d-%02d", a%40, city),
			}); err != nil {
				return nil, err
			}
		}
	}
	var file bytes.Buffer
	if _, err := tree.WriteTo(&file); err != nil {
		return nil, err
	}
	return maxminddb.OpenBytes(file.Bytes())
}

func named(format string, args ...any) mmdbtype.Map {
	return mmdbtype.Map{"names": mmdbtype.Map{"en": mmdbtype.String(fmt.Sprintf(format, args...))}}
}
