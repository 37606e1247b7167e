package frameworks

import (
	"math"
	"slices"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

// bucketizerPrefix starts the names of the aggregators that look at nothing but their window, and run no macro.
const bucketizerPrefix = "bucketizer."

// bucketSink implements ws.Sink for one call of BUCKETIZE.
type bucketSink struct {
	bucketizer *aggregator
	asked      ws.Buckets
	// mostBuckets is the script's limit.
	mostBuckets int64
}

// bucketSinkOf is the Sink of BUCKETIZE. It takes fetched series that are all that the call has, for a standard bucketizer.
func bucketSinkOf(rehearsal *ws.Stack, fetched *ws.Sunk) ws.Sink {
	params := bucketizeParameters(rehearsal)
	sunk, _ := params[0].(*ws.Sunk)
	a, _ := params[1].(*aggregator)
	if len(params) != 5 || sunk != fetched || a == nil || !strings.HasPrefix(a.name, bucketizerPrefix) {
		return nil
	}
	return &bucketSink{bucketizer: a, asked: askedBuckets(rehearsal, params[2:]), mostBuckets: rehearsal.Limits.Buckets}
}

// NewDrain implements ws.Sink.
func (k *bucketSink) NewDrain(use func(func(*ws.Stack)) *ws.Error) ws.Drain {
	d := &bucketDrain{sink: k, use: use}
	d.Reset()
	return d
}

// bucketDrain implements ws.Drain. Of a series it holds the results so far, and the points of the oldest bucket, to which
// the next piece may add. If the buckets depend on the oldest point, it holds every point.
type bucketDrain struct {
	sink *bucketSink
	use  func(func(*ws.Stack)) *ws.Error

	// oldest and newest are the extent of the pieces so far.
	oldest, newest int64
	// held and out are newest first, and keep their memory from one series to the next.
	held, out ws.Series
	// failure is the bucketizer's first.
	failure *ws.Error

	// heldText is the bytes of the strings in held, and mostBytes the most that held and out have taken.
	heldText, mostBytes int
	uncharged           int
}

// Reset implements ws.Drain.
func (d *bucketDrain) Reset() {
	d.oldest, d.newest = math.MaxInt64, math.MinInt64
	d.failure = nil
	d.dropHeld()
	d.out.Truncate()
	d.out.Kind = ws.Undefined
}

// Take implements ws.Drain.
func (d *bucketDrain) Take(piece *ws.Series) *ws.Error {
	d.oldest = piece.Ticks[0]
	d.newest = max(d.newest, piece.Ticks[piece.Len()-1])
	switch {
	case d.failure != nil:
	case d.knowsBucketEnds():
		d.cut(piece)
	default:
		d.hold(piece, 0, piece.Len())
	}
	d.noteGrowth()
	if d.failure != nil && d.failure.Fatal {
		return d.failure
	}
	return nil
}

// knowsBucketEnds reports whether older points can change nothing about the buckets that have ended by now.
// Before time 0, rounding the last bucket may push the oldest ones out.
func (d *bucketDrain) knowsBucketEnds() bool {
	asked := d.sink.asked
	return asked.Span > 0 && (asked.Last != 0 || d.newest >= 0)
}

// cut reduces the buckets that a piece ends, and holds the rest of it.
func (d *bucketDrain) cut(piece *ws.Series) {
	b := completeBuckets(d.sink.asked, d.oldest, d.newest)
	n := after(piece.Ticks, b.Last)
	if d.held.Len() > 0 {
		from := firstOfBucket(b, piece.Ticks[:n], bucketEnd(b, d.held.Ticks[0]), 0)
		d.hold(piece, from, n)
		n = from
	}
	if n == 0 {
		return
	}
	d.reduceHeld(b)
	inOldest := after(piece.Ticks[:n], bucketEnd(b, d.oldest))
	d.reduce(piece, inOldest, n, b)
	d.hold(piece, 0, inOldest)
}

// bucketEnd returns the end of the bucket that has a tick, which is not after the last.
func bucketEnd(b ws.Buckets, tick int64) int64 {
	return tick + int64(uint64(b.Last-tick)%uint64(b.Span))
}

// hold adds points from to to-1 of a piece to those that are held.
func (d *bucketDrain) hold(piece *ws.Series, from, to int) {
	held := &d.held
	held.Kind = piece.Kind
	if bare(piece) && bare(held) {
		held.AppendBackward(piece.Ticks[from:to], piece.Bits[from:to])
		return
	}
	for i := to - 1; i >= from; i-- {
		p := piece.At(i)
		held.Append(p)
		d.heldText += len(p.Value.Text)
	}
}

func (d *bucketDrain) reduceHeld(b ws.Buckets) {
	d.held.Reverse()
	d.reduce(&d.held, 0, after(d.held.Ticks, b.Last), b)
	d.noteGrowth()
	d.dropHeld()
}

func (d *bucketDrain) dropHeld() {
	d.held.Truncate()
	d.heldText = 0
}

// reduce adds the results for points from to to-1 of g, which are whole buckets and not after the last.
func (d *bucketDrain) reduce(g *ws.Series, from, to int, b ws.Buckets) {
	if from == to || d.failure != nil {
		return
	}
	a := d.sink.bucketizer
	if a.isQuickFor(g) && placeless(&d.out) {
		walk := walkOver(b, g.Ticks[from:to])
		walk.appendQuickly(&d.out, a, g, from)
		return
	}
	d.failure = d.use(func(s *ws.Stack) {
		w := &agg.Window{Series: *g.View(from, to), Stack: s}
		walk := walkOver(b, w.Ticks)
		walk.appendEach(&d.out, a, w)
	})
}

// Finish implements ws.Drain.
func (d *bucketDrain) Finish(g *ws.Series) *ws.Error {
	b := completeBuckets(d.sink.asked, d.oldest, d.newest)
	if err := refusalOf(b, d.sink.mostBuckets); err != nil {
		return err
	}
	d.reduceHeld(b)
	if d.failure != nil {
		return d.failure
	}
	out := &d.out
	g.Buckets, g.Kind = b, out.Kind
	g.Ticks, g.Bits, g.Texts = ownCopy(out.Ticks), ownCopy(out.Bits), ownCopy(out.Texts)
	g.Positions, g.Elevations = ownCopy(out.Positions), ownCopy(out.Elevations)
	d.uncharged += columnBytes(g)
	return nil
}

// ownCopy returns a copy that keeps nothing of the column alive.
func ownCopy[T any](column []T) []T {
	if len(column) == 0 {
		return nil
	}
	return slices.Clone(column)
}

func columnBytes(g *ws.Series) int {
	return 8*(cap(g.Ticks)+cap(g.Bits)+cap(g.Positions)+cap(g.Elevations)) + 16*cap(g.Texts)
}

func (d *bucketDrain) noteGrowth() {
	bytes := columnBytes(&d.held) + d.heldText + columnBytes(&d.out)
	if bytes > d.mostBytes {
		d.uncharged += bytes - d.mostBytes
		d.mostBytes = bytes
	}
}

// Uncharged implements ws.Drain.
func (d *bucketDrain) Uncharged() int {
	bytes := d.uncharged
	d.uncharged = 0
	return bytes
}
