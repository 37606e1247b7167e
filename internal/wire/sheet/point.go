package sheet

import (
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
)

// Degrees returns the shortest latitude and longitude that lie in a position's cell, which is usually what was written.
func Degrees(p gts.Position) (lat, lon string) {
	south, west := p.LatLon()
	lat = shortestFrom(south, func(v float64) bool { return gts.PositionOf(v, west) == p })
	lon = shortestFrom(west, func(v float64) bool { return gts.PositionOf(south, v) == p })
	return lat, lon
}

// shortestFrom rounds the lower edge of a cell up to the fewest decimals with which it stays inside.
func shortestFrom(edge float64, inside func(float64) bool) string {
	for scale := 1.0; scale <= 1e9; scale *= 10 {
		if v := math.Ceil(edge*scale) / scale; inside(v) {
			return strconv.FormatFloat(v+0, 'f', -1, 64)
		}
	}
	return strconv.FormatFloat(edge, 'f', -1, 64)
}

// Metres writes millimetres as metres.
func Metres(millimetres int64) string {
	sign := ""
	magnitude := uint64(millimetres)
	if millimetres < 0 {
		sign = "-"
		magnitude = -magnitude
	}
	whole := strconv.FormatUint(magnitude/1000, 10)
	if magnitude%1000 == 0 {
		return sign + whole
	}
	decimals := strconv.FormatUint(1000+magnitude%1000, 10)[1:]
	return sign + whole + "." + strings.TrimRight(decimals, "0")
}

// ValueText writes a value for people and spreadsheets. A double keeps its point, and so its type.
func ValueText(v *gts.Value) string {
	switch v.Kind {
	case gts.KindString:
		return string(v.Bytes)
	case gts.KindBool:
		return strconv.FormatBool(v.Bits != 0)
	case gts.KindDouble:
		double := math.Float64frombits(v.Bits)
		if magnitude := math.Abs(double); magnitude >= 1e-6 && magnitude < 1e15 {
			if double == math.Trunc(double) {
				return strconv.FormatFloat(double, 'f', 1, 64)
			}
			return strconv.FormatFloat(double, 'f', -1, 64)
		}
	}
	return string(v.AppendText(nil))
}

// CellText writes a value so that an import gives it back with its type. A stale marker is no value, and is left empty.
func CellText(v *gts.Value) string {
	switch {
	case v.IsStale():
		return ""
	case v.Kind == gts.KindString:
		return GuardValue(string(v.Bytes))
	default:
		return ValueText(v)
	}
}
