package cells

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
	"sort"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// markerMap says which of a series' markers is the newest at each time. Markers stay for days, so a series may have very many of
// them, and each question costs a search instead of a look at them all. The zero value has no markers.
type markerMap struct {
	// marked is in the order of time, and no two overlap.
	marked []markedSpan
}

// markedSpan is a span throughout which one marker is the newest.
type markedSpan struct {
	span   gts.Span
	marker *Header
}

// newestFirst is a heap of markers.
type newestFirst []*Header

func (h *newestFirst) Len() int           { return len(*h) }
func (h *newestFirst) Less(i, j int) bool { return (*h)[i].Version > (*h)[j].Version }
func (h *newestFirst) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *newestFirst) Push(marker any)    { *h = append(*h, marker.(*Header)) }

func (h *newestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// mapMarkers returns the map of some markers. It sorts them, and points into them.
func mapMarkers(markers []Header) markerMap {
	var m markerMap
	if len(markers) == 0 {
		return m
	}
	slices.SortFunc(markers, func(a, b Header) int { return cmp.Compare(a.Span.First, b.Span.First) })
	m.marked = make([]markedSpan, 0, len(markers))

	// Time moves on from one end of a marker to the next. begun holds the markers that start by then, and ahead the others.
	var begun newestFirst
	var at int64
	for ahead := markers; len(ahead) > 0 || len(begun) > 0; {
		if len(begun) == 0 {
			at = ahead[0].Span.First
		}
		for len(ahead) > 0 && ahead[0].Span.First <= at {
			heap.Push(&begun, &ahead[0])
			ahead = ahead[1:]
		}
		newest := begun[0]
		if newest.Span.Last < at {
			heap.Pop(&begun)
			continue
		}

		span := gts.Span{First: at, Last: newest.Span.Last}
		if len(ahead) > 0 {
			span = span.Before(ahead[0].Span.First)
		}
		m.append(span, newest)
		if span.Last == math.MaxInt64 {
			break
		}
		at = span.Last + 1
	}
	return m
}

func (m *markerMap) append(span gts.Span, marker *Header) {
	if last := len(m.marked) - 1; last >= 0 && m.marked[last].marker == marker {
		m.marked[last].span.Last = span.Last
		return
	}
	m.marked = append(m.marked, markedSpan{span: span, marker: marker})
}

// overlapping returns the marked spans that overlap a span, which is not empty.
func (m *markerMap) overlapping(span gts.Span) []markedSpan {
	from := sort.Search(len(m.marked), func(i int) bool { return m.marked[i].span.Last >= span.First })
	to := sort.Search(len(m.marked), func(i int) bool { return m.marked[i].span.First > span.Last })
	return m.marked[from:to]
}

// newestAt returns the newest marker at a time, or nil.
func (m *markerMap) newestAt(time int64) *Header {
	if found := m.overlapping(gts.Span{First: time, Last: time}); len(found) > 0 {
		return found[0].marker
	}
	return nil
}

// anyAbove reports whether a marker with a higher version overlaps a span.
func (m *markerMap) anyAbove(span gts.Span, version keys.Version) bool {
	return slices.ContainsFunc(m.overlapping(span), func(s markedSpan) bool { return s.marker.Version > version })
}

// hidesAll reports whether the markers hide every time of a span at a version. A marker wins a tie.
func (m *markerMap) hidesAll(span gts.Span, version keys.Version) bool {
	for _, s := range m.overlapping(span) {
		if s.marker.Version < version || s.span.First > span.First {
			return false
		}
		span = span.After(s.span.Last)
	}
	return span.Empty()
}

// visible calls visit with each stretch of some points of a version that no marker hides, oldest first.
func (m *markerMap) visible(points gts.Points, version keys.Version, visit func(gts.Points)) {
	// The points below shown have been visited or hidden, and those from there up to next are visible.
	shown, next := 0, 0
	for next < points.Len() {
		ahead := m.overlapping(gts.Span{First: points.Times[next], Last: math.MaxInt64})
		if len(ahead) == 0 {
			break
		}
		first, _ := slices.BinarySearch(points.Times, ahead[0].span.First)
		first = max(first, next)
		next = sort.Search(points.Len(), func(i int) bool { return points.Times[i] > ahead[0].span.Last })
		if first == next || ahead[0].marker.Version < version {
			continue
		}
		if shown < first {
			visit(points.Slice(shown, first))
		}
		shown = next
	}
	if shown < points.Len() {
		visit(points.Slice(shown, points.Len()))
	}
}
