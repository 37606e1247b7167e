package egress

import (
	"math"
	"strconv"

	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/internal/wire/api"
)

func optionsOf(p *api.Params) *sample.Options {
	o := &sample.Options{
		Skip: max(0, p.Int("skip", 0)), Step: p.Int("step", 1), Timestep: p.Duration("timestep", 1), Sample: p.Float("sample", 1),
		Pre: max(0, p.Int("boundary.pre", 0)), Post: max(0, p.Int("boundary.post", 0)), Dedup: p.Flag("dedup"),
	}
	if o.Step < 1 {
		p.Fail("Parameter 'step' cannot be < 1.")
	}
	if o.Timestep < 1 {
		p.Fail("Parameter 'timestep' cannot be < 1.")
	}
	if !(o.Sample > 0 && o.Sample <= 1) {
		o.Sample = 1
	}
	if readRange(p, o); o.Count < 0 {
		o.Count = math.MaxInt64
	}
	if o.Post = min(o.Post, o.Count); o.Post > sample.MaxPost {
		p.Fail("Parameter 'boundary.post' is above the limit of %d.", sample.MaxPost)
	}
	return o
}

// readRange sets Span and Count from start, end, timespan and count.
func readRange(p *api.Params, o *sample.Options) {
	var start, end, timespan *int64
	endName := ""
	for _, name := range []string{"end", "stop", "now"} {
		if p.Has(name) && end != nil {
			p.Fail("Cannot specify both '%s' and '%s'.", endName, name)
		} else if p.Has(name) {
			endName, end = name, new(p.Time(name, 0))
		}
	}
	if p.Has("start") {
		start = new(p.Time("start", 0))
	}
	o.Count = p.Int("count", -1)
	counted := p.Has("count")
	if p.Has("timespan") {
		timespan = new(p.Duration("timespan", 0))
		if _, err := strconv.ParseInt(p.String("timespan"), 10, 64); err != nil { // ISO, which Warp 10 cuts to milliseconds
			if *timespan -= *timespan % 1000; *timespan < 0 {
				p.Fail("Parameter 'timespan' is a negative duration.")
			}
		} else if *timespan < 0 {
			if counted {
				p.Fail("Cannot specify both 'count' and negative 'timespan'.")
			}
			o.Count, counted, timespan = -*timespan, true, nil
		}
	}
	if err := o.SetRange(start, end, timespan, counted); err != nil {
		p.Fail("Invalid time range specification: %v.", err)
	}
}
