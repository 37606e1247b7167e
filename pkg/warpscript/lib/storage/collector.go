package storage

import (
	"fmt"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// A collector has the reading count once it has taken so many points or bytes.
const (
	countEveryPoints = 4096
	countEveryBytes  = 64 << 10
)

// collector takes the points of one series at a time, newest first. It is for one goroutine.
type collector struct {
	reading *reading
	// addPoint is the method add, for the sampler.
	addPoint func(*gts.Point)
	// points and bytes are what it has taken since the reading last counted.
	points, bytes int
	// err is why the points do not make one series, or the sink's fatal error. It is a *warpscript.Error.
	err error

	// index is that of the current series, or -1.
	index   int
	sampler sample.Sampler
	// The points go to series, or to encoder if the reading is mixed.
	series  *warpscript.Series
	encoder *warpscript.Encoder

	// drain is set if the reading has a sink. Then series is piece, which holds no more than a block.
	drain warpscript.Drain
	piece warpscript.Series
	// pieceBytes is the most that piece has taken.
	pieceBytes int
	// view lends the drain the columns of a block.
	view warpscript.Series
	// drained is the kind of what the drain has been given of the current series, or Undefined.
	drained warpscript.Kind
	// seriesPoints is how many points of the current series have counted.
	seriesPoints int
}

func newCollector(r *reading) *collector {
	c := &collector{reading: r, index: -1}
	c.addPoint = c.add
	if r.sink != nil {
		c.drain = r.sink.NewDrain(r.useStack)
	}
	return c
}

// begin starts on a series.
func (c *collector) begin(index int) {
	r := c.reading
	c.index = index
	c.sampler = r.Sampler(c.addPoint)
	c.series = r.series[index]
	c.seriesPoints = 0
	switch {
	case r.mixed:
		c.encoder = &warpscript.Encoder{Metadata: c.series.Metadata}
		r.encoders[index] = c.encoder
	case c.drain != nil:
		c.drain.Reset()
		c.drained = warpscript.Undefined
		c.series = &c.piece
		c.series.Truncate()
	}
	c.series.Kind = r.kind
	if r.outcomes[index] == widened {
		c.series.Kind = warpscript.Double
		r.outcomes[index] = noPoints
	}
}

// addBlock takes a block of the current series, and reports whether older ones are wanted.
func (c *collector) addBlock(block *gts.Points) (more bool, err error) {
	r := c.reading
	pointsBefore := c.points
	rest := *r.wanted(block)
	if rest.Len() < block.Len() && c.drain == nil {
		c.noteEnds(block.Within(r.Span))
	}
	c.addAll(c.sampler.TakeAll(&rest))
	more = c.sampler.AddBlock(&rest)
	c.seriesPoints += c.points - pointsBefore
	if c.drained == warpscript.Long && c.series.Kind == warpscript.Double {
		c.abandon()
		return false, nil
	}
	if c.drain != nil && c.piece.Len() > 0 {
		c.pourPiece(len(block.Blob))
	}
	if c.err != nil || c.points >= countEveryPoints || c.bytes >= countEveryBytes {
		return more, r.count(c)
	}
	return more, nil
}

// abandon leaves the current series to be read again, which will count its points and meet its error anew.
func (c *collector) abandon() {
	c.reading.outcomes[c.index] = widened
	c.points -= c.seriesPoints
	c.err = nil
	c.index = -1
}

// pourPiece empties the piece into the drain. Its strings have up to that many bytes.
func (c *collector) pourPiece(textBytes int) {
	bytes := 2*warpscript.PointBytes*c.piece.Len() + textBytes
	if bytes > c.pieceBytes {
		c.bytes += bytes - c.pieceBytes
		c.pieceBytes = bytes
	}
	c.piece.Reverse()
	c.pour(&c.piece)
	c.piece.Truncate()
}

// pour gives the drain some sorted points.
func (c *collector) pour(piece *warpscript.Series) {
	c.drained = piece.Kind
	if fatal := c.drain.Take(piece); fatal != nil {
		c.err = fatal
	}
	c.bytes += c.drain.Uncharged()
}

// finish completes the current series, if there is one.
func (c *collector) finish() error {
	r, index := c.reading, c.index
	if index < 0 {
		return nil
	}
	c.index = -1
	if c.drained != warpscript.Undefined || c.series.Len() > 0 || (r.mixed && c.encoder.Points.Len() > 0) {
		r.outcomes[index] = somePoints
	}
	if c.drained == warpscript.Undefined {
		if r.Count != math.MaxInt64 {
			c.dropEarlyEnds()
		}
		return nil
	}
	failure := c.drain.Finish(r.series[index])
	c.bytes += c.drain.Uncharged()
	if failure == nil {
		return nil
	}
	if failure.Fatal {
		return failure
	}
	r.noteSinkFailure(index, failure)
	return nil
}

// add takes a point. It keeps its first error in c.err.
func (c *collector) add(p *gts.Point) {
	c.points++
	if c.drain == nil {
		c.bytes += 2*warpscript.PointBytes + len(p.Bytes)
	}
	if p.Kind == gts.KindHistogram {
		c.addHistogram(p)
		return
	}
	if c.reading.mixed {
		c.encoder.Points.Append(p)
		return
	}
	if c.err != nil {
		return
	}
	point, forced := warpscript.PointOf(p), c.reading.kind
	if forced != warpscript.Undefined {
		point.Value = point.Value.As(forced)
	}
	// TryAppend would make text of numbers that are older than a text, so the type would depend on which point is the newest.
	if held := c.series.Kind; forced == warpscript.Undefined && held != warpscript.Undefined && !held.Mixes(point.Value.Kind) {
		c.refuse(fmt.Sprintf("both %s and %s values", held, point.Value.Kind))
		return
	}
	if c.series.TryAppend(point) != nil {
		c.refuse("DOUBLE values, and a LONG that no DOUBLE equals")
	}
}

// addHistogram takes a histogram as its text if strings were asked for. Scripts have no type for it, so otherwise it is refused.
func (c *collector) addHistogram(p *gts.Point) {
	if c.reading.kind == warpscript.String && !c.reading.mixed {
		point := warpscript.PointOf(p)
		if c.drain == nil {
			c.bytes += len(point.Value.Text)
		}
		c.series.Append(point)
		return
	}
	c.err = &warpscript.Error{Message: fmt.Sprintf("finds that %s has native histograms, for which scripts have no type. ", c.name()) +
		"Query them with PromQL, or read their text with FETCHSTRING"}
}

func (c *collector) name() string {
	g := c.reading.series[c.index]
	return gts.Excerpt(gts.AppendName(nil, g.Class, g.Labels))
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
	g := c.series
	g.Ends = slices.DeleteFunc(g.Ends, func(tick int64) bool { return g.Len() > 0 && tick < g.Ticks[g.Len()-1] })
}

// refuse notes that the series holds values which cannot go together.
func (c *collector) refuse(values string) {
	c.err = &warpscript.Error{Message: fmt.Sprintf("finds that %s has %s. ", c.name(), values) +
		"Choose a type with FETCHDOUBLE, FETCHSTRING or their kin, or keep them apart with 'typeattr' or 'encoders'"}
}

// addAll adds points from the last backwards.
func (c *collector) addAll(ps gts.Points) {
	if ps.Len() == 0 || (!c.reading.mixed && c.addColumns(&ps)) {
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
	g, shape := c.series, ps.Shapes[0]
	kind := warpscript.Kind(shape) + warpscript.Long
	switch {
	case shape != gts.Shape(gts.KindLong) && shape != gts.Shape(gts.KindDouble):
		return false
	case g.Kind != kind && g.Kind != warpscript.Undefined:
		return false
	case len(g.Positions)+len(g.Elevations) > 0 || !ps.OneShape():
		return false
	}
	g.Kind = kind
	c.points += ps.Len()
	if c.drain != nil {
		c.view.Kind, c.view.Ticks, c.view.Bits = kind, ps.Times, ps.Values
		c.pour(&c.view)
		return true
	}
	g.AppendBackward(ps.Times, ps.Values)
	c.bytes += warpscript.PointBytes * ps.Len()
	return true
}
