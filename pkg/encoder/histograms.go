package encoder

import (
	"encoding/binary"
	"math"

	"github.com/weftdb/weft/pkg/gts"
)

// Histograms are stored as three columns. Their layouts, which seldom change, are kept as text is, each behind its number of counts.
// The bits of their sums follow, and then by how much each count misses its forecast.
// Bytes that are no histogram are kept whole in place of a layout, with no counts.

// forecast predicts the counts of a block's histograms from those before them that have the same layout.
type forecast struct {
	layout int64
	// last has each count of the histogram before, and step about how much it has been rising.
	last, step []int64
	// seen is how many histograms in a row have had the layout.
	seen int
}

// next makes ready for a histogram with the layout of that index, and so many counts.
func (f *forecast) next(layout int64, counts int) {
	if f.seen == 0 || layout != f.layout {
		f.layout = layout
		f.seen = 0
		f.last, f.step = zeroed(f.last, counts), zeroed(f.step, counts)
	}
	f.seen++
}

func (f *forecast) predict(i int) int64 { return f.last[i] + f.step[i] }

func (f *forecast) learn(i int, count int64) {
	switch rise := count - f.last[i]; {
	case f.seen == 1 || rise < 0:
		f.step[i] = 0
	case f.seen == 2:
		f.step[i] = rise
	default:
		f.step[i] += (rise - f.step[i]) / 4
	}
	f.last[i] = count
}

// histogramWriter is the working memory for writing the columns.
type histogramWriter struct {
	histogram gts.Histogram
	forecast  forecast
	entry     []byte

	// layouts has an entry for each histogram of a block, and lengths its number of counts.
	layouts gts.Points
	lengths []int

	indexes, sums, counts []int64
	countEnds             []int
}

// writeHistograms writes the columns. ends says where the histograms of each block end.
func (w *cellWriter) writeHistograms(ps *gts.Points, ends []int) {
	h := made(&w.histograms)
	h.indexes, h.sums, h.counts, h.countEnds = h.indexes[:0], h.sums[:0], h.counts[:0], h.countEnds[:0]
	for b, end := range w.ends {
		firstIndex, firstCount := len(h.indexes), len(h.counts)
		h.takeApart(new(ps.Slice(w.start(b), end)))
		w.ints.blocks[b], h.indexes = w.dictionary.write(w.ints.blocks[b], h.indexes, &h.layouts, gts.KindHistogram)
		h.subtractForecasts(h.indexes[firstIndex:], h.counts[firstCount:])
		h.countEnds = append(h.countEnds, len(h.counts))
	}
	if len(h.counts) == 0 { // no column may be empty, and a constant one adds nothing to the blocks
		h.counts = append(h.counts, 0)
	}
	w.ints.write(h.indexes, ends)
	w.ints.write(h.sums, ends)
	w.ints.write(h.counts, h.countEnds)
}

// takeApart sets the layouts to those of a block's histograms, and adds to the sums and the counts.
func (w *histogramWriter) takeApart(block *gts.Points) {
	w.layouts.Reset()
	w.lengths = w.lengths[:0]
	h := &w.histogram
	for i, shape := range block.Shapes {
		if shape.Kind() != gts.KindHistogram {
			continue
		}
		before := len(w.counts)
		if h.Decode(block.Bytes(i)) == nil {
			for _, counts := range h.AllCounts() {
				for _, count := range counts {
					w.counts = append(w.counts, int64(count))
				}
			}
			w.entry = h.AppendLayout(binary.AppendUvarint(w.entry[:0], uint64(len(w.counts)-before)))
		} else {
			w.entry = append(append(w.entry[:0], 0), block.Bytes(i)...)
		}
		w.layouts.Append(&gts.Point{Value: gts.Value{Kind: gts.KindHistogram, Bytes: w.entry}})
		w.lengths = append(w.lengths, len(w.counts)-before)
		w.sums = append(w.sums, int64(math.Float64bits(h.Sum)))
	}
}

func (w *histogramWriter) subtractForecasts(layouts, counts []int64) {
	w.forecast.seen = 0
	for n, length := range w.lengths {
		w.forecast.next(layouts[n], length)
		for i, count := range counts[:length] {
			counts[i] -= w.forecast.predict(i)
			w.forecast.learn(i, count)
		}
		counts = counts[length:]
	}
}

// histogramReader reads the columns that follow that of the layouts.
type histogramReader struct {
	sums, counts intsReader
	forecast     forecast

	// layouts has a reference to an entry for each histogram of a block.
	layouts         gts.Points
	sumBits, misses []int64
}

// entry returns the layout of a block's nth histogram, and its number of counts.
func (r *histogramReader) entry(in *blockCursor, n int) (layout []byte, counts int) {
	entry := NewCursor(r.layouts.Bytes(n))
	counts = entry.Count(gts.MaxValueBytes)
	if entry.Err() != nil || (counts > 0 && entry.Len() == 0) {
		in.Fail("a histogram has no layout")
		return nil, 0
	}
	return entry.Take(entry.Len()), counts
}

// readHistograms is readValues for histograms.
func (c *Cell) readHistograms(in *blockCursor, column []int64, out *gts.Points) {
	r := c.histograms
	r.layouts.Blob = c.dictionary.read(&in.Cursor, r.layouts.Blob[:0])
	r.layouts.Values = sized(r.layouts.Values, len(column))
	c.values[gts.KindHistogram].read(in, column)
	copy(r.layouts.Longs(), column)
	c.dictionary.resolve(&in.Cursor, r.layouts.Longs())
	r.sumBits = sized(r.sumBits, len(column))
	r.sums.read(in, r.sumBits)

	total := 0
	for n := 0; n < len(column) && in.Err() == nil; n++ {
		_, counts := r.entry(in, n)
		total += counts
	}
	if total > MaxCellBytes {
		in.Fail("the histograms have too many counts")
	}
	if in.Err() != nil {
		return
	}
	r.misses = sized(r.misses, total)
	r.counts.read(in, r.misses)
	r.putTogether(in, column, out)
}

// putTogether appends the histograms to out.Blob, and replaces the index of each one's layout with a reference to it.
func (r *histogramReader) putTogether(in *blockCursor, column []int64, out *gts.Points) {
	r.forecast.seen = 0
	misses := r.misses
	for n, index := range column {
		layout, counts := r.entry(in, n)
		r.forecast.next(index, counts)
		for i, miss := range misses[:counts] {
			r.forecast.learn(i, r.forecast.predict(i)+miss)
		}
		misses = misses[counts:]

		start := len(out.Blob)
		if counts == 0 {
			out.Blob = append(out.Blob, layout...)
		} else {
			out.Blob = gts.AppendHistogram(out.Blob, uint64(r.sumBits[n]), layout, r.forecast.last)
		}
		if len(out.Blob)-start > gts.MaxValueBytes || len(out.Blob) > MaxCellBytes {
			in.Fail("a histogram is too long")
			return
		}
		column[n] = int64(gts.Ref(start, len(out.Blob)-start))
	}
}
