package opentsdb

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"github.com/weftdb/weft/pkg/gts"
)

// Times here are in microseconds. None of a query is past longest, so that sums of a few cannot overflow.
const (
	milli   = int64(1000)
	second  = 1000 * milli
	hour    = 3600 * second
	day     = 24 * hour
	longest = math.MaxInt64 / 8
)

var intervalForm = regexp.MustCompile(`^(\d{1,18})(ms|[smhdwny])$`)

// interval is a length of time as queries write it.
type interval struct {
	count int64
	unit  string
	// length takes a month for 30 days and a year for 365.
	length int64
}

func parseInterval(text string) (interval, error) {
	m := intervalForm.FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		return interval{}, invalid("Invalid duration %q: want a whole number and one of ms, s, m, h, d, w, n (months) and y", gts.Excerpt(text))
	}
	count, _ := strconv.ParseInt(m[1], 10, 64)
	unit := map[string]int64{"ms": milli, "s": second, "m": 60 * second, "h": hour, "d": day, "w": 7 * day, "n": 30 * day, "y": 365 * day}[m[2]]
	if count == 0 || count > longest/unit {
		return interval{}, invalid("Invalid duration %q: it is zero, or too long", text)
	}
	return interval{count, m[2], count * unit}, nil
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
		return now.UnixMilli() * milli, nil
	} else if length, relative := strings.CutSuffix(lower, "-ago"); relative {
		ago, err := parseInterval(length)
		return max(0, now.UnixMilli()*milli-ago.length), err
	}
	if m := epochForm.FindStringSubmatch(lower); m != nil {
		t, _ := strconv.ParseInt(m[1], 10, 64)
		fraction, _ := microsOf([]byte(m[3]))
		if m[2] == "" && len(m[1]) <= 10 {
			return t*second + fraction/milli*milli, nil
		} else if m[3] == "" {
			return t * milli, nil
		}
	}
	for _, layout := range []string{"2006/1/2", "2006/1/2 15:04", "2006/1/2 15:04:05"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(lower, "-", " ", 1), zone); err == nil {
			return max(0, t.UnixMilli()*milli), nil
		}
	}
	return 0, invalid("Invalid time %q: want seconds or milliseconds since 1970, now, 5m-ago or 2026/01/31-12:00:00", gts.Excerpt(string(text)))
}

// parseRange reads a query's start and end, which both belong to it. No end means now.
func parseRange(start, end Text, zone *time.Location, now time.Time) (span gts.Span, err error) {
	if start == "" {
		return span, invalid("Missing start time")
	} else if end == "" {
		end = "now"
	}
	if span.First, err = ParseTime(start, zone, now); err == nil {
		span.Last, err = ParseTime(end, zone, now)
	}
	if err == nil && span.Last <= span.First {
		err = invalid("End time [%d] must be greater than the start time [%d]", span.Last/milli, span.First/milli)
	}
	span.Last += milli - 1
	return span, err
}
