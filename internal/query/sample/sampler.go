package sample

import (
	"math"
	"math/rand/v2"

	"github.com/weftdb/weft/pkg/gts"
)

// Sampler picks the points of one series that the options ask for, and hands them to out.
type Sampler struct {
	*Options
	out func(*gts.Point)

	left, toSkip, toStep, preLeft int64
	window                        gts.Span // where timestep lets the next point lie

	previous gts.Point // with its own bytes
	started  bool
	heldBack bool // previous was a repeat, and is due only if it turns out the oldest
}

// Sampler returns one for a series.
func (o *Options) Sampler(out func(*gts.Point)) Sampler {
	return Sampler{Options: o, out: out, left: o.Count, toSkip: o.Skip, preLeft: o.Pre, window: gts.AllTime()}
}

// TakeAll takes off the end of a block the points that all go out, if the options drop none.
func (s *Sampler) TakeAll(block *gts.Points) (all gts.Points) {
	if s.toSkip > 0 || s.Step > 1 || s.Timestep > 1 || s.Sample < 1 || s.Dedup {
		return all
	}
	all = block.Within(s.Span)
	all = all.Slice(all.Len()-int(min(s.left, int64(all.Len()))), all.Len())
	*block, s.left = block.Slice(0, block.Len()-all.Len()), s.left-int64(all.Len())
	return all
}

// AddBlock takes points of the range or before it, and reports whether older ones are wanted.
func (s *Sampler) AddBlock(block *gts.Points) bool {
	var p gts.Point
	for i := block.Len() - 1; i >= 0 && s.left > 0; i-- {
		if t := block.Times[i]; t < s.Span.First {
			if s.preLeft--; s.preLeft == 0 {
				s.left = 1
			}
		} else if !s.keeps(t) {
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
	if s.Timestep > 1 {
		if !s.window.Contains(t) {
			return false
		}
		nearest, _ := gts.AddTime(t, 1-s.Timestep)
		s.window = s.window.Before(nearest)
	}
	if s.toStep > 0 {
		s.toStep--
		return false
	}
	s.toStep = s.Step - 1
	return s.Sample == 1 || rand.Float64() < s.Sample
}

// Add counts a point and passes it on, unless dedup drops it.
func (s *Sampler) Add(p *gts.Point) {
	if s.left--; s.Dedup {
		s.heldBack = s.started && p.Place == s.previous.Place && sameValue(p.Value, s.previous.Value)
		bytes := append(s.previous.Bytes[:0], p.Bytes...)
		s.previous, s.started = *p, true
		s.previous.Bytes = bytes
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
