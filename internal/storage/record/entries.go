package record

import (
	"encoding/binary"

	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// longestNumber is the most bytes that a point takes in a payload if it is a number without a place.
const longestNumber = 1 + 2*(1+8) + 2*binary.MaxVarintLen64

// Entry is a point of a payload, in a form without pointers.
type Entry struct {
	ID   keys.ID
	Time int64
	// Value is the point's bits if its shape has a level (encoder.HasLevel), and else says where PointsReader.BodyOf finds it.
	Value uint64
	Shape gts.Shape
}

// ReadEntries reads as many points as fit in entries, and returns their number, which is 0 at the end or after an error.
// It is faster than Next, and leaves no current point.
func (r *PointsReader) ReadEntries(entries []Entry) (n int) {
	for n < len(entries) {
		n += r.readNumbers(entries[n:])
		if n == len(entries) || !r.Next() {
			break
		}
		entry := Entry{ID: r.ID, Time: r.Time, Shape: r.Shape}
		if encoder.HasLevel(r.Shape) {
			var p gts.Point
			r.Get(&p)
			entry.Value = p.Bits
		} else {
			end := len(r.payload) - r.in.Len()
			entry.Value = uint64(end-len(r.Body))<<32 | uint64(end)
		}
		entries[n] = entry
		n++
	}
	return n
}

// BodyOf returns the body of an entry whose shape has no level. It points into the payload.
func (r *PointsReader) BodyOf(e *Entry) []byte { return r.payload[e.Value>>32 : uint32(e.Value)] }

// readNumbers is ReadEntries for longs and doubles without a place. It stops before anything else, before anything that is
// wrong, and near the end of the payload, and leaves those to Next.
func (r *PointsReader) readNumbers(entries []Entry) (n int) {
	data := r.payload[len(r.payload)-r.in.Len():]
	id, time, done := r.ID, r.Time, 0
	for ; n < len(entries) && len(data)-done >= longestNumber; n++ {
		point := (*[longestNumber]byte)(data[done:])
		header := point[0]
		shape := gts.Shape(header &^ shapeFlags)
		if shape != gts.Shape(gts.KindLong) && shape != gts.Shape(gts.KindDouble) {
			break
		}

		next := Entry{ID: id, Time: time, Shape: shape}
		at := 1
		var labelsSize, classSize int
		if header&newLabels != 0 {
			next.ID.Labels, labelsSize = peekID(point[at:], r.labels)
			if labelsSize == 0 {
				break
			}
			at += labelsSize
		}
		if header&newClass != 0 {
			next.ID.Class, classSize = peekID(point[at:], r.classes)
			if classSize == 0 {
				break
			}
			at += classSize
		}
		if header&newTime != 0 {
			change, size := binary.Varint(point[at:])
			if size <= 0 {
				break
			}
			next.Time += change
			at += size
		}
		if shape == gts.Shape(gts.KindDouble) {
			next.Value = binary.BigEndian.Uint64(point[at:])
			at += 8
		} else {
			long, size := binary.Varint(point[at:])
			if size <= 0 {
				break
			}
			next.Value = uint64(long)
			at += size
		}

		if labelsSize == wholeIDSize {
			r.labels = append(r.labels, next.ID.Labels)
		}
		if classSize == wholeIDSize {
			r.classes = append(r.classes, next.ID.Class)
		}
		entries[n] = next
		id = next.ID
		time = next.Time
		done += at
	}
	r.in.Take(done)
	r.ID = id
	r.Time = time
	return n
}

// wholeIDSize is what an id takes the first time.
const wholeIDSize = 1 + 8

// peekID returns the id that data starts with, and its size there. That is 0 unless it is whole, or a rank of one or two bytes.
func peekID(data []byte, seen []uint64) (id uint64, size int) {
	rank, size := int(data[0]), 1
	if rank == 0 {
		return binary.BigEndian.Uint64(data[1:]), wholeIDSize
	}
	if rank >= 0x80 {
		rank, size = rank&0x7f|int(data[1])<<7, 2
	}
	if rank == 0 || rank >= 1<<14 || rank > len(seen) {
		return 0, 0
	}
	return seen[rank-1], size
}
