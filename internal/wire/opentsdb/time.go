package opentsdb

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"github.com/weftdb/weft/pkg/gts"
)

// Lengths of time, in microseconds as all times here are.
const (
	Milli  = int64(1000)
	Second = 1000 * Milli
	Hour   = 3600 * Second
	Day    = 24 * Hour
)

// longest bounds the times and lengths of a query, so that sums of a few cannot overflow.
const longest = math.MaxInt64 / 8

var intervalForm = regexp.MustCompile(`^(\d{1,18})(ms|[smhdwny])$`)

// Interval is a length of time as queries write it.
type Interval struct {
	Count int64
	// Unit is ms, s, m, h, d, w, n (months) or y.
	Unit string
	// Length takes a month for 30 days and a year for 365.
	Length int64
}

// ParseInterval reads one such as 5m.
func ParseInterval(text string) (Interval, error) {
	m := intervalForm.FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		return Interval{}, invalid("Invalid duration %q: want a whole number and one of ms, s, m, h, d, w, n (months) and y", gts.Excerpt(text))
	}
	count, _ := strconv.ParseInt(m[1], 10, 64) // 18 digits fit
	unit := lengthOf(m[2])
	if count == 0 || count > longest/unit {
		return Interval{}, invalid("Invalid duration %q: it is zero, or too long", text)
	}
	return Interval{Count: count, Unit: m[2], Length: count * unit}, nil
}

func lengthOf(unit string) int64 {
	switch unit {
	case "ms":
		return Milli
	case "s":
		return Second
	case "m":
		return 60 * Second
	case "h":
		return Hour
	case "d":
		return Day
	case "w":
		return 7 * Day
	case "n":
		return 30 * Day
	default:
		return 365 * Day
	}
}

// Zone returns the zone of that name, or with none the fallback.
func Zone(name Text, fallback *time.Location) (*time.Location, error) {
	if name == "" {
		return fallback, nil
	}
	zone, err := time.LoadLocation(string(name))
	if err != nil {
		return nil, invalid("Invalid timezone name %q: want one such as UTC or Asia/Tokyo", gts.Excerpt(string(name)))
	}
	return zone, nil
}

var epochForm = regexp.MustCompile(`^(\d{1,15})(?:(ms)|\.(\d+))?$`)

// ParseTime reads a time of a query, to the millisecond. A date is in that zone.
func ParseTime(text Text, zone *time.Location, now time.Time) (int64, error) {
	lower := strings.ToLower(strings.TrimSpace(string(text)))
	if lower == "now" {
		return now.UnixMilli() * Milli, nil
	}
	if length, relative := strings.CutSuffix(lower, "-ago"); relative {
		ago, err := ParseInterval(length)
		return max(0, now.UnixMilli()*Milli-ago.Length), err
	}
	if m := epochForm.FindStringSubmatch(lower); m != nil {
		t, _ := strconv.ParseInt(m[1], 10, 64)
		fraction, _ := microsOf([]byte(m[3]))
		if m[2] == "" && len(m[1]) <= 10 {
			return t*Second + fraction/Milli*Milli, nil
		}
		if m[3] == "" {
			return t * Milli, nil
		}
	}
	for _, layout := range []string{"2006/1/2", "2006/1/2 15:04", "2006/1/2 15:04:05"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(lower, "-", " ", 1), zone); err == nil {
			return max(0, t.UnixMilli()*Milli), nil
		}
	}
	return 0, invalid("Invalid time %q: want seconds or milliseconds since 1970, now, 5m-ago or 2026/01/31-12:00:00",
		gts.Excerpt(string(text)))
}

// ParseRange reads a query's start and end, which both belong to it. No end means now.
func ParseRange(start, end Text, zone *time.Location, now time.Time) (gts.Span, error) {
	if start == "" {
		return gts.Span{}, invalid("Missing start time")
	}
	first, err := ParseTime(start, zone, now)
	if err != nil {
		return gts.Span{}, err
	}
	last, err := ParseTime(cmp.Or(end, "now"), zone, now)
	if err != nil {
		return gts.Span{}, err
	}
	if last <= first {
		return gts.Span{}, invalid("End time [%d] must be greater than the start time [%d]", last/Milli, first/Milli)
	}
	return gts.Span{First: first, Last: last + Milli - 1}, nil
}
