package storage

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/sample"
	"github.com/weftdb/weft/pkg/warpscript"
)

// reading collects the points of one FETCH. The storage calls it from several goroutines, so it keeps off the stack.
type reading struct {
	*sample.Options
	token  string
	series []warpscript.Metadata
	kind   warpscript.Kind
	// mixed keeps each value's own type.
	mixed bool

	points, bytes         atomic.Int64
	mostPoints, mostBytes int64
	overLimit             error
}

// collector holds the points of one series, in its encoder if the reading is mixed.
type collector struct {
	series  warpscript.Series
	encoder warpscript.Encoder
	sampler sample.Sampler
	// points and bytes are what it has taken since the reading last counted.
	points, bytes int
}

func (r *reading) run(s *warpscript.Stack) []*collector {
	storage, collectors := storageOf(s), make([]*collector, len(r.series))
	r.mostPoints, r.mostBytes = s.Limits.Fetch-s.Fetched, s.Limits.Memory
	r.overLimit = fmt.Errorf("the script reads more than the limit of %d points, or of %d MiB", s.Limits.Fetch, s.Limits.Memory>>20)
	for i := range collectors {
		c := &collector{series: warpscript.Series{Kind: r.kind}}
		c.sampler, collectors[i] = r.Sampler(func(p *gts.Point) { c.add(p, r.mixed) }), c
		if r.Post > 0 {
			s.Must(r.readAfter(s, storage, i, c))
		}
	}
	var err error
	if r.Count > 0 && len(r.series) > 0 && !r.ScanSpan().Empty() {
		err = storage.Read(s.Context(), r.token, r.series, r.ScanSpan(), r.Lazy(), func(i int, block *gts.Points) (bool, error) {
			c, rest := collectors[i], *block
			c.addAll(c.sampler.TakeAll(&rest), r.mixed)
			return c.sampler.AddBlock(&rest), r.count(c)
		})
	}
	if s.Fetched += r.points.Load(); errors.Is(err, r.overLimit) {
		err = r.overLimit
	}
	s.Must(err)
	s.Alloc(1, int(r.bytes.Load()))
	return collectors
}

func (r *reading) readAfter(s *warpscript.Stack, storage warpscript.Storage, i int, c *collector) error {
	after, err := r.After(func(span gts.Span, lazy bool, visit func(*gts.Points) bool) error {
		return storage.Read(s.Context(), r.token, r.series[i:i+1], span, lazy, func(_ int, block *gts.Points) (bool, error) { return visit(block), nil })
	})
	if err != nil {
		return err
	}
	var p gts.Point
	for j := range after.Len() {
		after.Get(j, &p)
		c.sampler.Add(&p)
	}
	return r.count(c)
}

func (r *reading) count(c *collector) error {
	points, bytes := r.points.Add(int64(c.points)), r.bytes.Add(int64(c.bytes))
	if c.points, c.bytes = 0, 0; points > r.mostPoints || bytes > r.mostBytes {
		return r.overLimit
	}
	return nil
}

func (c *collector) add(p *gts.Point, mixed bool) {
	if c.points, c.bytes = c.points+1, c.bytes+2*warpscript.PointBytes+len(p.Bytes); mixed {
		c.encoder.Points.Append(p)
	} else {
		c.series.Append(warpscript.PointOf(p))
	}
}

// addAll adds points from the last backwards.
func (c *collector) addAll(ps gts.Points, mixed bool) {
	if ps.Len() == 0 || (!mixed && c.addColumns(&ps)) {
		return
	}
	var p gts.Point
	for i := ps.Len() - 1; i >= 0; i-- {
		ps.Get(i, &p)
		c.add(&p, mixed)
	}
}

// addColumns is addAll for numbers of the series' own kind that have no place, and reports whether they are such.
func (c *collector) addColumns(ps *gts.Points) bool {
	g, shape := &c.series, ps.Shapes[0]
	kind := warpscript.Kind(shape) + warpscript.Long
	if (shape != gts.Shape(gts.KindLong) && shape != gts.Shape(gts.KindDouble)) || (g.Kind != kind && g.Kind != warpscript.Undefined) || len(g.Positions)+len(g.Elevations) > 0 {
		return false
	}
	var differs gts.Shape
	for _, other := range ps.Shapes {
		differs |= other ^ shape
	}
	if differs != 0 {
		return false
	}
	g.Kind, g.Ticks, g.Bits = kind, appendReversed(g.Ticks, ps.Times), appendReversed(g.Bits, ps.Values)
	c.points, c.bytes = c.points+ps.Len(), c.bytes+warpscript.PointBytes*ps.Len()
	return true
}

func appendReversed[T any](dst, src []T) []T {
	dst = append(dst, src...)
	slices.Reverse(dst[len(dst)-len(src):])
	return dst
}
