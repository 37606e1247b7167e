package encoder

import (
	"encoding/binary"

	"github.com/weftdb/weft/pkg/gts"
)

// A cell is a head, which says how each column is coded, a list of the blocks, and the blocks. Each kind of value has its own
// columns, so a new kind adds to the format without changing it for the others.
//
// The head starts with a byte that has the shape of all points, or mixedShapes, and these flags.
const (
	mixedShapes   = 0x20
	severalBlocks = 0x40
	summarized    = 0x80

	// blockPoints is the most points that are written to a block. Smaller blocks would spend too much on their summaries.
	blockPoints = 1024
	// mostBlocks is how many a reader accepts.
	mostBlocks = 128
)

// blockEnd returns how many of a cell's points are in the blocks up to the one with an index. Blocks are equal, to within a point.
func blockEnd(index, blocks, points int) int { return (index + 1) * points / blocks }

// cellWriter writes cells of blockFormat.
type cellWriter struct {
	ints       intsWriter
	times      timesWriter
	units      unitChooser
	dictionary dictionary
	histograms *histogramWriter // nil until there are any

	// ends says where the points of each block end, and columnEnds where the values of a column do that only some points have.
	ends, columnEnds []int
	column           []int64
	// levels and corrections are those of the doubles. Before that they hold the halves of the positions.
	levels, corrections []int64
	numbers             numberCoding
	// summaries holds those of all blocks, and summaryEnds where each ends.
	summaries   []byte
	summaryEnds []int
}

// append appends what lies between a cell's bounds and its checksum.
func (w *cellWriter) append(dst []byte, ps *gts.Points) []byte {
	w.begin(ps.Len())
	even := w.times.write(&w.ints, ps.Times, w.ends)
	flags, has := w.writeShapes(ps)
	w.writePlaces(ps, &has)
	w.writeValues(ps, &has)
	if w.summarize(ps, &has) {
		flags |= summarized
	}

	if len(w.ends) == 1 {
		dst = append(dst, flags)
	} else {
		dst = append(dst, flags|severalBlocks, byte(len(w.ends)))
	}
	dst = append(dst, w.ints.head...)
	for b, end := range w.ends[:len(w.ends)-1] {
		dst = binary.AppendUvarint(dst, uint64(len(w.summary(b))+len(w.ints.blocks[b])))
		if !even {
			dst = binary.AppendUvarint(dst, uint64(w.times.ticks[end-1]-w.times.ticks[w.start(b)]))
			dst = binary.AppendUvarint(dst, uint64(w.times.ticks[end]-w.times.ticks[end-1]))
		}
	}
	for b, block := range w.ints.blocks {
		dst = append(append(dst, w.summary(b)...), block...)
	}
	return dst
}

// begin cuts a cell of so many points into blocks.
func (w *cellWriter) begin(points int) {
	blocks := (points + blockPoints - 1) / blockPoints
	w.ints.head = w.ints.head[:0]
	w.ints.blocks = sized(w.ints.blocks, blocks)
	w.ends = sized(w.ends, blocks)
	for b := range blocks {
		w.ints.blocks[b] = w.ints.blocks[b][:0]
		w.ends[b] = blockEnd(b, blocks, points)
	}
	w.summaries = w.summaries[:0]
	w.summaryEnds = zeroed(w.summaryEnds, blocks+1)
}

// start returns the index of a block's first point.
func (w *cellWriter) start(block int) int {
	if block == 0 {
		return 0
	}
	return w.ends[block-1]
}

func (w *cellWriter) summary(block int) []byte {
	return w.summaries[w.summaryEnds[block]:w.summaryEnds[block+1]]
}

// writeShapes returns the shape of all points. If they differ it returns mixedShapes, and writes which columns there are, and the shapes.
func (w *cellWriter) writeShapes(ps *gts.Points) (flags byte, has shapeCounts) {
	if ps.OneShape() {
		has.add(ps.Shapes[0], ps.Len())
		return byte(ps.Shapes[0]), has
	}
	w.column = w.column[:0]
	var kinds, places byte
	for _, shape := range ps.Shapes {
		w.column = append(w.column, int64(shape))
		has.add(shape, 1)
		kinds |= 1 << shape.Kind()
		places |= byte(shape &^ gts.ShapeKind)
	}
	w.ints.head = append(w.ints.head, kinds)
	w.ints.write(w.column, w.ends)
	return mixedShapes | places, has
}

// endsOf returns where, among the points whose shape under mask is want, those of each block end. There are count of them.
func (w *cellWriter) endsOf(ps *gts.Points, count int, mask, want gts.Shape) []int {
	if count == ps.Len() {
		return w.ends
	}
	w.columnEnds = w.columnEnds[:0]
	n := 0
	for b, end := range w.ends {
		for _, shape := range ps.Shapes[w.start(b):end] {
			if shape&mask == want {
				n++
			}
		}
		w.columnEnds = append(w.columnEnds, n)
	}
	return w.columnEnds
}

func (w *cellWriter) writePlaces(ps *gts.Points, has *shapeCounts) {
	if has.positions > 0 {
		w.column = pick(w.column, ps.Positions, ps.Shapes, gts.ShapePosition, gts.ShapePosition)
		latitudes, longitudes := w.levels[:0], w.corrections[:0]
		for _, position := range w.column {
			y, x := gts.Position(position).Split()
			latitudes, longitudes = append(latitudes, int64(y)), append(longitudes, int64(x))
		}
		ends := w.endsOf(ps, has.positions, gts.ShapePosition, gts.ShapePosition)
		w.ints.write(latitudes, ends)
		w.ints.write(longitudes, ends)
		w.levels, w.corrections = latitudes, longitudes
	}
	if has.elevations > 0 {
		w.column = pick(w.column, ps.Elevations, ps.Shapes, gts.ShapeElevation, gts.ShapeElevation)
		w.ints.write(w.column, w.endsOf(ps, has.elevations, gts.ShapeElevation, gts.ShapeElevation))
	}
}

func (w *cellWriter) writeValues(ps *gts.Points, has *shapeCounts) {
	for kind := gts.KindLong; kind <= gts.KindHistogram; kind++ {
		count := has.kinds[kind]
		if count == 0 {
			continue
		}
		w.numbers = numberCoding{kind: kind}
		ends := w.endsOf(ps, count, gts.ShapeKind, gts.Shape(kind))
		if kind == gts.KindHistogram {
			w.writeHistograms(ps, ends)
			continue
		}
		values := ps.Longs()
		if kind.HasBytes() {
			values = w.writeDictionaries(ps, kind)
		} else if count < ps.Len() {
			w.column = pick(w.column, ps.Values, ps.Shapes, gts.ShapeKind, gts.Shape(kind))
			values = w.column
		}
		if kind == gts.KindDouble {
			w.writeDoubles(values, ends)
		} else {
			w.ints.write(values, ends)
		}
	}
}

// writeDictionaries gives each block its dictionary of a kind, and returns the indexes into those.
func (w *cellWriter) writeDictionaries(ps *gts.Points, kind gts.Kind) []int64 {
	w.column = w.column[:0]
	for b, end := range w.ends {
		block := ps.Slice(w.start(b), end)
		w.ints.blocks[b], w.column = w.dictionary.write(w.ints.blocks[b], w.column, &block, kind)
	}
	return w.column
}

func (w *cellWriter) writeDoubles(doubles []int64, ends []int) {
	unit := w.units.choose(doubles)
	w.levels, w.corrections = sized(w.levels, len(doubles)), sized(w.corrections, len(doubles))
	unit.split(doubles, w.levels, w.corrections)
	w.numbers.unit = unit
	w.numbers.corrected = w.corrections[0] != 0 || !isConstant(w.corrections)

	w.ints.head = unit.append(w.ints.head)
	w.ints.write(w.levels, ends)
	w.ints.write(w.corrections, ends)
}

// summarize writes the blocks' summaries, and reports whether there are any. A cell that is small, or has one value throughout,
// is summarized when it is read.
func (w *cellWriter) summarize(ps *gts.Points, has *shapeCounts) bool {
	numbers := has.kinds[gts.KindLong] == ps.Len() || has.kinds[gts.KindDouble] == ps.Len()
	values := ps.Longs()
	if !numbers || ps.Len() < FewestSummarized || isConstant(values) {
		return false
	}
	levels, corrections := values, values // a long has no correction
	if w.numbers.kind == gts.KindDouble {
		levels, corrections = w.levels, w.corrections
	}
	for b, end := range w.ends {
		start := w.start(b)
		w.summaries = w.numbers.appendSummary(w.summaries, values[start:end], levels[start:end], corrections[start:end])
		w.summaryEnds[b+1] = len(w.summaries)
	}
	return true
}
