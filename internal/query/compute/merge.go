package compute

import (
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// Gap is what a member of a group gives at a time between two of its points.
type Gap int

// The choices.
const (
	GapLinear Gap = iota
	GapZero
	GapPrevious
	GapNothing
)

// checkEvery is how many values are merged between two calls of proceed.
const checkEvery = 1 << 14

// floatAt returns what a column gives at a time between its points next-1 and next.
func (g Gap) floatAt(c *gts.Points, next int, t int64) float64 {
	before := Float(c, next-1)
	switch g {
	case GapLinear:
		into, length := position(c, next, t)
		return before + float64(into)*(Float(c, next)-before)/float64(length)
	case GapPrevious:
		return before
	}
	return 0
}

func (g Gap) longAt(c *gts.Points, next int, t int64) int64 {
	before := int64(c.Values[next-1])
	switch g {
	case GapLinear:
		into, length := position(c, next, t)
		return before + into*(int64(c.Values[next])-before)/length
	case GapPrevious:
		return before
	}
	return 0
}

// position returns how far t is into a gap, and the gap's length. Milliseconds, where they do, leave a product more room.
func position(c *gts.Points, next int, t int64) (into, length int64) {
	into = t - c.Times[next-1]
	length = c.Times[next] - c.Times[next-1]
	if into%1000 == 0 && length%1000 == 0 {
		return into / 1000, length / 1000
	}
	return into, length
}

// timeline walks the times, within a span, at which any of some columns has a point.
type timeline struct {
	columns []gts.Points
	// next is each column's first point that is not before the current time.
	next    []int
	t, last int64
	started bool
}

func newTimeline(columns []gts.Points, span gts.Span) *timeline {
	l := &timeline{columns: columns, next: make([]int, len(columns)), last: span.Last}
	for i := range columns {
		l.next[i], _ = slices.BinarySearch(columns[i].Times, span.First)
	}
	return l
}

// advance goes to the next time, and reports whether there is one.
func (l *timeline) advance() bool {
	earliest := l.last
	found := false
	for i := range l.columns {
		if l.started && l.has(i) {
			l.next[i]++
		}
		if times := l.columns[i].Times; l.next[i] < len(times) && times[l.next[i]] <= earliest {
			earliest = times[l.next[i]]
			found = true
		}
	}
	l.t = earliest
	l.started = true
	return found
}

// has reports whether a column has a point at the current time.
func (l *timeline) has(i int) bool {
	times := l.columns[i].Times
	return l.next[i] < len(times) && times[l.next[i]] == l.t
}

// allLongs reports whether, in each column that has not ended, the points on both sides of the current time are longs.
func (l *timeline) allLongs() bool {
	for i := range l.columns {
		shapes := l.columns[i].Shapes
		after := l.next[i]
		if after == len(shapes) {
			continue
		}
		if l.has(i) {
			after++
		}
		if (after > 0 && shapes[after-1] != long) || (after < len(shapes) && shapes[after] != long) {
			return false
		}
	}
	return true
}

// Merge reduces some columns at each time in a span at which one has a point. A column takes part from its first
// point to its last. The result is a long where all the points around that time are. Now and then proceed is
// told how many points were made since its last call; its error ends the work.
func Merge(columns []gts.Points, span gts.Span, r *Reducer, gap Gap, proceed func(points int) error) (out gts.Points, err error) {
	var state State
	var longs []int64
	var doubles []float64
	work := 0 // values merged since proceed was called
	told := 0 // points that proceed knows of
	for l := newTimeline(columns, span); l.advance(); {
		if l.allLongs() {
			longs = gather(longs[:0], l, gap, func(c *gts.Points, i int) int64 { return int64(c.Values[i]) }, gap.longAt)
			AppendLong(&out, l.t, r.Longs(longs))
		} else {
			doubles = gather(doubles[:0], l, gap, Float, gap.floatAt)
			state.Reset()
			r.Add(&state, doubles)
			AppendFloat(&out, l.t, r.Result(&state))
		}
		work += len(columns)
		if work > checkEvery {
			if err := proceed(out.Len() - told); err != nil {
				return out, err
			}
			work = 0
			told = out.Len()
		}
	}
	return out, proceed(out.Len() - told)
}

// gather appends what each column that takes part gives at the timeline's time: at a point of its own, or between two.
func gather[T any](values []T, l *timeline, gap Gap, at func(*gts.Points, int) T, between func(*gts.Points, int, int64) T) []T {
	for i := range l.columns {
		c := &l.columns[i]
		next := l.next[i]
		switch {
		case l.has(i):
			values = append(values, at(c, next))
		case next > 0 && next < c.Len() && gap != GapNothing:
			values = append(values, between(c, next, l.t))
		}
	}
	return values
}

// Align calls visit at each time at which one of some columns has a point, with the value of each, or NaN.
func Align(columns []gts.Points, visit func(t int64, values []float64) error) error {
	values := make([]float64, len(columns))
	for l := newTimeline(columns, gts.AllTime()); l.advance(); {
		for i := range columns {
			values[i] = math.NaN()
			if l.has(i) {
				values[i] = Float(&columns[i], l.next[i])
			}
		}
		if err := visit(l.t, values); err != nil {
			return err
		}
	}
	return nil
}
