package sample

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// The fewest and the most points that an outline may be asked for.
const (
	MinOutline = 2 * perSlice
	MaxOutline = 50_000
)

const (
	perSlice = 4
	// sliceBytes is about the size of a slice.
	sliceBytes = 320
	// maxOutlineBytes bounds the strings and binaries of one outline.
	maxOutlineBytes = 1 << 20
)

// Outline reduces a series to the points that a chart of it needs, in one pass and with bounded memory.
//
// A series that fits is kept whole. Otherwise time is cut into equal slices, the narrowest power of two of ticks with which
// it fits, and each slice keeps its newest and oldest points and those with the least and the greatest number. So no spike is
// lost. A slice without numbers keeps instead the newest point whose value differs from that of its newest.
type Outline struct {
	// Most is the number of points to keep, at least MinOutline.
	Most int

	slices []slice // the newest first; until coarse is set, one for each point
	coarse bool
	shift  uint
	bytes  int
	seen   int64
}

// Bytes returns about the memory that the outline takes.
func (o *Outline) Bytes() int { return cap(o.slices)*sliceBytes + o.bytes }

// slice holds points whose bytes are its own, and never change.
type slice struct {
	newest, oldest, low, high gts.Point
	// least and greatest are the numbers of low and high, or NaN if there is none.
	least, greatest float64
}

func numberOf(p *gts.Point) float64 {
	switch p.Kind {
	case gts.KindLong:
		return float64(int64(p.Bits))
	case gts.KindDouble:
		return math.Float64frombits(p.Bits)
	default:
		return math.NaN()
	}
}

// take widens the slice by a point that is no newer than its oldest.
func (s *slice) take(p *gts.Point) {
	switch n := numberOf(p); {
	case math.IsNaN(n):
		if math.IsNaN(s.least) && s.low.Value.Equal(s.newest.Value) {
			s.low, s.high = *p, *p
		}
	case math.IsNaN(s.least):
		s.low, s.high = *p, *p
		s.least, s.greatest = n, n
	case n < s.least:
		s.low = *p
		s.least = n
	case n > s.greatest:
		s.high = *p
		s.greatest = n
	}
	s.oldest = *p
}

// points returns its distinct points, the newest first.
func (s *slice) points(room *[perSlice]*gts.Point) []*gts.Point {
	*room = [...]*gts.Point{&s.newest, &s.low, &s.high, &s.oldest}
	slices.SortFunc(room[:], func(a, b *gts.Point) int { return cmp.Compare(b.Time, a.Time) })
	return slices.CompactFunc(room[:], func(a, b *gts.Point) bool { return a.Time == b.Time })
}

func (s *slice) size() int {
	if s.newest.Time == s.oldest.Time {
		return len(s.newest.Bytes)
	}
	return len(s.newest.Bytes) + len(s.low.Bytes) + len(s.oldest.Bytes)
}

// Add takes a point that is older than those before it.
func (o *Outline) Add(p *gts.Point) {
	o.seen++
	if p.Kind.HasBytes() {
		own := *p
		own.Bytes = slices.Clone(p.Bytes)
		p = &own
	}
	o.place(p)
	for !o.fits() {
		o.coarsen()
	}
}

func (o *Outline) fits() bool {
	mostSlices := o.Most
	if o.coarse {
		mostSlices /= perSlice
	}
	return len(o.slices) <= mostSlices && o.bytes <= maxOutlineBytes
}

func (o *Outline) place(p *gts.Point) {
	if n := len(o.slices); n > 0 && o.slices[n-1].newest.Time>>o.shift == p.Time>>o.shift {
		s := &o.slices[n-1]
		o.bytes -= s.size()
		s.take(p)
		o.bytes += s.size()
		return
	}
	n := numberOf(p)
	o.slices = append(o.slices, slice{newest: *p, oldest: *p, low: *p, high: *p, least: n, greatest: n})
	o.bytes += len(p.Bytes)
}

// coarsen doubles the width of the slices.
func (o *Outline) coarsen() {
	before := o.slices
	o.slices = o.slices[:0]
	o.bytes = 0
	o.coarse = true
	o.shift++
	var room [perSlice]*gts.Point
	var s slice // a copy, since its place may be written over
	for _, s = range before {
		for _, p := range s.points(&room) {
			o.place(p)
		}
	}
}

// Reduced returns the number of points added, if some of them may have been left out, and otherwise 0.
func (o *Outline) Reduced() int64 {
	if o.coarse {
		return o.seen
	}
	return 0
}

// Finish hands out the points that were kept, the newest first, and empties the outline for another series.
func (o *Outline) Finish(out func(*gts.Point)) {
	var room [perSlice]*gts.Point
	for i := range o.slices {
		for _, p := range o.slices[i].points(&room) {
			out(p)
		}
	}
	*o = Outline{Most: o.Most, slices: o.slices[:0]}
}
