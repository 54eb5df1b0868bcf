package geo

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
)

var nowhere = Location{Country: "no location"}

func wantLocation(t *testing.T, db database, address string, want Location) {
	t.Helper()
	got := entry{Country: "left over", City: "left over"}
	found, err := db.locate(address, &got)
	if !found {
		got = entry(nowhere)
	}
	if err != nil || Location(got) != want {
		t.Errorf("%q is in %+v, %v; want %+v", address, got, err, want)
	}
}

func TestSyntheticDatabaseFollowsItsRule(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for i := range 2048 {
		a, b, want := i%256, r.IntN(256), nowhere
		if a >= 1 && a <= 223 && a != 10 && a != 127 {
			want = Location{fmt.Sprintf("Synthetic Country %02d", a%40), fmt.Sprintf("Synthetic City %02d-%02d", a%40, b/16)}
		}
		wantLocation(t, synthetic(), fmt.Sprintf("%d.%d.%d.%d", a, b, r.IntN(256), r.IntN(256)), want)
	}
	wantLocation(t, synthetic(), "2001:db8::1", nowhere)
}

// databaseFile returns a database of both IP versions, with records of several shapes.
func databaseFile(t *testing.T) []byte {
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "Test", Description: map[string]string{"en": "test"}, IncludeReservedNetworks: true})
	if err != nil {
		t.Fatal(err)
	}
	italy := mmdbtype.Map{"geoname_id": mmdbtype.Uint32(1), "names": mmdbtype.Map{"de": mmdbtype.String("Italien"), "en": mmdbtype.String("Italy")}}
	for cidr, record := range map[string]mmdbtype.DataType{
		"1.0.0.0/8":     mmdbtype.Map{"city": named("Pisa"), "continent": named("Europe"), "country": italy, "registered_country": named("Peru")},
		"2.0.0.0/8":     mmdbtype.Map{"city": mmdbtype.Map{"names": mmdbtype.Map{"de": mmdbtype.String("Rom")}}, "country": italy},
		"3.0.0.0/8":     mmdbtype.Map{"country": mmdbtype.String("IT")},
		"4.0.0.0/8":     mmdbtype.String("no map"),
		"2001:db8::/32": mmdbtype.Map{"city": named("Lima")},
	} {
		_, network, _ := net.ParseCIDR(cidr)
		if err := tree.Insert(network, record); err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	if _, err := tree.WriteTo(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func openBytes(t *testing.T, file []byte) (database, error) {
	path := filepath.Join(t.TempDir(), "test.mmdb")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return open(path)
}

func TestOnlyLiteralAddressesAreLocated(t *testing.T) {
	db, err := openBytes(t, databaseFile(t))
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]Location{
		"1.2.3.4": {"Italy", "Pisa"}, "::ffff:1.2.3.4": {"Italy", "Pisa"}, "2.0.0.1": {"Italy", ""},
		"3.0.0.1": {}, "4.0.0.1": {}, "2001:db8::a": {"", "Lima"},
		"5.0.0.1": nowhere, "01.2.3.4": nowhere, "1.2.3": nowhere, "1.2.3.4:80": nowhere, "": nowhere, "localhost": nowhere,
		"2001:db8::1%eth0": nowhere, "::ffff:1.2.3.4%1": nowhere, "[2001:db8::1]": nowhere,
	} {
		wantLocation(t, db, address, want)
	}
}

func TestDamagedDatabaseIsRefusedWhenOpened(t *testing.T) {
	file := databaseFile(t)
	damaged := bytes.Clone(file)
	damaged[bytes.Index(file, []byte("Italien"))-1] = 0xff // the text's kind and length
	for name, content := range map[string][]byte{"empty": nil, "text": []byte("network,city\n"), "cut short": file[:len(file)/2], "damaged": damaged} {
		if _, err := openBytes(t, content); err == nil {
			t.Errorf("a file that is %s was opened", name)
		}
	}
}
