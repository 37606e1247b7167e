package egress

import (
	"math"
	"strconv"

	"github.com/weftdb/weft/pkg/api"
	"github.com/weftdb/weft/pkg/gts"
)

// maxPostBoundary bounds boundary.post, whose points are held in memory to be turned around.
const maxPostBoundary = 1_000_000

// options says which points of each series a fetch wants.
type options struct {
	span                 gts.Span
	count                int64 // math.MaxInt64 for all
	skip, step, timestep int64
	sample               float64
	pre, post            int64
	dedup                bool
}

func optionsOf(p *api.Params) *options {
	o := &options{
		skip: max(0, p.Int("skip", 0)), step: p.Int("step", 1), timestep: p.Duration("timestep", 1), sample: p.Float("sample", 1),
		pre: max(0, p.Int("boundary.pre", 0)), post: max(0, p.Int("boundary.post", 0)), dedup: p.Flag("dedup"),
	}
	if o.step < 1 {
		p.Fail("Parameter 'step' cannot be < 1.")
	}
	if o.timestep < 1 {
		p.Fail("Parameter 'timestep' cannot be < 1.")
	}
	if !(o.sample > 0 && o.sample <= 1) {
		o.sample = 1
	}
	if o.readRange(p); o.count < 0 {
		o.count = math.MaxInt64
	}
	if o.post = min(o.post, o.count); o.post > maxPostBoundary {
		p.Fail("Parameter 'boundary.post' is above the limit of %d.", maxPostBoundary)
	}
	return o
}

// readRange sets span and count from start, end, timespan and count.
func (o *options) readRange(p *api.Params) {
	endName := ""
	for _, name := range []string{"end", "stop", "now"} {
		if p.Has(name) && endName != "" {
			p.Fail("Cannot specify both '%s' and '%s'.", endName, name)
		} else if p.Has(name) {
			endName = name
		}
	}
	hasStart, hasEnd, hasTimespan, hasCount := p.Has("start"), endName != "", p.Has("timespan"), p.Has("count")
	start, timespan := p.Time("start", math.MinInt64), p.Duration("timespan", 0)
	var end int64
	if o.count = p.Int("count", -1); hasEnd {
		end = p.Time(endName, 0)
	}
	if _, err := strconv.ParseInt(p.String("timespan"), 10, 64); err != nil { // ISO, which Warp 10 cuts to milliseconds
		if timespan -= timespan % 1000; timespan < 0 {
			p.Fail("Parameter 'timespan' is a negative duration.")
		}
	} else if timespan < 0 {
		if hasCount {
			p.Fail("Cannot specify both 'count' and negative 'timespan'.")
		}
		o.count, hasCount, hasTimespan = -timespan, true, false
	}

	var fits bool
	switch {
	case hasTimespan && hasStart && hasEnd:
		p.Fail("Invalid time range specification: 'timespan' cannot go with both 'start' and '%s'.", endName)
	case hasTimespan && hasEnd:
		if start, fits = gts.AddTime(end, 1-timespan); !fits && timespan == 0 {
			o.count = 0
		}
	case hasTimespan && hasStart:
		if end, fits = gts.AddTime(start, timespan-1); !fits && timespan == 0 {
			o.count = 0
		}
	case hasEnd && (hasStart || hasCount):
		start, end = min(start, end), max(start, end)
	default:
		p.Fail("Invalid time range specification: give 'start' and 'end', one of them and 'timespan', or 'end' and 'count'.")
	}
	o.span = gts.Span{First: start, Last: end}
}

// scanSpan returns the times to read, newest first, for the range and the boundary before it.
func (o *options) scanSpan() gts.Span {
	if o.pre > 0 {
		return gts.Span{First: math.MinInt64, Last: o.span.Last}
	}
	return o.span
}

// lazy reports whether a series is likely to be left long before its last cell.
func (o *options) lazy() bool { return o.count != math.MaxInt64 || o.pre > 0 }
