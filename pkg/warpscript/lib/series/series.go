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
	return ws.Family{Name: "series", Help: "Series", Functions: slices.Concat(builders(), names(), columns(), orders(), parsers())}
}

const (
	seriesOrEncoder = "a GTS or a GTSENCODER"
	// sample starts many examples.
	sample = "[ 10 20 40 ] [] [] [] [ 5 7 6 ] MAKEGTS "
	// shown ends them, and leaves the values above the ticks.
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
