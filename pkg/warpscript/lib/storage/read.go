package storage

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// reading collects the points of one FETCH. The storage calls it from several goroutines.
type reading struct {
	*sample.Options
	token  string
	series []warpscript.Metadata
	// kind, unless it is Undefined, is what each value is converted to.
	kind warpscript.Kind
	// mixed keeps each value's own type.
	mixed bool
	// keepStale has stale markers read as points. Otherwise they do not even count toward a number of points.
	keepStale bool

	// mu guards the fields below, and the stack, which it asks for memory.
	mu                    sync.Mutex
	stack                 *warpscript.Stack
	points, bytes         int64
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
	// kind and mixed are those of the reading.
	kind  warpscript.Kind
	mixed bool
	// err is why the points do not make one series. It is a *warpscript.Error.
	err error
}

func (r *reading) run(s *warpscript.Stack) []*collector {
	storage, collectors := storageOf(s), make([]*collector, len(r.series))
	r.stack = s
	r.mostPoints, r.mostBytes = s.Limits.Fetch-s.Fetched, s.Limits.Memory
	r.overLimit = fmt.Errorf("the script reads more than the limit of %d points, or of %d MiB", s.Limits.Fetch, s.Limits.Memory>>20)
	for i := range collectors {
		c := &collector{series: warpscript.Series{Metadata: r.series[i], Kind: r.kind}, kind: r.kind, mixed: r.mixed}
		c.sampler, collectors[i] = r.Sampler(c.add), c
		if r.Post > 0 {
			s.Must(r.readAfter(s, storage, i, c))
		}
	}
	var err error
	if r.Count > 0 && len(r.series) > 0 && !r.ScanSpan().Empty() {
		err = storage.Read(s.Context(), r.token, r.series, r.ScanSpan(), r.Lazy(), func(i int, block *gts.Points) (bool, error) {
			c, rest := collectors[i], *r.wanted(block)
			if rest.Len() < block.Len() {
				c.noteEnds(block.Within(r.Span))
			}
			c.addAll(c.sampler.TakeAll(&rest))
			return c.sampler.AddBlock(&rest), r.count(c)
		})
	}
	if s.Fetched += r.points; errors.Is(err, r.overLimit) {
		err = r.overLimit
	}
	s.Must(err)
	if r.Count != math.MaxInt64 {
		for _, c := range collectors {
			c.dropEarlyEnds()
		}
	}
	return collectors
}

// wanted returns the points of a block that count, which may be none.
func (r *reading) wanted(block *gts.Points) *gts.Points {
	if r.keepStale {
		return block
	}
	return block.WithoutStale()
}

func (r *reading) readAfter(s *warpscript.Stack, storage warpscript.Storage, i int, c *collector) error {
	after, err := r.After(func(span gts.Span, lazy bool, visit func(*gts.Points) bool) error {
		return storage.Read(s.Context(), r.token, r.series[i:i+1], span, lazy, func(_ int, block *gts.Points) (bool, error) {
			block = r.wanted(block)
			return block.Len() == 0 || visit(block), nil
		})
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

// count charges the script for what a collector has taken since the last time.
func (r *reading) count(c *collector) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := c.bytes
	r.points += int64(c.points)
	r.bytes += int64(taken)
	c.points, c.bytes = 0, 0
	if r.points > r.mostPoints || r.bytes > r.mostBytes {
		return r.overLimit
	}
	if failure := r.stack.Catch(func() { r.stack.Alloc(taken, 1) }); failure != nil {
		return failure
	}
	return c.err
}

// add takes a point. It keeps its first error in c.err.
func (c *collector) add(p *gts.Point) {
	c.points++
	c.bytes += 2*warpscript.PointBytes + len(p.Bytes)
	if p.Kind == gts.KindHistogram {
		c.addHistogram(p)
		return
	}
	if c.mixed {
		c.encoder.Points.Append(p)
		return
	}
	if c.err != nil {
		return
	}
	point := warpscript.PointOf(p)
	if c.kind != warpscript.Undefined {
		point.Value = point.Value.As(c.kind)
	}
	// TryAppend would make text of numbers that are older than a text, so the type would depend on which point is the newest.
	if held := c.series.Kind; c.kind == warpscript.Undefined && held != warpscript.Undefined && !held.Mixes(point.Value.Kind) {
		c.refuse(fmt.Sprintf("both %s and %s values", held, point.Value.Kind))
		return
	}
	if c.series.TryAppend(point) != nil {
		c.refuse("DOUBLE values, and a LONG that no DOUBLE equals")
	}
}

// addHistogram takes a histogram as its text if strings were asked for. Scripts have no type for it, so otherwise it is refused.
func (c *collector) addHistogram(p *gts.Point) {
	if c.kind == warpscript.String && !c.mixed {
		point := warpscript.PointOf(p)
		c.bytes += len(point.Value.Text)
		c.series.Append(point)
		return
	}
	name := gts.Excerpt(gts.AppendName(nil, c.series.Class, c.series.Labels))
	c.err = &warpscript.Error{Message: fmt.Sprintf("finds that %s has native histograms, for which scripts have no type. ", name) +
		"Query them with PromQL, or read their text with FETCHSTRING"}
}

// noteEnds keeps the ticks of the stale markers among some points.
func (c *collector) noteEnds(ps gts.Points) {
	var p gts.Point
	for i := range ps.Len() {
		ps.Get(i, &p)
		if p.IsStale() {
			c.series.Ends = append(c.series.Ends, p.Time)
			c.bytes += warpscript.PointBytes
		}
	}
}

// dropEarlyEnds forgets the stale markers before the oldest point, which a count of points has not asked for.
func (c *collector) dropEarlyEnds() {
	g := &c.series
	g.Ends = slices.DeleteFunc(g.Ends, func(tick int64) bool { return g.Len() > 0 && tick < g.Ticks[g.Len()-1] })
}

// refuse notes that the series holds values which cannot go together.
func (c *collector) refuse(values string) {
	name := gts.Excerpt(gts.AppendName(nil, c.series.Class, c.series.Labels))
	c.err = &warpscript.Error{Message: fmt.Sprintf("finds that %s has %s. ", name, values) +
		"Choose a type with FETCHDOUBLE, FETCHSTRING or their kin, or keep them apart with 'typeattr' or 'encoders'"}
}

// addAll adds points from the last backwards.
func (c *collector) addAll(ps gts.Points) {
	if ps.Len() == 0 || (!c.mixed && c.addColumns(&ps)) {
		return
	}
	var p gts.Point
	for i := ps.Len() - 1; i >= 0; i-- {
		ps.Get(i, &p)
		c.add(&p)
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
