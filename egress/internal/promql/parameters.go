package promql

import (
	"math"
	"strconv"
	"time"

	"github.com/prometheus/common/model"

	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// The times that Prometheus's clients send for no start and no end.
const (
	earliest = "-292273086-05-16T16:47:06Z"
	latest   = "292277025-08-18T07:12:54.999999999Z"
)

// furthestSeconds is further from 1970 than any point, and leaves room to add ranges and offsets to a time in milliseconds.
const furthestSeconds = 1e13

// parameters reads those of a request as Prometheus writes them. One that is empty counts as absent.
type parameters struct{ *api.Params }

func (p parameters) refuse(name, why string) {
	p.Fail("invalid parameter %q: '%s': %s", name, gts.Excerpt(p.String(name)), why)
}

func (p parameters) require(names ...string) {
	for _, name := range names {
		if p.String(name) == "" {
			p.Fail("the parameter %q is missing", name)
		}
	}
}

// time reads seconds since 1970, or a date in RFC 3339.
func (p parameters) time(name string, absent time.Time) time.Time {
	text := p.String(name)
	if text == "" {
		return absent
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(seconds) <= furthestSeconds {
		return time.UnixMilli(int64(math.Round(seconds * 1000)))
	}
	date, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		p.refuse(name, "want seconds since 1970, or a date such as 2024-05-01T12:00:00Z")
	}
	return date
}

// span reads the start and the end of a search.
func (p parameters) span() gts.Span {
	millis := func(name string, absent int64) int64 {
		switch text := p.String(name); {
		case text == "":
			return absent
		case text == earliest, isBeyond(text, -1):
			return math.MinInt64
		case text == latest, isBeyond(text, 1):
			return math.MaxInt64
		}
		return p.time(name, time.Time{}).UnixMilli()
	}
	return prom.SpanOf(millis("start", math.MinInt64), millis("end", math.MaxInt64))
}

// isBeyond reports whether a text is a number of seconds that lies past every point, on the side of the sign.
func isBeyond(text string, sign float64) bool {
	seconds, err := strconv.ParseFloat(text, 64)
	return err == nil && sign*seconds > furthestSeconds
}

// duration reads seconds, or a length such as 1h30m. It returns 0 for none.
func (p parameters) duration(name string) time.Duration {
	text := p.String(name)
	if text == "" {
		return 0
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if nanos := math.Round(seconds * 1e9); err == nil && nanos >= 0 && nanos < math.MaxInt64 {
		return time.Duration(nanos)
	}
	length, err := model.ParseDuration(text)
	if err != nil {
		p.refuse(name, "want seconds, or a length of time such as 5m")
	}
	return time.Duration(length)
}

// limit reads how many results are wanted. 0 means all.
func (p parameters) limit() int {
	if p.String("limit") == "" {
		return math.MaxInt
	}
	limit, err := strconv.Atoi(p.String("limit"))
	if err != nil || limit < 0 {
		p.refuse("limit", "want a whole number, or 0 for no limit")
	}
	if limit <= 0 {
		return math.MaxInt
	}
	return limit
}
