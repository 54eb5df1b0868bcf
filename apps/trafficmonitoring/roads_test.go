package trafficmonitoring

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/paulmach/orb"
)

var (
	names      = attributes{id: "osm_id", width: "width"}
	east1      = orb.LineString{{116, 39}, {116.5, 39}, {117, 39.5}}
	east2      = orb.LineString{{118, 39}, {119, 39}}
	threeLines = roads{{east1, 7, 12.5}, {east2, 7, 12.5}, {east2, 1<<53 + 1, usualWidth}}
)

func packed(order binary.ByteOrder, values ...any) (data []byte) {
	for _, value := range values {
		data, _ = binary.Append(data, order, value)
	}
	return data
}

// shapefile holds threeLines, a null shape and a deleted one.
func shapefile() (shp, dbf []byte) {
	var box [4]float64
	var records []byte
	for k, shape := range [][]byte{
		packed(little, int32(polyLine), box, []int32{2, 5, 0, 3}, east1, east2),
		packed(little, int32(0)),
		packed(little, int32(polyLineM), box, []int32{1, 3, 0}, east1),
		packed(little, int32(polyLineZ), box, []int32{1, 2, 0}, east2, []float64{0, 9, 0, 9}),
	} {
		records = append(records, packed(big, int32(k+1), int32(len(shape)/2), shape)...)
	}
	column := func(name string, size byte) []byte {
		return packed(little, []byte(name), make([]byte, 11-len(name)), byte('C'), int32(0), size, [15]byte{})
	}
	rows := fmt.Sprintf(strings.Repeat("%c%20s%-5s", 4), ' ', "7.000", "12.5", ' ', "", "", '*', "8", "", ' ', "way/9007199254740993", "wide")
	return packed(big, int32(shpCode), [5]int32{}, int32(shpHeader+len(records))/2, [72]byte{}, records),
		packed(little, []int32{3, 4}, []int16{97, 26}, [20]byte{}, column("osm_id", 20), column("width", 5), byte(dbfLastField), []byte(rows))
}

func write(t *testing.T, path string, content []byte) string {
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestShapefile(t *testing.T) {
	folder := t.TempDir()
	shp, dbf := shapefile()
	path := write(t, filepath.Join(folder, "ROADS.SHP"), shp)
	if _, err := loadRoads(path, names); err == nil || !strings.Contains(err.Error(), "ROADS.DBF") {
		t.Errorf("with no table: %v", err)
	}
	write(t, filepath.Join(folder, "ROADS.DBF"), dbf)
	if got, err := loadRoads(path, names); err != nil || !reflect.DeepEqual(got, threeLines) {
		t.Errorf("the roads are %v, %v, want %v", got, err, threeLines)
	}
	if _, err := loadRoads(path, attributes{id: "ID"}); err == nil || !strings.Contains(err.Error(), `one of ["osm_id" "width"]`) {
		t.Errorf("with another id: %v", err)
	}
}

func TestDamagedShapefilesAreRefusedOrUsable(t *testing.T) {
	read := func(files [2][]byte) (lines roads, err error) {
		table, err := parseTable(files[1])
		if err == nil {
			err = lines.addShapes(files[0], table, names)
		}
		return lines, err
	}
	shp, dbf := shapefile()
	for which, file := range [][]byte{shp, dbf} {
		for size := range file {
			files := [2][]byte{shp, dbf}
			files[which] = file[:size:size]
			if _, err := read(files); err == nil {
				t.Fatalf("file %d is read though cut to %d bytes", which, size)
			}
		}
	}
	r := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		files := [2][]byte{slices.Clone(shp), slices.Clone(dbf)}
		for range 1 + r.IntN(3) {
			file := files[r.IntN(2)]
			file[r.IntN(len(file))] = []byte{0, 1, 0x7f, 0xff, byte(r.Uint32())}[r.IntN(5)]
		}
		if lines, err := read(files); err == nil && len(lines) > 0 {
			if _, ok := newIndex(lines).nearest(lines[0].points[0], new([]candidate)); !ok && lines[0].points[0].Lon() <= 180 {
				t.Fatalf("the first point of %v is on no road", lines)
			}
		}
	}
}

func TestGeoJSON(t *testing.T) {
	load := func(text string) (roads, error) {
		return loadRoads(write(t, filepath.Join(t.TempDir(), "roads.json"), []byte(text)), names)
	}
	const good = `{"type": "FeatureCollection", "features": [
		{"id": 1, "properties": {"osm_id": 7, "width": "12.5"},
		 "geometry": {"type": "MultiLineString", "coordinates": [[[116, 39, 50], [116.5, 39], [117, 39.5]], [[118, 39], [119, 39]]]}},
		{"properties": null, "geometry": null},
		{"geometry": {"type": "Point", "coordinates": [1, 2]}},
		{"id": 9007199254740993, "properties": {"osm_id": null, "width": -1}, "geometry": {"type": "LineString", "coordinates": [[118, 39], [119, 39]]}}]}`
	if got, err := load("\ufeff" + good); err != nil || !reflect.DeepEqual(got, threeLines) {
		t.Errorf("the roads are %v, %v, want %v", got, err, threeLines)
	}
	for text, want := range map[string]string{
		strings.Replace(good, "116.5", "null", 1):      "two or more numbers",
		strings.Replace(good, "116.5, 39", "116.5", 1): "two or more numbers",
		good[:100]:                                       "broken in line 2",
		`{"type": "Feature"}`:                            "want a GeoJSON FeatureCollection",
		`{"type": "FeatureCollection"}`:                  "it has no line",
		strings.Replace(good, ": 7,", ": 7.5,", 1):       `feature 1: osm_id is "7.5"`,
		strings.Replace(good, "116.5", "440000", 1):      "want degrees",
		strings.Replace(good, "116.5", `"116,5"`, 1):     "feature 1: its geometry is not valid",
		strings.Replace(good, "116.5, 39", "39, 116", 1): "longitude and then latitude",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
