package geo

import (
	"errors"
	"net/netip"
	"strings"

	"github.com/oschwald/maxminddb-golang/v2"
	"github.com/oschwald/maxminddb-golang/v2/mmdbdata"
)

// database locates addresses. Any number of tasks may use it at once.
type database struct{ reader *maxminddb.Reader }

// open checks the whole file, so that damage shows before the run and not in it.
func open(path string) (database, error) {
	reader, err := maxminddb.Open(path)
	if err != nil {
		return database{}, err
	}
	if err := reader.Verify(); err != nil {
		return database{}, errors.Join(err, reader.Close())
	}
	return database{reader}, nil
}

// locate fills in the entry for a literal address, if there is one. Every call
// walks the tree and decodes the record: a cache would skip the work to be measured.
func (db database) locate(text string, into *entry) (found bool, err error) {
	address, ok := literalAddress(text)
	if !ok || address.Is6() && db.reader.Metadata.IPVersion == 4 {
		return false, nil
	}
	result := db.reader.Lookup(address)
	return result.Found(), result.Decode(into)
}

// literalAddress reads an IPv4 address, or an IPv6 address without a zone. One
// that is mapped from IPv4 becomes that.
func literalAddress(text string) (netip.Addr, bool) {
	// Most host names are told apart here, which spares ParseAddr making an error for each.
	if text == "" || text[len(text)-1]-'0' > 9 && strings.IndexByte(text, ':') < 0 {
		return netip.Addr{}, false
	}
	address, err := netip.ParseAddr(text)
	return address.Unmap(), err == nil && address.Zone() == ""
}

// entry is a Location that reads itself from a record, without reflection.
type entry Location

func (e *entry) UnmarshalMaxMindDBCursor(record mmdbdata.Cursor) (mmdbdata.Cursor, error) {
	*e = entry{}
	members, err := record.Map()
	if err != nil {
		return record.Skip()
	}
	var next mmdbdata.Cursor
	for err == nil {
		key, value, more := members.Next(next)
		if !more {
			return members.End()
		}
		switch string(key) {
		case "country":
			e.Country = englishName(value)
		case "city":
			e.City = englishName(value)
		}
		next, err = value.Skip()
	}
	return next, err
}

// englishName returns names.en of a place. The file has been verified, so a
// step can fail only on a value of another kind, and then there is no such name.
func englishName(place mmdbdata.Cursor) string {
	if names, ok := member(place, "names"); ok {
		if english, ok := member(names, "en"); ok {
			name, _, _ := english.ReadString()
			return name
		}
	}
	return ""
}

func member(of mmdbdata.Cursor, name string) (value mmdbdata.Cursor, ok bool) {
	members, err := of.MapReader()
	next := members.First()
	for left := members.Len(); left > 0 && err == nil; left-- {
		var key []byte
		if key, value, err = next.ReadMapKey(); err == nil && string(key) == name {
			return value, true
		}
		next, err = value.Skip()
	}
	return value, false
}
