package sample

import (
	"math"
	"math/rand/v2"

	"github.com/weftdb/weft/pkg/gts"
)

// Sampler picks the points of one series that the options ask for, and hands them to out.
type Sampler struct {
	options *Options
	out     func(*gts.Point)

	// left is how many more points may go out, and preLeft how many of them from before the range.
	left, preLeft  int64
	toSkip, toStep int64
	window         gts.Span // where timestep lets the next point lie

	previous gts.Point // with its own bytes
	started  bool
	heldBack bool // previous was a repeat, and is due only if it turns out the oldest
}

// Sampler returns one for a series.
func (o *Options) Sampler(out func(*gts.Point)) Sampler {
	return Sampler{options: o, out: out, left: o.Count, toSkip: o.Skip, preLeft: o.Pre, window: gts.AllTime()}
}

// TakeAll takes off the end of a block the points that all go out, if the options drop none.
func (s *Sampler) TakeAll(block *gts.Points) gts.Points {
	if s.toSkip > 0 || s.options.thins() {
		return gts.Points{}
	}
	inRange := block.Within(s.options.Span)
	taken := int(min(s.left, int64(inRange.Len())))
	s.left -= int64(taken)
	*block = block.Slice(0, block.Len()-taken)
	return inRange.Slice(inRange.Len()-taken, inRange.Len())
}

// AddBlock takes points of the range or before it, and reports whether older ones are wanted.
func (s *Sampler) AddBlock(block *gts.Points) bool {
	var p gts.Point
	for i := block.Len() - 1; i >= 0 && s.left > 0; i-- {
		switch t := block.Times[i]; {
		case t < s.options.Span.First:
			s.preLeft--
			if s.preLeft == 0 { // this point is the last
				s.left = 1
			}
		case !s.keeps(t):
			continue
		}
		block.Get(i, &p)
		s.Add(&p)
	}
	return s.left > 0
}

// keeps applies skip, timestep, step and sample, in that order.
func (s *Sampler) keeps(t int64) bool {
	if s.toSkip > 0 {
		s.toSkip--
		return false
	}
	if s.options.Timestep > 1 {
		if !s.window.Contains(t) {
			return false
		}
		nearest, _ := gts.AddTime(t, 1-s.options.Timestep)
		s.window = s.window.Before(nearest)
	}
	if s.toStep > 0 {
		s.toStep--
		return false
	}
	s.toStep = s.options.Step - 1
	return s.options.Sample == 1 || rand.Float64() < s.options.Sample
}

// Add counts a point and passes it on, unless dedup drops it.
func (s *Sampler) Add(p *gts.Point) {
	s.left--
	if s.options.Dedup {
		s.heldBack = s.started && p.Place == s.previous.Place && sameValue(p.Value, s.previous.Value)
		own := append(s.previous.Bytes[:0], p.Bytes...)
		s.previous = *p
		s.previous.Bytes = own
		s.started = true
	}
	if !s.heldBack {
		s.out(p)
	}
}

// Finish ends the series.
func (s *Sampler) Finish() {
	if s.heldBack {
		s.out(&s.previous)
	}
}

func sameValue(a, b gts.Value) bool {
	isNaN := func(v gts.Value) bool { return v.Kind == gts.KindDouble && math.IsNaN(math.Float64frombits(v.Bits)) }
	return a.Equal(b) || (isNaN(a) && isNaN(b))
}
