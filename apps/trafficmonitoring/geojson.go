package trafficmonitoring

import (
	"cmp"
	"errors"
	"fmt"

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
	Geometry   jsontext.Value            `json:"geometry"`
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

// lines returns nil for another kind of shape.
func (f *feature) lines() (orb.MultiLineString, error) {
	if f.Geometry.Kind() != '{' {
		return nil, nil
	}
	geometry, err := geojson.UnmarshalGeometry(f.Geometry)
	if err != nil {
		return nil, errors.New("its geometry is not valid, want a type such as LineString, and coordinates that are numbers")
	}
	switch shape := geometry.Geometry().(type) {
	case orb.LineString:
		return orb.MultiLineString{shape}, nil
	case orb.MultiLineString:
		return shape, nil
	}
	return nil, nil
}

// textOf returns a string's text, and any other value as it is written. A null counts as missing.
func textOf(value jsontext.Value) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return parser.Trim(text)
}
