package listing

import (
	"slices"
	"time"

	"github.com/weftdb/weft/pkg/gts"
)

// An announcement stands for the points of a span of time, by which the Directories know when a series has any. It reaches
// past the points at hand, so that those to come need no other.
const (
	// lead is how far it reaches ahead at least. That is more than the default activity window, so a series that is written as time
	// passes is announced only when it would be anyway.
	lead = 12 * time.Minute
	// lag is how far it reaches back at least, for requests that overtake one another.
	lag = time.Minute
	// growth is by which part of its length a span is extended when a point passes it, as in a load of old data.
	growth = 4
)

// Times says for which times of points a series must have been announced.
type Times int

const (
	// AnyTimes takes any announcement, and makes undated ones.
	AnyTimes Times = iota
	// PointTimes takes only a dated announcement that stands for the times of the points.
	PointTimes
)

// serve reports whether an announcement for a span will do for points in another.
func (t Times) serve(announced, points gts.Span) bool {
	return t == AnyTimes || announced.Covers(points)
}

// chooseSpans sets a.spans. The uses of one name get the same, since the name remembers only one.
func (l *Lister) chooseSpans(a *announcement, cutoff int64, times Times, now time.Time) {
	if times == AnyTimes {
		a.spans = slices.Repeat([]gts.Span{gts.Nothing()}, len(a.uses))
		a.undated = true
		return
	}
	a.spans = l.Follower.announcedSpans(a.part.Partition, a.uses, cutoff)
	needed := a.part.SpansByName()
	for i, u := range a.uses {
		a.spans[i] = extend(a.spans[i], needed[u.Name], now.UnixMicro())
	}
}

// extend returns a span that holds some points and what was announced before. So a name's span only grows until the activity
// window ends, and requests that write far apart in time cannot take turns to replace each other's.
func extend(announced, points gts.Span, now int64) gts.Span {
	if announced.Covers(points) {
		return announced
	}
	var step int64
	if !announced.Empty() {
		step = announced.Last/growth - announced.First/growth
	}
	span := announced.Join(points)
	if points.First < announced.First {
		span.First, _ = gts.AddTime(span.First, -max(step, lag.Microseconds()))
	}
	if points.Last > announced.Last {
		if points.Last < now { // a load of old data ends at the present
			step = now - max(points.Last, now-step)
		}
		span.Last, _ = gts.AddTime(span.Last, max(step, lead.Microseconds()))
	}
	return span
}
