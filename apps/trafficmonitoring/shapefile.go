package trafficmonitoring

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/paulmach/orb"
)

// The layouts are those of the ESRI Shapefile Technical Description (1998), and
// of dBASE for the attributes. No count in a file is trusted beyond the file's size.
const (
	shpCode       = 9994
	shpHeader     = 100
	recordHeader  = 8  // number, length
	polyLineStart = 44 // type, box, number of parts, number of points
	pointSize     = 16

	polyLine, polyLineZ, polyLineM = 3, 13, 23

	dbfHeader    = 32
	dbfColumn    = 32
	dbfLastField = 0x0D
	dbfDeleted   = '*'
)

var (
	big, little = binary.BigEndian, binary.LittleEndian
	errDamaged  = errors.New("it is cut short or damaged")
)

// tableOf returns the path of the attributes that lie beside a shapefile.
func tableOf(path string) string {
	if strings.HasSuffix(path, "SHP") {
		return path[:len(path)-len("SHP")] + "DBF"
	}
	return path[:len(path)-len("shp")] + "dbf"
}

func (r *roads) readShapefile(path string, names attributes) error {
	shapes, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	tablePath := tableOf(path)
	rows, err := os.ReadFile(tablePath)
	if err != nil {
		return fmt.Errorf("its attributes are missing: %w", err)
	}
	t, err := parseTable(rows)
	if err != nil {
		return fmt.Errorf("%s: %w", tablePath, err)
	}
	return r.addShapes(shapes, t, names)
}

func (r *roads) addShapes(file []byte, t *table, names attributes) error {
	if len(file) < shpHeader || big.Uint32(file) != shpCode {
		return errors.New("it is named .shp, but is no shapefile")
	}
	size := 2 * int(big.Uint32(file[24:]))
	if size < shpHeader || size > len(file) {
		return errDamaged
	}
	for k, rest := 0, file[shpHeader:size]; len(rest) > 0; k++ {
		if len(rest) < recordHeader || recordHeader+2*int(big.Uint32(rest[4:])) > len(rest) {
			return fmt.Errorf("shape %d: %w", k+1, errDamaged)
		}
		end := recordHeader + 2*int(big.Uint32(rest[4:]))
		if err := r.addShape(rest[recordHeader:end], t, k, names); err != nil {
			return fmt.Errorf("shape %d: %w", k+1, err)
		}
		rest = rest[end:]
	}
	return nil
}

func (r *roads) addShape(shape []byte, t *table, k int, names attributes) error {
	if k >= len(t.rows) {
		return fmt.Errorf("the .dbf has %d rows, want one for each shape", len(t.rows))
	}
	row := t.rows[k]
	if row[0] == dbfDeleted {
		return nil
	}
	parts, err := parseShape(shape)
	if parts == nil {
		return err
	}
	if _, ok := t.columns[names.id]; !ok {
		return fmt.Errorf("the .dbf has no column %q, want tm.road.feature.id_key to be one of %q", names.id, slices.Sorted(maps.Keys(t.columns)))
	}
	return r.add(parts, names, attributes{id: t.value(row, names.id), width: t.value(row, names.width)})
}

// parseShape returns nil for another kind of shape than lines.
func parseShape(shape []byte) (orb.MultiLineString, error) {
	if len(shape) < 4 {
		return nil, errDamaged
	}
	if kind := little.Uint32(shape); kind != polyLine && kind != polyLineZ && kind != polyLineM {
		return nil, nil
	}
	if len(shape) < polyLineStart {
		return nil, errDamaged
	}
	parts, count, starts := int(little.Uint32(shape[36:])), int(little.Uint32(shape[40:])), shape[polyLineStart:]
	if 4*parts+pointSize*count > len(starts) {
		return nil, errDamaged
	}
	points := make(orb.LineString, count)
	for i := range points {
		xy := starts[4*parts+pointSize*i:]
		points[i] = orb.Point{math.Float64frombits(little.Uint64(xy)), math.Float64frombits(little.Uint64(xy[8:]))}
	}
	lines := make(orb.MultiLineString, parts)
	for i := parts - 1; i >= 0; i-- {
		start := int(little.Uint32(starts[4*i:]))
		if start > len(points) {
			return nil, errDamaged
		}
		points, lines[i] = points[:start], points[start:]
	}
	return lines, nil
}

// table is a .dbf file.
type table struct {
	columns map[string]column
	rows    [][]byte
}

type column struct{ start, end int }

func parseTable(file []byte) (*table, error) {
	if len(file) < dbfHeader {
		return nil, errDamaged
	}
	count, first, rowSize := int(little.Uint32(file[4:])), int(little.Uint16(file[8:])), int(little.Uint16(file[10:]))
	if first < dbfHeader || rowSize < 1 || first+count*rowSize > len(file) {
		return nil, errDamaged
	}
	t, start := &table{columns: map[string]column{}, rows: slices.Collect(slices.Chunk(file[first:first+count*rowSize], rowSize))}, 1
	for rest := file[dbfHeader:first]; len(rest) >= dbfColumn && rest[0] != dbfLastField; rest = rest[dbfColumn:] {
		name, _, _ := bytes.Cut(rest[:11], []byte{0})
		c := column{start: start, end: start + int(rest[16])}
		if c.end > rowSize {
			return nil, errDamaged
		}
		t.columns[string(name)], start = c, c.end
	}
	return t, nil
}

// value is empty if there is no such column.
func (t *table) value(row []byte, name string) string {
	c := t.columns[name]
	return string(bytes.Trim(row[c.start:c.end], " \t\x00"))
}
