package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

func setPosition(place *gts.Place, lat, lon float64) error {
	if math.IsNaN(lat+lon) || math.Abs(lat) > 90 || lon < -180 || lon > 360 {
		return fmt.Errorf("latitude %v and longitude %v are not on the globe", lat, lon)
	}
	place.Position = gts.PositionOf(lat, lon)
	place.HasPosition = true
	return nil
}

// setElevation sets a height, given as a number and as it was written, whose unit has so many millimetres.
func setElevation(place *gts.Place, height gts.Value, text string, scale float64) error {
	millimetres, exact := exactElevation(height, text, scale)
	if !exact {
		rounded := math.Round(floatOf(height) * scale)
		if math.IsNaN(rounded) || math.Abs(rounded) >= 1<<63 {
			return errors.New("is too large for an elevation")
		}
		millimetres = int64(rounded)
	}
	place.Elevation = millimetres
	place.HasElevation = true
	return nil
}

// exactElevation returns the millimetres in a height where a double might round them.
func exactElevation(height gts.Value, text string, scale float64) (millimetres int64, exact bool) {
	if scale == 1 && height.Kind == gts.KindLong {
		return int64(height.Bits), true
	}
	if size := math.Abs(floatOf(height)); scale != 1000 || size < 1e12 || size > 1e16 {
		return 0, false
	}
	metres, ok := new(big.Rat).SetString(text)
	if !ok {
		return 0, false
	}
	scaled := metres.Mul(metres, big.NewRat(1000, 1))
	return scaled.Num().Int64(), scaled.IsInt() && scaled.Num().IsInt64()
}

// readPlace sets the position and the elevation of the row's points, or as much of them as is good.
func (r *rows) readPlace(row *row) error {
	if r.lat < 0 && r.elevation < 0 {
		return nil
	}
	r.point.Place = gts.Place{}
	positionErr := r.readPosition(row)
	return cmp.Or(positionErr, r.readElevation(row))
}

func (r *rows) readPosition(row *row) error {
	lat, hasLat, latErr := r.measure(row, r.lat)
	lon, hasLon, lonErr := r.measure(row, r.lon)
	switch {
	case latErr != nil || lonErr != nil:
		return cmp.Or(latErr, lonErr)
	case hasLat != hasLon:
		return errors.New("it has only one of latitude and longitude")
	case hasLat:
		return setPosition(&r.point.Place, floatOf(lat), floatOf(lon))
	default:
		return nil
	}
}

func (r *rows) readElevation(row *row) error {
	height, present, err := r.measure(row, r.elevation)
	if err != nil || !present {
		return err
	}
	scale := 1000.0
	switch r.columns[r.elevation].role {
	case ElevationMM:
		scale = 1
	case ElevationFt:
		scale = 304.8
	}
	if err := setElevation(&r.point.Place, height, row.text(r.elevation), scale); err != nil {
		return r.inCell(row, r.elevation, err)
	}
	return nil
}

// parseDegrees takes either decimal mark, since degrees have no thousands.
func parseDegrees(cell string) (gts.Value, error) {
	return (&sheet.Numbers{Mark: '.'}).Parse(strings.Replace(cell, ",", ".", 1))
}

// measure reads a part of a place.
func (r *rows) measure(row *row, i int) (v gts.Value, present bool, err error) {
	switch {
	case i < 0 || !row.has(i):
		return v, false, nil
	case row.meaning(i) == plain && row.typed[i].Kind <= gts.KindDouble:
		v = row.typed[i].Value
	case sheet.IsMissing(row.text(i)) || r.options.isMissing(row.text(i)):
		return v, false, nil
	case i == r.elevation:
		v, err = r.number(row, i, row.text(i))
	default:
		v, err = parseDegrees(row.text(i))
	}
	if err != nil {
		return v, false, r.inCell(row, i, err)
	}
	return v, !math.IsNaN(floatOf(v)) && !r.missing.has("", v), nil
}
