package series

import (
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func groups() []ws.Function {
	const (
		labelled = "[ NEWGTS { 'a' '1' 'b' '2' } RELABEL DUP ] [ 'a' ] "
		modes    = "[ " + sample + "] [ [ 10 20 ] [] [] [] [ 'on' ] MAKEGTS 'mode' RENAME ] "
	)
	return []ws.Function{
		{Name: "EMPTY", Signature: "LIST → LIST", Help: "Keeps the series that have no points.",
			Example: "[ NEWGTS " + sample + "] EMPTY VALUES", Gives: "[[[]]]", Run: func(s *ws.Stack) { keepEmpty(s, true) }},
		{Name: "NONEMPTY", Signature: "LIST → LIST", Help: "Keeps the series that have points.",
			Example: "[ NEWGTS " + sample + "] NONEMPTY VALUES", Gives: "[[[5,7,6]]]", Run: func(s *ws.Stack) { keepEmpty(s, false) }},
		{Name: "PARTITION", Signature: "series:LIST labels:LIST|NULL → MAP",
			Help:    "Groups series by some labels, or with NULL by all. Each key is the map of the labels that its group has in common.",
			Example: labelled + "PARTITION KEYLIST", Gives: `[[{"a":"1","b":"2"}]]`, Run: func(s *ws.Stack) { partition(s, false) }},
		{Name: "STRICTPARTITION", Signature: "series:LIST labels:LIST|NULL → MAP", Help: "Is PARTITION with only the labels asked for in the keys.",
			Example: labelled + "STRICTPARTITION KEYLIST", Gives: `[[{"a":"1"}]]`, Run: func(s *ws.Stack) { partition(s, true) }},
		{Name: "PIVOT", Signature: "series:LIST labellers:LIST → LIST",
			Help:    "Splits series by the values that others have at the same ticks. Each of those becomes a label, named for its class.",
			Example: modes + "PIVOT [] METASORT TOSELECTOR", Gives: `[["{}","{mode=on}"]]`, Run: func(s *ws.Stack) { pivot(s, false) }},
		{Name: "PIVOTSTRICT", Scratch: 1, Signature: "series:LIST labellers:LIST → LIST", Help: "Is PIVOT for only the ticks that every labeller has.",
			Example: modes + "PIVOTSTRICT TICKLIST", Gives: "[[[10,20]]]", Run: func(s *ws.Stack) { pivot(s, true) }},
	}
}

func keepEmpty(s *ws.Stack, empty bool) {
	s.Push(ws.ListOf(slices.DeleteFunc(flattened(s, s.List("a list of series")), func(g *ws.Series) bool { return (g.Len() == 0) != empty })))
}

func partition(s *ws.Stack, strict bool) {
	by := s.Pop()
	wanted := map[string]bool{}
	if by != nil {
		for _, key := range ws.As[*ws.List](s, by, "a list of labels, or NULL").Items {
			s.Alloc(1, 64)
			wanted[ws.As[string](s, key, "labels that are strings")] = true
		}
	}
	const keyMapBytes = 640
	type group struct {
		own, common gts.Labels
		members     *ws.List
	}
	var groups []*group
	byText := map[string]*group{}
	for _, g := range flattened(s, s.List("a list of series")) {
		s.Tick()
		own := slices.DeleteFunc(slices.Clone(g.Labels), func(l gts.Label) bool { return by != nil && !wanted[l.Key] })
		text := string(own.AppendText(nil))
		in := byText[text]
		if in == nil {
			s.Alloc(1, len(text)+4*partBytes(&g.Metadata)+keyMapBytes)
			in = &group{own, slices.Clone(g.Labels), ws.NewList()}
			byText[text], groups = in, append(groups, in)
		}
		in.common = slices.DeleteFunc(in.common, func(l gts.Label) bool { return !g.Labels.Includes(gts.Labels{l}) })
		in.members.Items = append(in.members.Items, g)
	}
	strict = strict && by != nil
	out := ws.NewHashMapOfCapacity(len(groups))
	if strict {
		out = ws.NewHashMap()
	}
	for _, in := range groups {
		if s.Tick(); strict {
			out.Put(ws.MapOfLabels(in.own), in.members)
			continue
		}
		// The order of a key shows in JSON. Java sizes that map for the labels of the group's first series.
		key := ws.NewHashMapOfCapacity(len(in.members.Items[0].(*ws.Series).Labels)*4/3 + 1)
		for _, l := range in.common {
			key.Put(l.Key, l.Value)
		}
		out.Put(key, in.members)
	}
	s.Push(out)
}

// alike reports whether two stored kinds are both numbers, both booleans, or both text or bytes.
func alike(a, b gts.Kind) bool {
	return a.HasBytes() == b.HasBytes() && (a == gts.KindBool) == (b == gts.KindBool)
}

// pivotArgument pops a list of series or encoders, and returns them as sorted series.
func pivotArgument(s *ws.Stack, what string) (all []*ws.Series) {
	for _, v := range s.List(what).Items {
		if e, ok := v.(*ws.Encoder); ok {
			if slices.ContainsFunc(e.Points.Shapes, func(shape gts.Shape) bool { return !alike(shape.Kind(), e.Points.Shapes[0].Kind()) }) {
				s.Failf("expects encoders with values of one type")
			}
			v = e.Series()
			s.Keep(v)
		}
		g := ws.As[*ws.Series](s, v, what)
		if s.Tick(); g.Len() == 0 {
			s.Failf("expects series that have points")
		}
		g.Sort()
		all = append(all, g)
	}
	if len(all) == 0 {
		s.Failf("expects %s, and got none", what)
	}
	return all
}

func pivot(s *ws.Stack, strict bool) {
	labellers, all, classes := pivotArgument(s, "series to take labels from"), pivotArgument(s, "series to split"), map[string]bool{}
	for _, g := range labellers {
		if classes[g.Class] {
			s.Failf("expects labellers of different classes, and got '%s' twice", gts.Excerpt(g.Class))
		}
		classes[g.Class] = true
	}
	var (
		parts gathered
		added []gts.Label
	)
	for _, g := range all {
		if slices.ContainsFunc(g.Labels, func(l gts.Label) bool { return classes[l.Key] }) {
			s.Failf("is given a series with a label that is the class of a labeller")
		}
		for i, tick := range g.Ticks {
			added = added[:0]
			for _, labeller := range labellers {
				if at, found := slices.BinarySearch(labeller.Ticks, tick); found {
					added = append(added, gts.Label{Key: labeller.Class, Value: s.ToText(labeller.Value(at).Any())})
				}
			}
			if s.Tick(); !strict || len(added) == len(labellers) {
				parts.add(s, ws.Metadata{Class: g.Class, Labels: g.Labels.With(added...), Attributes: g.Attributes}, g.At(i))
			}
		}
	}
	ordered := ws.NewHashMap()
	for _, g := range parts.all {
		s.Tick()
		key := ws.MapOfLabels(g.Labels)
		key.Put(nil, g.Class)
		ordered.Put(key, g)
	}
	entries := ordered.Entries()
	s.Push(listOf(s, len(entries), func(i int) any { return entries[i].Value }))
}

// gathered sorts points into series by class and labels.
type gathered struct {
	all    []*ws.Series
	byName map[string]*ws.Series
	name   []byte
}

func (in *gathered) add(s *ws.Stack, md ws.Metadata, p ws.Point) {
	in.name = appendName(in.name[:0], &md)
	g := in.byName[string(in.name)]
	if g == nil {
		if s.Alloc(1, len(in.name)+partBytes(&md)); in.byName == nil {
			in.byName = map[string]*ws.Series{}
		}
		g = &ws.Series{Metadata: md}
		in.all, in.byName[string(in.name)] = append(in.all, g), g
	}
	s.Alloc(1, ws.PointBytes)
	g.Append(p)
}
