package egress

import (
	"math"
	"math/rand/v2"

	"github.com/weftdb/weft/pkg/gts"
)

// sampler picks the points of one series that the options ask for, and hands them to out.
type sampler struct {
	*options
	out func(*gts.Point)

	left, toSkip, toStep, preLeft int64
	window                        gts.Span // where timestep lets the next point lie

	previous gts.Point // with its own bytes
	started  bool
	heldBack bool // previous was a repeat, and is due only if it turns out the oldest
}

func newSampler(o *options, out func(*gts.Point)) sampler {
	return sampler{options: o, out: out, left: o.count, toSkip: o.skip, preLeft: o.pre, window: gts.AllTime()}
}

// takeAll takes off the end of a block the points that all go out, if the options drop none.
func (s *sampler) takeAll(block *gts.Points) (all gts.Points) {
	if s.toSkip > 0 || s.step > 1 || s.timestep > 1 || s.sample < 1 || s.dedup {
		return all
	}
	all = block.Within(s.span)
	all = all.Slice(all.Len()-int(min(s.left, int64(all.Len()))), all.Len())
	*block, s.left = block.Slice(0, block.Len()-all.Len()), s.left-int64(all.Len())
	return all
}

// addBlock takes points of the range or before it, and reports whether older ones are wanted.
func (s *sampler) addBlock(block *gts.Points) bool {
	var p gts.Point
	for i := block.Len() - 1; i >= 0 && s.left > 0; i-- {
		if t := block.Times[i]; t < s.span.First {
			if s.preLeft--; s.preLeft == 0 {
				s.left = 1
			}
		} else if !s.keeps(t) {
			continue
		}
		block.Get(i, &p)
		s.add(&p)
	}
	return s.left > 0
}

// keeps applies skip, timestep, step and sample, in that order.
func (s *sampler) keeps(t int64) bool {
	if s.toSkip > 0 {
		s.toSkip--
		return false
	}
	if s.timestep > 1 {
		if !s.window.Contains(t) {
			return false
		}
		nearest, _ := gts.AddTime(t, 1-s.timestep)
		s.window = s.window.Before(nearest)
	}
	if s.toStep > 0 {
		s.toStep--
		return false
	}
	s.toStep = s.step - 1
	return s.sample == 1 || rand.Float64() < s.sample
}

// add counts a point and passes it on, unless dedup drops it.
func (s *sampler) add(p *gts.Point) {
	if s.left--; s.dedup {
		s.heldBack = s.started && p.Place == s.previous.Place && sameValue(p.Value, s.previous.Value)
		bytes := append(s.previous.Bytes[:0], p.Bytes...)
		s.previous, s.started = *p, true
		s.previous.Bytes = bytes
	}
	if !s.heldBack {
		s.out(p)
	}
}

func (s *sampler) finish() {
	if s.heldBack {
		s.out(&s.previous)
	}
}

func sameValue(a, b gts.Value) bool {
	isNaN := func(v gts.Value) bool { return v.Kind == gts.KindDouble && math.IsNaN(math.Float64frombits(v.Bits)) }
	return a.Equal(b) || (isNaN(a) && isNaN(b))
}
