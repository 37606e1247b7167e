// Package arrow writes points as an Arrow IPC stream, a row for each. docs/parallel.md has the columns.
//
// A stream is AppendSchema, any number of Batch.Flush, and End. Each batch brings its own dictionaries, so
// batches may be made in parallel. Arrow's own Go module is not used: it brings a large tree of
// dependencies, and one schema needs little of it. The tests in python/ read these streams with pyarrow.
package arrow

import (
	"encoding/binary"
	"math"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/weftdb/weft/pkg/gts"
)

const (
	// ContentType is the media type of a stream.
	ContentType = "application/vnd.apache.arrow.stream"
	// End ends a stream.
	End = continuation + "\x00\x00\x00\x00"

	// A batch is full at that many rows, or bytes of text.
	fullRows  = 8192
	fullBytes = 256 << 10

	// nameColumns counts the first columns, which have dictionaries: class, labels and attributes.
	nameColumns = 3
)

// column is filled only as far as its last value.
type column struct {
	set                     int
	validity, data, offsets []byte
}

func withBit(bits []byte, row int) []byte {
	bits = padded(bits, row/8+1)
	bits[row/8] |= 1 << (row % 8)
	return bits
}

func (c *column) mark(row int) {
	c.set++
	c.validity = withBit(c.validity, row)
}

func (c *column) putNumber(row int, bits uint64) {
	c.mark(row)
	c.data = binary.LittleEndian.AppendUint64(padded(c.data, 8*row), bits)
}

func (c *column) putBytes(row int, v []byte) {
	c.mark(row)
	c.offsetsUpTo(row)
	c.data = append(c.data, v...)
}

func (c *column) offsetsUpTo(row int) {
	for len(c.offsets) <= 4*row {
		c.offsets = binary.LittleEndian.AppendUint32(c.offsets, uint32(len(c.data)))
	}
}

func (c *column) addFixed(to *body, bits int) {
	to.column(c.set, c.validity)
	to.buffer(c.data, (to.rows*bits+7)/8)
	c.reset()
}

func (c *column) addBytes(to *body) {
	to.column(c.set, c.validity)
	if c.set > 0 || to.zeros == 0 {
		c.offsetsUpTo(to.rows)
	}
	to.buffer(c.offsets, 4*to.rows+4)
	to.buffer(c.data, len(c.data))
	c.reset()
}

func (c *column) reset() {
	*c = column{validity: c.validity[:0], data: c.data[:0], offsets: c.offsets[:0]}
}

// names is a column with a dictionary. Its indexes are filled only as far as the last that is not 0.
type names struct {
	known   map[string]uint32
	values  column
	current uint32
	indexes []byte
}

func (n *names) choose(name string) {
	index, known := n.known[name]
	if !known {
		index = uint32(len(n.known))
		if n.known == nil {
			n.known = map[string]uint32{}
		}
		n.known[name] = index
		n.values.putBytes(int(index), []byte(name))
	}
	n.current = index
}

// Batch gathers rows. The zero value is empty. It is for one goroutine.
type Batch struct {
	rows, textBytes                           int
	series                                    *gts.Series
	names                                     [nameColumns]names
	times                                     []byte
	latitudes, longitudes, elevations         column
	longs, doubles, booleans, texts, binaries column
	histograms                                column
}

func appendObject(dst []byte, labels gts.Labels) []byte {
	dst = append(dst, '{')
	for i, l := range labels {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(gts.AppendJSONString(dst, l.Key), ':')
		dst = gts.AppendJSONString(dst, l.Value)
	}
	return append(dst, '}')
}

// Add adds a point of a series, which must not change until the next Flush.
func (b *Batch) Add(s *gts.Series, p *gts.Point) {
	if s != b.series {
		b.series = s
		for i, name := range [...]string{s.Class, string(appendObject(nil, s.Labels)), string(appendObject(nil, s.Attributes))} {
			b.names[i].choose(name)
			b.textBytes += len(name)
		}
	}
	row := b.rows
	for i := range b.names {
		if n := &b.names[i]; n.current > 0 {
			n.indexes = binary.LittleEndian.AppendUint32(padded(n.indexes, 4*row), n.current)
		}
	}
	b.rows++
	b.textBytes += len(p.Bytes)
	b.times = binary.LittleEndian.AppendUint64(b.times, uint64(p.Time))
	if p.HasPosition {
		lat, lon := p.Position.LatLon()
		b.latitudes.putNumber(row, math.Float64bits(lat))
		b.longitudes.putNumber(row, math.Float64bits(lon))
	}
	if p.HasElevation {
		b.elevations.putNumber(row, uint64(p.Elevation))
	}
	switch p.Kind {
	case gts.KindLong:
		b.longs.putNumber(row, p.Bits)
	case gts.KindDouble:
		b.doubles.putNumber(row, p.Bits)
	case gts.KindBool:
		b.booleans.mark(row)
		if p.Bits != 0 {
			b.booleans.data = withBit(b.booleans.data, row)
		}
	case gts.KindString:
		b.texts.putBytes(row, p.Bytes)
	case gts.KindBinary:
		b.binaries.putBytes(row, p.Bytes)
	case gts.KindHistogram:
		text := p.Value.AppendText(nil)
		b.textBytes += len(text) - len(p.Bytes)
		b.histograms.putBytes(row, text)
	}
}

// Full reports whether it is time to Flush.
func (b *Batch) Full() bool { return b.rows >= fullRows || b.textBytes >= fullBytes }

// Flush appends the rows, if there are any, and empties the batch.
func (b *Batch) Flush(dst []byte) []byte {
	if b.rows == 0 {
		return dst
	}
	return b.flush(dst, "")
}

// AppendFailure appends a batch without rows, whose custom metadata has the cause under "error". It is for a stream that is cut short.
func AppendFailure(dst []byte, cause string) []byte { return new(Batch).flush(dst, cause) }

func (b *Batch) flush(dst []byte, failure string) []byte {
	f := flatbuffers.NewBuilder(1024)
	records := newBody(b.rows, 8*max(b.rows, 1))
	for i := range b.names {
		n := &b.names[i]
		dictionary := newBody(len(n.known), 0)
		n.values.addBytes(dictionary)
		values := dictionary.header(f)
		f.StartObject(2)
		f.PrependInt64Slot(0, int64(i), 0)
		f.PrependUOffsetTSlot(1, values, 0)
		dst = appendMessage(dst, f, dictionaryMessage, f.EndObject(), dictionary, "")

		records.column(b.rows, nil)
		records.buffer(n.indexes, 4*b.rows)
		n.indexes = n.indexes[:0]
		clear(n.known)
	}
	records.column(b.rows, nil)
	records.buffer(b.times, 8*b.rows)
	for _, c := range []*column{&b.latitudes, &b.longitudes, &b.elevations, &b.longs, &b.doubles} {
		c.addFixed(records, 64)
	}
	b.booleans.addFixed(records, 1)
	b.texts.addBytes(records)
	b.binaries.addBytes(records)
	b.histograms.addBytes(records)
	b.rows = 0
	b.textBytes = 0
	b.series = nil
	b.times = b.times[:0]
	return appendMessage(dst, f, recordsMessage, records.header(f), records, failure)
}
