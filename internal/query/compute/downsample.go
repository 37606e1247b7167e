package compute

import (
	"github.com/weftdb/weft/internal/base/kernel"
	"github.com/weftdb/weft/pkg/gts"
)

// Downsample makes one double of each bucket, stamped with its start.
type Downsample struct {
	Grid    Grid
	Reducer Reducer
	// Span is the times that count. A bucket that starts before it does not.
	Span gts.Span
	// Regrid, if set, gives each series a grid of its own, from the first of its times that counts on Grid.
	Regrid func(first int64) Grid
	// Fill, if set, is the value of each empty bucket that starts in Filled.
	Fill   *float64
	Filled gts.Span
}

// counted returns the part of Span that lies in buckets which start within it.
func (d *Downsample) counted() gts.Span {
	return gts.Span{First: d.Grid.Start(firstFrom(d.Grid, d.Span.First)), Last: d.Span.Last}
}

// bucketsIn returns the first bucket that starts in a span, and how many do.
func (d *Downsample) bucketsIn(span gts.Span) (first, n int64) {
	first = firstFrom(d.Grid, span.First)
	return first, max(0, d.Grid.Index(span.Last)-first+1)
}

// fill returns a downsampled column with a value for each bucket in Filled, and no other.
func (d *Downsample) fill(c *gts.Points) (filled gts.Points) {
	first, n := d.bucketsIn(d.Filled)
	at := 0
	for index := first; index < first+n; index++ {
		t := d.Grid.Start(index)
		v := *d.Fill
		for at < c.Len() && c.Times[at] < t {
			at++
		}
		if at < c.Len() && c.Times[at] == t {
			v = Float(c, at)
		}
		AppendFloat(&filled, t, v)
	}
	return filled
}

// runLength is how many values of a bucket are reduced in one go.
const runLength = 1024

// bucketer downsamples one series, whose blocks come newest first. It holds the one bucket that an older block may add to.
//
// Rounding must not depend on where blocks end, which changes as cells are flushed and packed. So a bucket is cut into runs
// of runLength values, counted from its newest. Each run is reduced from its oldest value, and joined to the runs after it.
type bucketer struct {
	grid    Grid
	reducer *Reducer
	out     *gts.Points // newest first, until finish

	// start is that of the open bucket, if a run has been reduced into state or values are waiting.
	start          int64
	reduced        bool
	state, earlier State
	// The last waiting values of run are the part of a run that blocks have brought so far.
	run     [runLength]float64
	waiting int
}

// add takes a sorted block that is older than those before it.
func (b *bucketer) add(times []int64, values []float64) {
	length := 1
	for end := len(times); end > 0; {
		start := b.grid.Start(b.grid.Index(times[end-1]))
		from := kernel.Cut(times[:end], start, length)
		if start != b.start && (b.reduced || b.waiting > 0) {
			b.close()
		}
		if from > 0 && end < len(times) && end-from <= runLength { // a whole bucket of one run, as most are
			b.reducer.Add(&b.state, values[from:end])
			AppendFloat(b.out, start, b.reducer.Result(&b.state))
			b.state.Reset()
		} else {
			b.start = start
			b.gather(values[from:end])
		}
		length = end - from
		end = from
	}
}

// gather takes values that are older than those of the open bucket so far, and reduces the runs that they complete.
func (b *bucketer) gather(values []float64) {
	for len(values) > 0 {
		room := runLength - b.waiting
		cut := max(0, len(values)-room)
		newest := values[cut:]
		values = values[:cut]
		if len(newest) == runLength {
			b.reduce(newest)
			continue
		}
		copy(b.run[room-len(newest):], newest)
		b.waiting += len(newest)
		if b.waiting == runLength {
			b.reduceWaiting()
		}
	}
}

func (b *bucketer) reduceWaiting() {
	b.reduce(b.run[runLength-b.waiting:])
	b.waiting = 0
}

// reduce takes in a run that is older than those before it.
func (b *bucketer) reduce(run []float64) {
	if !b.reduced {
		b.reducer.Add(&b.state, run)
		b.reduced = true
		return
	}
	b.earlier.Reset()
	b.reducer.Add(&b.earlier, run)
	b.reducer.Join(&b.earlier, &b.state)
	b.state, b.earlier = b.earlier, b.state
}

func (b *bucketer) close() {
	if b.waiting > 0 {
		b.reduceWaiting()
	}
	if b.reduced {
		AppendFloat(b.out, b.start, b.reducer.Result(&b.state))
	}
	b.reduced = false
	b.state.Reset()
}

func (b *bucketer) finish() {
	b.close()
	reverse(b.out)
}
