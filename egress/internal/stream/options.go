package stream

import (
	"math"
	"strconv"

	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/internal/wire/api"
)

// OptionsOf reads which points of each series a request wants. It leaves its errors in p.
func OptionsOf(p *api.Params) *sample.Options {
	o := &sample.Options{
		Skip:     max(0, p.Int("skip", 0)),
		Step:     p.Int("step", 1),
		Timestep: p.Duration("timestep", 1),
		Sample:   p.Float("sample", 1),
		Pre:      max(0, p.Int("boundary.pre", 0)),
		Post:     max(0, p.Int("boundary.post", 0)),
		Dedup:    p.Flag("dedup"),
	}
	if o.Step < 1 {
		p.Fail("Parameter 'step' cannot be < 1.")
	}
	if o.Timestep < 1 {
		p.Fail("Parameter 'timestep' cannot be < 1.")
	}
	if isShare := o.Sample > 0 && o.Sample <= 1; !isShare {
		o.Sample = 1
	}
	readRange(p, o)
	if o.Count < 0 {
		o.Count = math.MaxInt64
	}
	o.Post = min(o.Post, o.Count)
	if o.Post > sample.MaxPost {
		p.Fail("Parameter 'boundary.post' is above the limit of %d.", sample.MaxPost)
	}
	return o
}

// readRange sets Span and Count from start, end, timespan and count.
func readRange(p *api.Params, o *sample.Options) {
	end := endOf(p)
	var start *int64
	if p.Has("start") {
		start = new(p.Time("start", 0))
	}
	o.Count = p.Int("count", -1)
	counted := p.Has("count")
	timespan := timespanOf(p)
	if timespan != nil && *timespan < 0 { // which stands for a count
		if counted {
			p.Fail("Cannot specify both 'count' and negative 'timespan'.")
		}
		o.Count = -*timespan
		counted = true
		timespan = nil
	}
	if err := o.SetRange(start, end, timespan, counted); err != nil {
		p.Fail("Invalid time range specification: %v.", err)
	}
}

// endOf returns the end of the range, which has three names, or nil.
func endOf(p *api.Params) *int64 {
	var end *int64
	var given string
	for _, name := range []string{"end", "stop", "now"} {
		if !p.Has(name) {
			continue
		}
		if end != nil {
			p.Fail("Cannot specify both '%s' and '%s'.", given, name)
			break
		}
		given = name
		end = new(p.Time(name, 0))
	}
	return end
}

// timespanOf returns the length of the range, or nil.
func timespanOf(p *api.Params) *int64 {
	if !p.Has("timespan") {
		return nil
	}
	timespan := p.Duration("timespan", 0)
	if _, err := strconv.ParseInt(p.String("timespan"), 10, 64); err == nil {
		return &timespan
	}
	timespan -= timespan % 1000 // Warp 10 cuts a duration in ISO 8601 to milliseconds
	if timespan < 0 {
		p.Fail("Parameter 'timespan' is a negative duration.")
	}
	return &timespan
}

// ShowsErrors reports whether a reply that is cut short is to end with the cause, as it does unless the request declines.
func ShowsErrors(p *api.Params) bool { return !p.Has("showerrors") || p.Flag("showerrors") }
