package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

func (r *rows) timeOf(row *row) (t int64, err error) {
	if !row.has(r.time) {
		return 0, errors.New("it has no time")
	}
	if row.typed != nil && row.typed[r.time].err != nil {
		return 0, fmt.Errorf("column %q: it %w", r.columns[r.time].header, row.typed[r.time].err)
	}
	if row.typed != nil && r.date < 0 && row.typed[r.time].is == instant {
		return int64(row.typed[r.time].Bits), nil
	}
	if r.zone >= 0 {
		if r.times.Zone, err = r.zoneOf(row.text(r.zone)); err != nil {
			return 0, r.inCell(row, r.zone, errors.New("is not a zone such as Europe/Paris or +05:30"))
		}
	}
	text := row.text(r.time)
	if row.typed != nil && r.date < 0 && row.typed[r.time].is == wallClock {
		t, err = r.times.Local(time.UnixMicro(int64(row.typed[r.time].Bits)).UTC())
	} else {
		if r.date >= 0 {
			text = row.text(r.date) + " " + text
		}
		t, err = r.times.Parse(text)
	}
	if err != nil {
		return 0, fmt.Errorf("column %q: %q %w", r.columns[r.time].header, gts.Excerpt(text), err)
	}
	return t, nil
}

func (r *rows) zoneOf(name string) (zone *time.Location, err error) {
	if name == "" {
		return r.options.Times.Zone, nil
	} else if zone = r.zones[name]; zone == nil {
		if r.zones == nil || len(r.zones) > 1000 {
			r.zones = map[string]*time.Location{}
		}
		zone, err = sheet.ParseZone(name)
		r.zones[strings.Clone(name)] = zone
	}
	return zone, err
}

func setPosition(place *gts.Place, lat, lon float64) error {
	if math.IsNaN(lat+lon) || math.Abs(lat) > 90 || lon < -180 || lon > 360 {
		return fmt.Errorf("latitude %v and longitude %v are not on the globe", lat, lon)
	}
	place.Position, place.HasPosition = gts.PositionOf(lat, lon), true
	return nil
}

func setElevation(place *gts.Place, millimetres float64) error {
	if math.IsNaN(millimetres) || math.Abs(millimetres) >= 1<<63 {
		return errors.New("is too large for an elevation")
	}
	place.Elevation, place.HasElevation = int64(math.Round(millimetres)), true
	return nil
}

// exactElevation returns the millimetres in cell i where a double might round them, given its height and the millimetres of its unit.
func exactElevation(row *row, i int, height gts.Value, scale float64) (millimetres int64, exact bool) {
	if scale == 1 && height.Kind == gts.KindLong {
		return int64(height.Bits), true
	}
	if scale != 1000 || math.Abs(floatOf(height)) < 1e12 {
		return 0, false
	}
	metres, ok := new(big.Rat).SetString(row.text(i))
	if !ok {
		return 0, false
	}
	scaled := metres.Mul(metres, big.NewRat(1000, 1))
	return scaled.Num().Int64(), scaled.IsInt() && scaled.Num().IsInt64()
}

func floatOf(v gts.Value) float64 {
	if v.Kind == gts.KindLong {
		return float64(int64(v.Bits))
	}
	return math.Float64frombits(v.Bits)
}

func (r *rows) number(row *row, i int, text string) (gts.Value, error) {
	c := r.columns[i]
	v, err := c.numbers.Parse(text)
	if c.doubtLine == 0 && c.numbers.Doubt != "" {
		c.doubtLine = row.line
	}
	return v, err
}

// measure reads a part of a place.
func (r *rows) measure(row *row, i int) (v gts.Value, ok bool, err error) {
	switch {
	case i < 0 || !row.has(i):
		return v, false, nil
	case row.typed != nil && row.typed[i].Kind <= gts.KindDouble:
		v = row.typed[i].Value
	case sheet.IsMissing(row.text(i)):
		return v, false, nil
	case i == r.elevation:
		v, err = r.number(row, i, row.text(i))
	default: // degrees have no thousands
		v, err = (&sheet.Numbers{Mark: '.'}).Parse(strings.Replace(row.text(i), ",", ".", 1))
	}
	if err != nil {
		return v, false, r.inCell(row, i, err)
	}
	return v, !math.IsNaN(floatOf(v)), nil
}

func (r *rows) placeOf(row *row, place *gts.Place) error {
	if r.lat < 0 && r.elevation < 0 {
		return nil
	}
	lat, hasLat, latErr := r.measure(row, r.lat)
	lon, hasLon, lonErr := r.measure(row, r.lon)
	height, hasHeight, err := r.measure(row, r.elevation)
	if err = cmp.Or(latErr, lonErr, err); err != nil {
		return err
	} else if hasLat != hasLon {
		return errors.New("it has only one of latitude and longitude")
	}
	if hasHeight {
		scale := 1000.0
		switch r.columns[r.elevation].role {
		case ElevationMM:
			scale = 1
		case ElevationFt:
			scale = 304.8
		}
		if millimetres, exact := exactElevation(row, r.elevation, height, scale); exact {
			place.Elevation, place.HasElevation = millimetres, true
		} else if err := setElevation(place, floatOf(height)*scale); err != nil {
			return r.inCell(row, r.elevation, err)
		}
	}
	if hasLat {
		return setPosition(place, floatOf(lat), floatOf(lon))
	}
	return nil
}

func (r *rows) valueOf(row *row, i int) (v gts.Value, ok bool, err error) {
	c := r.columns[i]
	if !row.has(i) {
		return v, false, nil
	} else if row.typed != nil && c.name == sheet.HistogramHeader {
		v, err = gts.ParseHistogram([]byte(row.text(i)))
		return v, true, err
	} else if row.typed != nil && (c.role != Number || row.typed[i].Kind != gts.KindString) {
		if v = row.typed[i].Value; row.typed[i].is != plain || c.role == Text {
			v = gts.String(row.text(i))
		}
		return v, true, cmp.Or(row.typed[i].err, checkValue(&v))
	}
	cell := row.text(i)
	switch {
	case r.isExport() && (c.role == Value || c.role == Mixed):
		return exportedValue(cell, func(text string) (gts.Value, error) { return r.number(row, i, text) })
	case c.role == Mixed || (c.role == Value && r.class >= 0):
		return r.looseValue(row, i)
	case c.role == Text:
		c.kind = texts
	case c.role == Number:
		c.kind = numbers
	case c.kind == unknown && !sheet.IsMissing(cell):
		c.kind = kindOf(cell)
	}
	switch c.kind {
	case texts:
		v = gts.String(sheet.UnguardValue(cell))
		return v, true, checkValue(&v)
	case numbers:
		if v, err = r.number(row, i, cell); !errors.Is(err, sheet.ErrNoNumber) {
			return widened(v, c.numbers.Fractions), true, err
		}
	case booleans:
		if yes, isBool := sheet.ParseBool(cell); isBool {
			return gts.Bool(yes), true, nil
		}
	}
	if sheet.IsMissing(cell) {
		return v, false, nil
	}
	return r.withUnit(row, i)
}

// maxTypedClasses is how many classes of one file are held to a type.
const maxTypedClasses = 200_000

// classValues is what the values of one class have been.
type classValues struct{ numbers, fractions, words bool }

// looseValue reads a cell of a column that has no one type. Unless it is Mixed, each of its classes has one.
func (r *rows) looseValue(row *row, i int) (v gts.Value, ok bool, err error) {
	cell, strict := row.cells[i], r.columns[i].role != Mixed
	var seen *classValues
	if strict {
		seen = r.classes[row.cells[r.class]]
	}
	if seen == nil {
		if seen = new(classValues); strict && len(r.values) == 1 && len(r.classes) < maxTypedClasses {
			r.classes[strings.Clone(row.cells[r.class])] = seen
		}
	}
	if v, err = r.number(row, i, cell); !errors.Is(err, sheet.ErrNoNumber) {
		r.again = r.again || (seen.words && !seen.numbers)
		seen.numbers, seen.fractions = true, seen.fractions || (v.Kind == gts.KindDouble && math.Abs(floatOf(v)) <= math.MaxFloat64)
		return widened(v, seen.fractions), true, err
	} else if yes, isBool := sheet.ParseBool(cell); isBool {
		return gts.Bool(yes), true, nil
	} else if sheet.IsMissing(cell) && (seen.numbers || !seen.words) {
		return v, false, nil
	} else if strict && cell[0] != '\'' {
		if seen.words = true; seen.numbers || kindOf(cell) == numbers {
			return r.withUnit(row, i)
		}
	}
	v = gts.String(sheet.UnguardValue(cell))
	return v, true, checkValue(&v)
}

// withUnit is the last try at a cell that has not the type of its column.
func (r *rows) withUnit(row *row, i int) (v gts.Value, ok bool, err error) {
	c := r.columns[i]
	number, unit := sheet.CutUnit(row.text(i))
	switch {
	case c.kind == booleans || unit == "" || !sheet.IsNumber(number):
		return v, false, fmt.Errorf("has not the type of the other values; if that is meant, give --column %q", c.header+"=mixed")
	case c.role != Number:
		return v, false, fmt.Errorf("is not a plain number; give --column %q to drop the unit, or =text", c.header+"=number")
	case c.unit != "" && c.unit != unit:
		return v, false, fmt.Errorf("has not the unit %q of the rows before it", c.unit)
	}
	c.unit = unit
	v, err = r.number(row, i, number)
	return widened(v, c.numbers.Fractions), err == nil, err
}

// widened makes 3 a double in a column that has 3.5, since a spreadsheet saves 3.0 so. A long that no double holds stays.
func widened(v gts.Value, fractions bool) gts.Value {
	if long := int64(v.Bits); fractions && v.Kind == gts.KindLong && long >= -1<<53 && long <= 1<<53 {
		return gts.Double(float64(long))
	}
	return v
}
