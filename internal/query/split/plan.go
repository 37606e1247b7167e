package split

import (
	"cmp"
	"iter"
	"slices"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// seriesCost is the points that could be read in the time it takes to look for a series.
	seriesCost = 64
	// mostSeries is about the most in one part.
	mostSeries = 10_000
)

// Series is one with its points in the span that is read.
type Series struct {
	ID     keys.ID
	Points int64
}

// Cost is the work of reading it, in points.
func (s Series) Cost() int64 { return s.Points + seriesCost }

// Pack puts whole series, which are in row order, into parts of equal cost, at most about target.
func Pack(series []Series, span gts.Span, target int64) (parts []Part) {
	for run := range evenRuns(series, target, func(s Series) int64 { return max(s.Cost(), target/mostSeries) }) {
		part := Part{Span: span, IDs: make([]keys.ID, len(run))}
		for i, s := range run {
			part.IDs[i] = s.ID
		}
		parts = append(parts, part)
	}
	return parts
}

// Cut cuts one series by time into parts of equal weight, at most about target. They cover the span, and do not overlap.
func Cut(id keys.ID, weights []cells.Weight, span gts.Span, target int64) []Part {
	slices.SortFunc(weights, func(a, b cells.Weight) int { return cmp.Compare(a.From, b.From) })
	parts := []Part{{IDs: []keys.ID{id}, Span: span}}
	for run := range evenRuns(weights, target, func(w cells.Weight) int64 { return w.Points }) {
		last := &parts[len(parts)-1]
		if from := run[0].From; from > max(last.Span.First, weights[0].From) {
			last.Span.Last = from - 1
			last.Partial = true
			parts = append(parts, Part{IDs: last.IDs, Span: gts.Span{First: from, Last: span.Last}, Partial: true})
		}
	}
	return parts
}

// evenRuns shares items out among as few runs as target allows. Each goes to the run in which its middle falls.
func evenRuns[T any](items []T, target int64, cost func(T) int64) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		var total int64
		for _, item := range items {
			total += cost(item)
		}
		runs := 1 + max(total-1, 0)/target
		each := 1 + total/runs
		var before int64  // the cost of the items so far
		var current int64 // the run of the item before
		from := 0         // the first item of that run
		for i, item := range items {
			run := (before + cost(item)/2) / each
			if run != current && i > from {
				if !yield(items[from:i]) {
					return
				}
				from = i
			}
			before += cost(item)
			current = run
		}
		if from < len(items) {
			yield(items[from:])
		}
	}
}
