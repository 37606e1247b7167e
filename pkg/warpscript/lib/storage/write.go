package storage

import (
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

func writing() []warpscript.Function {
	const find = " [ $token 'example.temp' {} ] FIND "
	const setUnit = fill + find + "{ 'unit' 'C' } SETATTRIBUTES $token META\n" + "NEWGTS 'example.temp' RENAME { 'room' 'a' } RELABEL { 'by' 'me' } SETATTRIBUTES $token "
	return []warpscript.Function{
		{Name: "UPDATE", Scratch: 1, Signature: "series:GTS|GTSENCODER|LIST token:STRING →",
			Help:    "Stores the points, all or none, and returns once they are durable. A series that was fetched, or computed from one, must be renamed or relabelled first.",
			Example: fill + find + "SIZE", Gives: "[1]", Run: update},
		{Name: "META", Signature: "series:GTS|GTSENCODER|LIST token:STRING →", Help: "Replaces the attributes of stored series.",
			Example: setUnit + "META" + find + "0 GET ATTRIBUTES", Gives: `[{"by":"me"}]`, Run: func(s *warpscript.Stack) { meta(s, false) }},
		{Name: "METADIFF", Signature: "series:GTS|GTSENCODER|LIST token:STRING →", Help: "Changes the given attributes of stored series, and keeps the others.",
			Example: setUnit + "METADIFF" + find + "0 GET ATTRIBUTES", Gives: `[{"by":"me","unit":"C"}]`, Run: func(s *warpscript.Stack) { meta(s, true) }},
		{Name: "DELETE", Scratch: 2, Signature: "token:STRING selector:STRING start:LONG|STRING|NULL end:LONG|STRING|NULL most:LONG → LONG | token selector start end NULL → LIST<GTS>",
			Help: "Deletes a range, both ends included, or with NULL NULL whole series, and gives the number of series. " +
				"It deletes nothing if more than most match; with NULL for that it only lists them. The token needs the delete scope.",
			Example: fill + "$token 'example.temp{}' 20 30 1 DELETE [ $token 'example.temp' {} 99 99 ] FETCH 0 GET TICKLIST", Gives: "[[10],1]", Run: deleteSeries},
	}
}

func metadataOf(s *warpscript.Stack, v any) warpscript.Metadata {
	if e, ok := v.(*warpscript.Encoder); ok {
		return e.Metadata
	}
	return warpscript.As[*warpscript.Series](s, v, "a GTS, an encoder or a list of them").Metadata
}

// popSeries pops a series, an encoder or a list of them.
func popSeries(s *warpscript.Stack) []any {
	v := warpscript.Arg[any](s, "a GTS, an encoder or a list of them")
	if list, ok := v.(*warpscript.List); ok {
		return list.Items
	}
	return []any{v}
}

func requireName(s *warpscript.Stack, m warpscript.Metadata) warpscript.Metadata {
	if m.Class == "" {
		s.Failf("expects each series to have a name, as RENAME gives")
	}
	return m
}

// withEnds returns the stale markers that were read with a series, and then its points, which win over them.
func withEnds(g *warpscript.Series) *warpscript.Encoder {
	e := &warpscript.Encoder{Metadata: g.Metadata}
	for _, tick := range g.Ends {
		e.Points.Append(&gts.Point{Time: tick, Value: gts.Value{Kind: gts.KindDouble, Bits: gts.StaleBits}})
	}
	for i := range g.Len() {
		e.Points.Append(new(g.At(i).Stored()))
	}
	return e
}

func update(s *warpscript.Stack) {
	token := s.Text("a token")
	var all []*warpscript.Encoder
	for _, v := range popSeries(s) {
		m := metadataOf(s, v)
		e, _ := v.(*warpscript.Encoder)
		if g, ok := v.(*warpscript.Series); ok {
			if g.Len() > 0 && g.ReplacesSource() {
				s.Failf("would overwrite the series that these points were fetched or computed from; RENAME them first, if only to their own name")
			}
			e = withEnds(g)
			s.Keep(e)
		}
		if e.Points.Len() > 0 {
			e.Metadata, all = requireName(s, m), append(all, e)
		}
	}
	if len(all) > 0 {
		s.Must(storageOf(s).Update(s.Context(), token, all))
	}
}

func meta(s *warpscript.Stack, merge bool) {
	token := s.Text("a token")
	var all []warpscript.Metadata
	for _, v := range popSeries(s) {
		s.Alloc(1, 80)
		all = append(all, requireName(s, metadataOf(s, v)))
	}
	if len(all) > 0 {
		s.Must(storageOf(s).Meta(s.Context(), token, all, merge))
	}
}

func deleteSeries(s *warpscript.Stack) {
	p := named(s, s.PopN(5), "token", "selector", "start", "end", "most")
	token, selector, most, span := p.text("token"), p.text("selector"), p.long("most", 0), gts.AllTime()
	if start, end := p.parsed("start", parseTime), p.parsed("end", parseTime); (start == nil) != (end == nil) {
		s.Failf("expects both start and end, or NULL for both")
	} else if start != nil {
		if span = (gts.Span{First: *start, Last: *end}); span.Empty() {
			s.Failf("expects start to be no later than end")
		}
	}
	var listed []*warpscript.Series
	var matches int64
	walk(s, func(visit visitor) error { return storageOf(s).Deletable(s.Context(), token, selector, visit) }, func(m warpscript.Metadata) bool {
		if matches++; !p.has("most") {
			listed = append(listed, counted(s, m))
		}
		return true
	})
	if !p.has("most") {
		s.Push(warpscript.ListOf(listed))
		return
	} else if matches > most {
		s.Failf("expects at most %d series to match, and %d do; it has deleted nothing", most, matches)
	}
	deleted, err := storageOf(s).Delete(s.Context(), token, selector, span)
	s.Must(err)
	s.PushLong(int64(deleted))
}
