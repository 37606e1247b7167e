package compute

import (
	"slices"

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
		t, v := d.Grid.Start(index), *d.Fill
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

// bucketer downsamples one series, whose blocks come newest first. It holds the one bucket that an older block may add to.
type bucketer struct {
	grid    Grid
	reducer *Reducer
	out     *gts.Points // newest first, until finish

	open           bool
	start          int64
	state, earlier State
}

func (b *bucketer) add(times []int64, values []float64) {
	for end, length := len(times), 1; end > 0; {
		start := b.grid.Start(b.grid.Index(times[end-1]))
		from := max(0, end-length) // buckets mostly hold as many points as the one before
		if times[from] < start || (from > 0 && times[from-1] >= start) {
			from, _ = slices.BinarySearch(times[:end], start)
		}
		if b.open && start == b.start {
			b.earlier.Reset()
			b.reducer.Add(&b.earlier, values[from:end])
			b.reducer.Join(&b.earlier, &b.state)
			b.state, b.earlier = b.earlier, b.state
		} else {
			b.close()
			b.reducer.Add(&b.state, values[from:end])
			b.open, b.start = true, start
		}
		end, length = from, end-from
	}
}

func (b *bucketer) close() {
	if b.open {
		AppendFloat(b.out, b.start, b.reducer.Result(&b.state))
	}
	b.open = false
	b.state.Reset()
}

func (b *bucketer) finish() {
	b.close()
	reverse(b.out)
}
