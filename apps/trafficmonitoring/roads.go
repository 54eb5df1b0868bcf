package trafficmonitoring

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paulmach/orb"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
)

// roads are the lines of a map, in the order of its file. There is at least one.
type roads []line

// line is two or more points of a road. A road may have several.
type line struct {
	points orb.LineString
	id     int64
	width  float64 // m
}

const usualWidth = 5

// roadsOf returns the roads in use, which the generator and the matcher share.
func roadsOf(cfg config.Scope) roads {
	return config.Once(cfg, func(cfg config.Scope) roads {
		if path := roadsPath.Get(cfg); path != "" {
			if strings.HasSuffix(strings.ToLower(path), ".shp") {
				cfg.Reads("the attributes of "+roadsPath.Key(cfg), tableOf(path))
			}
			lines, err := loadRoads(path, attributes{id: idKey.Get(cfg), width: widthKey.Get(cfg)})
			if err == nil {
				return lines
			}
			roadsPath.Fail(cfg, "which does not load: %w", err)
		}
		return grid(gridSize.Get(cfg))
	})
}

// grid returns the roads between n by n crossings over Beijing, 0.005° apart.
func grid(n int) (lines roads) {
	crossing := func(i, j int) orb.Point { return orb.Point{float64(116250+5*i) / 1000, float64(39800+5*j) / 1000} }
	for j := range n {
		for i := range n {
			id := int64(2*(j*n+i) + 1)
			if i+1 < n {
				lines = append(lines, line{points: orb.LineString{crossing(i, j), crossing(i+1, j)}, id: id, width: usualWidth})
			}
			if j+1 < n {
				lines = append(lines, line{points: orb.LineString{crossing(i, j), crossing(i, j+1)}, id: id + 1, width: usualWidth})
			}
		}
	}
	return lines
}

// attributes are a feature's id and width as text, or the names under which a file has them.
type attributes struct{ id, width string }

func loadRoads(path string, names attributes) (lines roads, err error) {
	if strings.EqualFold(filepath.Ext(path), ".shp") {
		err = lines.readShapefile(path, names)
	} else {
		err = lines.readGeoJSON(path, names)
	}
	if err == nil && len(lines) == 0 {
		err = errors.New("it has no line of two or more points, want roads as PolyLine, LineString or MultiLineString")
	}
	return lines, err
}

var earth = orb.Bound{Min: orb.Point{-360, -90}, Max: orb.Point{360, 90}}

// add adds a feature's lines.
func (r *roads) add(parts orb.MultiLineString, names, values attributes) error {
	id, ok := parseID(values.id)
	if !ok {
		return parser.FieldError(names.id, values.id, "a 64-bit integer; tm.road.feature.id_key names the attribute")
	}
	width, ok := parser.Decimal(values.width)
	if !ok || width <= 0 {
		width = usualWidth
	}
	for _, points := range parts {
		for _, p := range points {
			if !earth.Contains(p) || math.IsNaN(p.Lon()+p.Lat()) {
				return fmt.Errorf("it has the point %.9g, want degrees of longitude and then latitude", p)
			}
		}
		if len(points) >= 2 {
			*r = append(*r, line{points: points, id: id, width: width})
		}
	}
	return nil
}

// parseID also takes 12.0 and 1.2e1, which is how a column of real numbers may hold 12.
func parseID(text string) (int64, bool) {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "way/"), ".")
	if id, err := strconv.ParseInt(whole, 10, 64); err == nil && strings.Trim(fraction, "0") == "" {
		return id, true
	}
	x, ok := parser.Decimal(text)
	return int64(x), ok && x == math.Trunc(x)
}
