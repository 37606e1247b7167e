package sheet

import (
	"slices"
	"strings"
)

// What a header can suggest that its column holds.
const (
	TimeColumn        = "time"
	ZoneColumn        = "zone"
	ClassColumn       = "class"
	LatitudeColumn    = "latitude"
	LongitudeColumn   = "longitude"
	ElevationColumn   = "elevation"
	ElevationMMColumn = "elevation-mm"
	ElevationFtColumn = "elevation-ft"
)

// PandasIndex is the column in which pandas saves the numbers of its rows.
const PandasIndex = "__index_level_0__"

// Fold returns a header as it becomes a class or a label: in lower case, with single spaces.
func Fold(header string) string { return strings.ToLower(strings.Join(strings.Fields(header), " ")) }

// Suggests returns what a column with that header is likely to hold, or "".
func Suggests(header string) string {
	name := strings.NewReplacer("[", "(", "]", "", ")", "").Replace(Fold(header))
	name, unit, _ := strings.Cut(name, "(")
	name = strings.NewReplacer(" ", "", "_", "", "-", "", "/", "", "#", "", "@", "").Replace(name)
	switch name {
	case "time", "timestamp", "datetime", "date", "ts", "epoch", "unixtime", "timeutc", "timestamputc", "datetimeutc", "timestampms",
		"zeit", "datum", "uhrzeit", "zeitstempel", "heure", "fecha", "hora":
		return TimeColumn
	case "class", "metric", "metricname", "measurement", "series", "variable", "parameter":
		return ClassColumn
	case "timezone", "tz", "utcoffset":
		return ZoneColumn
	case "lat", "latitude":
		return LatitudeColumn
	case "lon", "lng", "longitude":
		return LongitudeColumn
	}
	for _, word := range [...]string{"elevation", "altitude", "elev", "ele", "alt"} {
		if rest, ok := strings.CutPrefix(name, word); ok {
			return elevationIn(rest + strings.TrimSpace(unit))
		}
	}
	return ""
}

func elevationIn(unit string) string {
	switch unit {
	case "", "m":
		return ElevationColumn
	case "mm":
		return ElevationMMColumn
	case "ft", "feet":
		return ElevationFtColumn
	default:
		return ""
	}
}

// IsValueName reports whether a folded header is one under which an export writes values.
func IsValueName(name string) bool {
	return slices.Contains([]string{"value", LongHeader, "value_double", "value_boolean", "value_string", "value_binary", HistogramHeader}, name)
}

// IsDate reports whether a cell spells out a date.
func IsDate(cell string) bool {
	date, _ := Shape(cell)
	return date
}

// isSpecial reports whether an import would take a column with this header for anything but a label of that very name.
func isSpecial(header string) bool {
	switch {
	case Suggests(header) != "", IsValueName(header), header == "long", header == PandasIndex:
		return true
	case header != Fold(header), strings.ContainsAny(header, ":#"):
		return true
	default:
		return IsNumber(header) || IsDate(header)
	}
}

// The columns of a Parquet export that have its longs, and the text of its histograms.
const (
	LongHeader      = "value_long"
	HistogramHeader = "value_histogram"
)
