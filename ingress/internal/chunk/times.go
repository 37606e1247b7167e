package chunk

import (
	"iter"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Outside yields the points that lie outside some times. It reads none if the spans of the uses show that there is no such point.
func (p *Part) Outside(times gts.Span) iter.Seq[*record.PointsReader] {
	return func(yield func(*record.PointsReader) bool) {
		reachesOut := func(span gts.Span) bool { return !span.Empty() && !times.Covers(span) }
		if !slices.ContainsFunc(p.Spans, reachesOut) || len(p.Points.Payload) == 0 {
			return
		}
		var points record.PointsReader
		for points.Reset(p.Points.Payload); points.Next(); {
			if liesOutside(&points, times) && !yield(&points) {
				return
			}
		}
	}
}

// liesOutside reports whether a point is dated outside some times. A companion's point at the end of time, such as a value of
// KVSTORE, has no date.
func liesOutside(point *record.PointsReader, times gts.Span) bool {
	undated := point.Time == math.MaxInt64 && point.ID.IsCompanion()
	return !undated && !times.Contains(point.Time)
}

// CountOutside returns how many points lie before some times, and how many after. It reads none if they all lie on one side,
// as in a load of old data.
func (p *Part) CountOutside(times gts.Span) (before, after int) {
	all := gts.Nothing()
	for _, span := range p.Spans {
		all = all.Join(span)
	}
	switch {
	case all.Last < times.First:
		return p.count, 0
	case all.First > times.Last && all.Last < math.MaxInt64:
		return 0, p.count
	}
	for point := range p.Outside(times) {
		if point.Time < times.First {
			before++
		} else {
			after++
		}
	}
	return before, after
}

// DropOutside removes the points that lie outside some times, and returns how many. A series that loses all its points
// is not listed, and the others are listed only for the times that they keep.
func (p *Part) DropOutside(times gts.Span) int {
	lostAny := map[keys.ID]bool{}
	kept := map[uint64]gts.Span{} // by labels id
	drops := func(_ int, point *record.PointsReader) bool {
		if liesOutside(point, times) {
			lostAny[point.ID] = true
			return true
		}
		span := gts.Span{First: point.Time, Last: point.Time}
		if earlier, known := kept[point.ID.Labels]; known {
			span = span.Join(earlier)
		}
		kept[point.ID.Labels] = span
		return false
	}
	dropped := p.DropPoints(drops, func(id keys.ID) bool { return lostAny[id] })

	for i, u := range p.Uses {
		span, hasPoints := kept[u.Name.LabelsID]
		p.Spans[i] = p.Spans[i].Intersect(span)
		if !hasPoints || p.Spans[i].Empty() {
			p.Spans[i] = gts.Nothing()
		}
	}
	return dropped
}
