package record

import (
	"encoding/binary"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// A Points record is a stamp, then points in the order in which they came. Beside its shape, a
// point's first byte says which parts differ from those of the point before, and so follow.
const (
	stampSize  = 8
	newLabels  = 0x20
	newClass   = 0x40
	newTime    = 0x80
	shapeFlags = newLabels | newClass | newTime
)

// PointsWriter builds the payload of a Points record. The zero value is empty.
type PointsWriter struct {
	// Payload is empty until the first point.
	Payload         []byte
	classes, labels ranks
	id              keys.ID
	time            int64
}

// Reset empties w and keeps its memory.
func (w *PointsWriter) Reset() {
	w.classes.reset()
	w.labels.reset()
	w.Payload = w.Payload[:0]
	w.id = keys.ID{}
	w.time = 0
}

// Add adds a point.
func (w *PointsWriter) Add(id keys.ID, p *gts.Point) {
	w.Payload = encoder.AppendBody(w.begin(id, p.Time, p.Shape()), p)
}

// AddEncoded adds the point that a reader is on.
func (w *PointsWriter) AddEncoded(r *PointsReader) {
	w.Payload = append(w.begin(r.ID, r.Time, r.Shape), r.Body...)
}

// begin returns the payload with all of a point but its body.
func (w *PointsWriter) begin(id keys.ID, time int64, shape gts.Shape) []byte {
	dst := w.Payload
	if len(dst) == 0 {
		dst = append(dst, make([]byte, stampSize)...)
	}
	headerAt := len(dst)
	dst = append(dst, 0)
	header := byte(shape)
	if id.Labels != w.id.Labels {
		header |= newLabels
		dst = w.labels.append(dst, id.Labels)
	}
	if id.Class != w.id.Class {
		header |= newClass
		dst = w.classes.append(dst, id.Class)
	}
	if time != w.time {
		header |= newTime
		dst = binary.AppendVarint(dst, time-w.time)
	}
	dst[headerAt] = header
	w.id = id
	w.time = time
	return dst
}

// SealPoints makes a record of a payload, which it changes. The stamp says how many records of the
// metadata partition the writer had applied; every series was listed then.
func SealPoints(ring *keys.Ring, partition int32, stamp int64, payload []byte) log.Record {
	var once Sealer
	return once.SealPoints(ring, partition, stamp, payload)
}

// Stamp returns a Points record without points.
func Stamp(ring *keys.Ring, partition int32, stamp int64) log.Record {
	return SealPoints(ring, partition, stamp, make([]byte, stampSize))
}

// PointsReader goes through the payload of a Points record.
type PointsReader struct {
	Stamp int64
	// The current point. Body is as encoder.AppendBody writes it, and points into the payload.
	ID    keys.ID
	Time  int64
	Shape gts.Shape
	Body  []byte

	payload         []byte
	in              encoder.Cursor
	classes, labels []uint64
}

// Reset puts r before the first point of a payload.
func (r *PointsReader) Reset(payload []byte) {
	*r = PointsReader{payload: payload, in: encoder.NewCursor(payload), classes: r.classes[:0], labels: r.labels[:0]}
	r.Stamp = int64(r.in.Uint64())
}

// HasPoints reports whether a point follows.
func (r *PointsReader) HasPoints() bool { return r.in.Len() > 0 }

// Next moves to the next point and reports whether there is one.
func (r *PointsReader) Next() bool {
	if !r.HasPoints() {
		return false
	}
	header := r.in.Byte()
	if header&newLabels != 0 {
		r.ID.Labels = r.readID(&r.labels)
	}
	if header&newClass != 0 {
		r.ID.Class = r.readID(&r.classes)
	}
	if header&newTime != 0 {
		r.Time += r.in.Varint()
	}
	r.Shape = gts.Shape(header &^ shapeFlags)
	r.Body = r.in.Body(r.Shape)
	return r.in.Err() == nil
}

// Get sets p to the current point.
func (r *PointsReader) Get(p *gts.Point) {
	*p = gts.Point{Time: r.Time}
	encoder.DecodeBody(r.Shape, r.Body, p)
}

// Err returns what stopped Next, or nil at the end.
func (r *PointsReader) Err() error { return r.in.Err() }

// readID is the inverse of ranks.append. seen holds the ids so far, in the order of their ranks.
func (r *PointsReader) readID(seen *[]uint64) uint64 {
	if rank := r.in.Count(len(*seen)); rank > 0 {
		return (*seen)[rank-1]
	}
	id := r.in.Uint64()
	*seen = append(*seen, id)
	return id
}
