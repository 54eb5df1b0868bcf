package trafficmonitoring

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geojson"

	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/spout"
)

// feature keeps its attributes as they are written. A geojson.Feature would
// turn an id into a float64, which is not exact above 2^53.
type feature struct {
	ID         jsontext.Value            `json:"id"`
	Properties map[string]jsontext.Value `json:"properties"`
	Geometry   struct {
		Type        string         `json:"type"`
		Coordinates jsontext.Value `json:"coordinates"`
	} `json:"geometry"`
}

func (r *roads) readGeoJSON(path string, names attributes) error {
	text, err := spout.ReadText(path)
	if err != nil {
		return err
	}
	var file struct {
		Type     string    `json:"type"`
		Features []feature `json:"features"`
	}
	const want = "want a GeoJSON FeatureCollection, or a file named .shp"
	if err := json.Unmarshal(text, &file, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		return fmt.Errorf("%w, %s", parser.DocumentError(text, err), want)
	}
	if file.Type != "FeatureCollection" {
		return fmt.Errorf("its type is %q, %s", file.Type, want)
	}
	for i, f := range file.Features {
		parts, err := f.lines()
		if parts != nil {
			values := attributes{id: cmp.Or(textOf(f.Properties[names.id]), textOf(f.ID)), width: textOf(f.Properties[names.width])}
			err = r.add(parts, names, values)
		}
		if err != nil {
			return fmt.Errorf("feature %d: %w", i+1, err)
		}
	}
	return nil
}

// incomplete finds a null, or a point of one number. Either would pass for a coordinate of 0.
var incomplete = regexp.MustCompile(`null|\[\s*[-0-9][^,\]]*\]`)

// lines returns nil for another kind of shape.
func (f *feature) lines() (orb.MultiLineString, error) {
	if f.Geometry.Type != geojson.TypeLineString && f.Geometry.Type != geojson.TypeMultiLineString {
		return nil, nil
	}
	geometry, err := geojson.UnmarshalGeometry(fmt.Appendf(nil, `{"type":%q,"coordinates":%s}`, f.Geometry.Type, f.Geometry.Coordinates))
	if err != nil || incomplete.Match(f.Geometry.Coordinates) {
		return nil, errors.New("its geometry is not valid, want each point to be two or more numbers")
	}
	if line, ok := geometry.Coordinates.(orb.LineString); ok {
		return orb.MultiLineString{line}, nil
	}
	lines, _ := geometry.Coordinates.(orb.MultiLineString)
	return lines, nil
}

// textOf returns a string's text, and any other value as it is written. A null counts as missing.
func textOf(value jsontext.Value) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return parser.Trim(text)
}
