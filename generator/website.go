package generator

import (
	"fmt"
	"math/rand/v2"
	"net/netip"

	"github.com/millrace-bench/millrace/bolt/geo"
	"github.com/millrace-bench/millrace/config"
)

var (
	webClients = config.Int("generator.clients", 50000, config.Between(1, MaxKeys), "clients, each with a fixed address, picked by a Zipf law")
	webPages   = config.Int("generator.pages", 5000, config.Between(1, MaxKeys), "paths, picked by a Zipf law")
)

// website is the clients and pages of a made-up site, the busiest first.
type website struct {
	addresses, paths []string
	client, page     Weighted
}

func newWebsite(cfg config.Scope, clients, pages int) website {
	r, skew := Fixed(cfg), Skew.Get(cfg)
	site := website{addresses: make([]string, clients), paths: Words(r, pages, 4, 12), client: Zipf(clients, skew), page: Zipf(pages, skew)}
	for i := range site.addresses {
		site.addresses[i] = clientAddress(r, i)
	}
	folders := Words(r, 20, 4, 8)
	for i, name := range site.paths {
		site.paths[i] = "/" + folders[r.IntN(len(folders))] + "/" + name + ".html"
	}
	return site
}

// clientAddress returns a host name (3%), an IPv6 address (2%), or an IPv4 address that the synthetic database knows.
func clientAddress(r *rand.Rand, client int) string {
	switch percent := r.IntN(100); {
	case percent < 3:
		return fmt.Sprintf("host%d.example.net", client+1)
	case percent < 5:
		return fmt.Sprintf("2001:db8:%x:%x::%x", r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<16))
	}
	for {
		if n := r.Uint32(); geo.SyntheticKnows(byte(n)) {
			return netip.AddrFrom4([4]byte{byte(n), byte(n >> 8), byte(n >> 16), byte(n >> 24)}).String()
		}
	}
}
