package storage

import (
	"math"
	"strings"

	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

const fetchForms = "[ token:STRING class:STRING labels:MAP end:LONG timespan:LONG ] | [ token class labels start:STRING end:STRING ] | parameters:MAP → LIST<GTS>"

func kinds() map[string]warpscript.Kind {
	return map[string]warpscript.Kind{"LONG": warpscript.Long, "DOUBLE": warpscript.Double, "BOOLEAN": warpscript.Boolean, "STRING": warpscript.String}
}

func fetching() []warpscript.Function {
	all := []warpscript.Function{{
		Name: "FETCH", Signature: fetchForms,
		Help: "Reads the series that match, newest point first. A negative timespan is a number of points. " +
			"Longs and doubles together are doubles, and any other mix of types fails. Stale markers are left out, except from encoders. " +
			"The map takes what FIND's does, or gts or metaset, and start, end, timespan, count, skip, step, timestep, sample, " +
			"boundary, boundary.pre, boundary.post, extra, type, typeattr, encoders, keepempty and showuuid.",
		Example: tryFill + "[ $token 'example.temp' {} 25 -5 ] FETCH <% VALUES %> FOREACH", Gives: "[[0,1]]", Run: func(s *warpscript.Stack) { fetch(s, warpscript.Undefined) },
	}}
	for _, typed := range [][2]string{{"LONG", "3,0,1"}, {"DOUBLE", "3.0,0.0,1.0"}, {"BOOLEAN", "true,false,true"}, {"STRING", `"3","0","1"`}} {
		all = append(all, warpscript.Function{
			Name: "FETCH" + typed[0], Signature: fetchForms, Help: "FETCH, with each value made a " + typed[0] + ". One that cannot be is left out.",
			Example: tryFill + "[ $token 'example.temp' {} 30 30 ] FETCH" + typed[0] + " <% VALUES %> FOREACH", Gives: "[[" + typed[1] + "]]",
			Run: func(s *warpscript.Stack) { fetch(s, kinds()[typed[0]]) },
		})
	}
	return all
}

func fetchParams(s *warpscript.Stack) params {
	const what = "[ token class labels end timespan ], [ token class labels start end ] or a map of parameters"
	if warpscript.Is[*warpscript.Map](s) {
		return params{s, s.Map(what)}
	}
	items := s.List(what).Items
	if len(items) != 5 {
		s.Failf("expects %s, and got a list of %d", what, len(items))
	} else if _, dates := items[3].(string); dates {
		warpscript.As[string](s, items[4], "an end (STRING) after a start (STRING)")
		return named(s, items, "token", "class", "labels", "start", "end")
	}
	warpscript.As[int64](s, items[4], "a timespan (LONG)")
	return named(s, items, "token", "class", "labels", "end", "timespan")
}

// options reads which points are wanted.
func (p params) options() (o *sample.Options, timespan *int64) {
	boundary := p.long("boundary", 0)
	o = &sample.Options{
		Count: p.long("count", -1), Skip: p.atLeast("skip", 0), Step: p.atLeast("step", 1), Timestep: p.atLeast("timestep", 1), Sample: 1,
		Pre: max(0, p.long("boundary.pre", boundary)), Post: max(0, p.long("boundary.post", boundary)),
	}
	if p.has("sample") {
		if o.Sample = p.s.AsDouble(p.m.Value("sample"), "'sample'"); !(o.Sample > 0 && o.Sample <= 1) {
			p.s.Expect("'sample' to be above 0 and at most 1", o.Sample)
		}
	}
	counted := p.has("count")
	if timespan = p.parsed("timespan", gts.ParseDuration); timespan != nil && *timespan < 0 {
		if counted {
			p.s.Failf("cannot take both 'count' and a negative 'timespan'")
		}
		o.Count, counted, timespan = -*timespan, true, nil
	}
	if o.Count < 0 {
		o.Count = math.MaxInt64
	}
	p.s.Must(o.SetRange(p.parsed("start", parseTime), p.parsed("end", parseTime), timespan, counted))
	if o.Post = min(o.Post, o.Count); o.Post > sample.MaxPost {
		p.s.Failf("expects 'boundary.post' to be within the limit of %d", sample.MaxPost)
	}
	return o, timespan
}

// kind reads the type that values are to have, if any.
func (p params) kind(forced warpscript.Kind) warpscript.Kind {
	if !p.has("type") {
		return forced
	} else if forced != warpscript.Undefined || p.has("typeattr") {
		p.s.Failf("cannot take 'type' as well")
	}
	kind, ok := kinds()[strings.ToUpper(p.text("type"))]
	if !ok {
		p.s.Expect("'type' to be LONG, DOUBLE, BOOLEAN or STRING", p.text("type"))
	}
	return kind
}

// choose returns the series to read, each once. Points are wanted only within reach.
func (p params) choose(reach gts.Span) chosen {
	var all []*warpscript.Series
	var more []warpscript.Metadata
	switch {
	case p.has("gts") && p.has("extra"):
		p.s.Failf("cannot take both 'gts' and 'extra'")
	case p.has("gts"):
		grant, err := storageOf(p.s).Inspect(p.s.Context(), p.text("token"))
		p.s.Must(err)
		for _, v := range p.list("gts") {
			m := metadataOf(p.s, v)
			m.Labels = m.Labels.With(gts.Label{Key: gts.AppLabel, Value: grant.App})
			more = append(more, m)
		}
	case p.has("extra"):
		all = p.find().series
		for _, class := range p.list("extra") {
			p.s.Alloc(len(all), 80)
			for _, g := range all {
				m := g.Metadata
				m.Class = warpscript.As[string](p.s, class, "'extra' to hold classes (STRING)")
				more = append(more, m)
			}
		}
	case p.flag("keepempty") || p.has("gskip") || p.has("gcount"):
		return p.find()
	default:
		return p.findDuring(reach)
	}
	seen := map[string]bool{}
	for _, g := range all {
		firstTime(p.s, seen, g.Metadata)
	}
	for _, m := range more {
		if firstTime(p.s, seen, m) {
			all = append(all, counted(p.s, m))
		}
	}
	return chosen{series: all}
}

func fetch(s *warpscript.Stack, forced warpscript.Kind) {
	p := fetchParams(s)
	o, timespan := p.options()
	r := &reading{Options: o, kind: p.kind(forced), mixed: p.flag("encoders") || p.has("typeattr"), keepStale: p.flag("encoders")}
	if p.has("metaset") {
		set := openMetaSet(s, p.text("metaset"))
		set.narrow(s, o, timespan)
		for _, m := range set.Series {
			r.token, r.series = set.Token, append(r.series, counted(s, m))
		}
	} else {
		r.token, r.chosen = p.text("token"), p.choose(o.Reach())
	}
	withUUIDs(p, r.series)

	sunk := new(warpscript.Sunk)
	if r.canSink() {
		r.sink = s.SinkAhead(sunk)
	}
	r.run(s)
	if r.sink == nil {
		s.Push(warpscript.NewList(p.results(r)...))
		return
	}
	p.fillSunk(sunk, r)
	s.Push(sunk)
}

// results returns what a reading without a sink has read.
func (p params) results(r *reading) []any {
	keepEmpty, asEncoders := p.flag("keepempty"), p.flag("encoders")
	var results []any
	for i, g := range r.series {
		switch empty := r.outcomes[i] == noPoints; {
		case empty && !keepEmpty:
		case empty && asEncoders:
			results = append(results, &warpscript.Encoder{Metadata: g.Metadata})
		case asEncoders:
			results = append(results, r.encoders[i])
		case !empty && r.mixed:
			results = append(results, byType(p.s, r.encoders[i], p.text("typeattr"))...)
		default:
			if empty {
				g.Kind = r.kind
			}
			p.s.MarkFetched(g)
			results = append(results, g)
		}
	}
	return results
}

// fillSunk gives sunk what the sink of a reading has made.
func (p params) fillSunk(sunk *warpscript.Sunk, r *reading) {
	keepEmpty := p.flag("keepempty")
	ofNothing := r.sink.NewDrain(r.useStack)
	sunk.Results = make([]any, 0, len(r.series))
	for i, g := range r.series {
		switch {
		case r.outcomes[i] == somePoints:
			sunk.Failure = r.sinkFailures[i]
		case keepEmpty:
			sunk.Failure = ofNothing.Finish(g)
		default:
			continue
		}
		if sunk.Failure != nil {
			return
		}
		p.s.MarkFetched(g)
		sunk.Results = append(sunk.Results, g)
	}
}

// byType splits points into a series for each type, which an attribute names.
func byType(s *warpscript.Stack, e *warpscript.Encoder, attribute string) (all []any) {
	names := map[gts.Kind]string{gts.KindLong: "LONG", gts.KindDouble: "DOUBLE", gts.KindBool: "BOOLEAN", gts.KindString: "STRING", gts.KindBinary: "BINARY"}
	series := map[gts.Kind]*warpscript.Series{}
	s.Alloc(e.Points.Len(), warpscript.PointBytes)
	var p gts.Point
	for i := range e.Points.Len() {
		if e.Points.Get(i, &p); series[p.Kind] == nil {
			g := &warpscript.Series{Metadata: e.Metadata}
			g.Attributes = g.Attributes.With(gts.Label{Key: attribute, Value: names[p.Kind]})
			series[p.Kind], all = g, append(all, g)
		}
		series[p.Kind].Append(warpscript.PointOf(&p))
	}
	return all
}
