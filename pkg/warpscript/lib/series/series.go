// Package series is WarpScript's functions on series.
//
// As in Warp 10, most of those that need points in order sort their argument in place, which a script can see.
package series

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "series", Help: "Series", Functions: slices.Concat(
		builders(), names(), columns(), lookups(), orders(), buckets(), fills(), times(), splits(), chunks(), merges(), groups(), thinners(), values(),
		parsers(), selectors(),
	)}
}

const (
	seriesOrEncoder = "a GTS or a GTSENCODER"
	// sample starts many examples.
	sample = "[ 10 20 40 ] [] [] [] [ 5 7 6 ] MAKEGTS "
	// gappy is the same in five buckets, of which those at 30 and 50 are empty.
	gappy = "[ " + sample + "bucketizer.last 50 10 5 ] BUCKETIZE 0 GET "
	// shown ends examples, and leaves the values above the ticks.
	shown = " DUP TICKLIST SWAP VALUES"
)

// each makes a function of a series or a list of them, that has no other argument.
func each(f func(*ws.Stack, *ws.Series) any) func(*ws.Stack) {
	return func(s *ws.Stack) { s.EachSeries(func(g *ws.Series) any { s.Tick(); return f(s, g) }) }
}

// eachOrEncoder is Stack.EachSeries for a function that takes encoders too.
func eachOrEncoder(s *ws.Stack, onSeries func(*ws.Series) any, onEncoder func(*ws.Encoder) any) {
	ws.Each(s, seriesOrEncoder, func(v any) any {
		s.Tick()
		if e, ok := v.(*ws.Encoder); ok {
			return onEncoder(e)
		}
		return onSeries(ws.As[*ws.Series](s, v, seriesOrEncoder))
	})
}

// eachNested is Stack.EachSeries for lists at any depth.
func eachNested(s *ws.Stack, f func(*ws.Series) any) {
	var walk func(v any, depth int) any
	walk = func(v any, depth int) any {
		s.Nest(depth)
		if list, ok := v.(*ws.List); ok {
			items := slices.Clone(list.Items) // f may run a macro
			s.Alloc(len(items)+2, 32)
			return listOf(s, len(items), func(i int) any { return walk(items[i], depth+1) })
		}
		result := f(ws.As[*ws.Series](s, v, "a GTS or a list of them"))
		if result != v {
			s.Keep(result)
		}
		return result
	}
	s.Push(walk(s.Pop(), 0))
}

// flattened returns the series in a list and in its lists. Its other items are passed over.
func flattened(s *ws.Stack, list *ws.List) (all []*ws.Series) {
	for _, item := range list.Items {
		switch item.(type) {
		case *ws.Series, *ws.List:
			all = append(all, s.AsSeries(item)...)
		}
	}
	return all
}

// eachFlat is each for a function that makes one list of a list of lists.
func eachFlat(f func(*ws.Stack, *ws.Series) any) func(*ws.Stack) {
	return func(s *ws.Stack) {
		if ws.Is[*ws.List](s) {
			s.Push(ws.ListOf(flattened(s, s.List("series"))))
		}
		each(f)(s)
	}
}

func metadataOf(s *ws.Stack, v any) *ws.Metadata {
	if e, ok := v.(*ws.Encoder); ok {
		return &e.Metadata
	}
	return &ws.As[*ws.Series](s, v, seriesOrEncoder).Metadata
}

// listOf returns a list of n values.
func listOf(s *ws.Stack, n int, item func(i int) any) *ws.List {
	s.Fit(24 * n)
	items := make([]any, n)
	for i := range items {
		items[i] = item(i)
	}
	return ws.NewList(items...)
}
