// Package record writes and reads what travels in the log. Every record is compressed, then
// encrypted and bound to its topic and partition. docs/formats.md gives the layouts.
package record

import (
	"encoding/binary"
	"fmt"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	format          = 1
	maxPayloadBytes = 4 * log.MaxRecordBytes
)

// Kind says what a record holds. The numbers are part of the format.
type Kind byte

// The kinds of record.
const (
	// Points is written by a PointsWriter. With no points it carries only its stamp: that is the
	// message which gives a complete delete its place in the data topic.
	Points Kind = 1
	// RangeDelete is a proto.Delete on the data topic.
	RangeDelete Kind = 2
	// Listing is a proto.Listing on the metadata topic.
	Listing Kind = 3
	// CompleteDelete is a proto.Delete on the metadata topic.
	CompleteDelete Kind = 4
	// Control is a proto.Control.
	Control Kind = 5
	// Heartbeat is a proto.Heartbeat.
	Heartbeat Kind = 6
)

// topic returns the topic that a kind belongs to, or false for a kind that is unknown.
func (k Kind) topic() (log.Topic, bool) {
	switch k {
	case Points, RangeDelete:
		return log.Data, true
	case Listing, CompleteDelete:
		return log.Metadata, true
	case Control:
		return log.Control, true
	case Heartbeat:
		return log.Presence, true
	default:
		return 0, false
	}
}

// place returns what binds a record to its topic and partition.
func place(r log.Record) []byte {
	bound := make([]byte, 1+4)
	bound[0] = byte(r.Topic)
	binary.BigEndian.PutUint32(bound[1:], uint32(r.Partition))
	return bound
}

// headerBytes is the format and the kind, which come before the compressed payload.
const headerBytes = 2

// Seal makes a record for a partition of the topic that kind belongs to.
func Seal(ring *keys.Ring, kind Kind, partition int32, payload []byte) log.Record {
	var once Sealer
	return once.Seal(ring, kind, partition, payload)
}

// SealMessage is Seal for the kinds that hold a Thrift structure.
func SealMessage(ring *keys.Ring, kind Kind, partition int32, m proto.Message) log.Record {
	return Seal(ring, kind, partition, proto.Append(nil, m))
}

// Opened is a record that has been decrypted.
type Opened struct {
	log.Record
	Kind    Kind
	Payload []byte
}

// Open decrypts a record, whose kind is then one that belongs to its topic. It fails with fault.Corrupt.
func Open(ring *keys.Ring, r log.Record) (Opened, error) {
	var once Opener
	return once.Open(ring, r)
}

// keptBytes is the largest buffer that an Opener or a Sealer keeps.
const keptBytes = 256 << 10

// Opener opens one record after another in the same memory. The zero value is ready. It is for one goroutine.
type Opener struct{ plain, payload []byte }

// Open is the function Open, but the payload is valid only until the next call.
func (op *Opener) Open(ring *keys.Ring, r log.Record) (Opened, error) {
	o := Opened{Record: r}
	plain, err := ring.Open(op.plain[:0], keys.ForRecord, r.Value, place(r))
	if err != nil {
		return o, o.Corrupt(err)
	}
	if cap(plain) <= keptBytes {
		op.plain = plain
	}
	if len(plain) < headerBytes || plain[0] != format {
		return o, o.Corrupt(fmt.Errorf("its format, %x, is one this release cannot read", plain[:min(1, len(plain))]))
	}
	o.Kind = Kind(plain[1])
	if topic, known := o.Kind.topic(); !known || topic != r.Topic {
		return o, o.Corrupt(fmt.Errorf("its kind, %d, is one this release cannot read", o.Kind))
	}
	compressed := plain[headerBytes:]
	if size, _ := s2.DecodedLen(compressed); size > maxPayloadBytes { // Decode reports a length that it cannot read
		return o, o.Corrupt(fmt.Errorf("it claims to hold %d bytes", size))
	}
	o.Payload, err = s2.Decode(op.payload, compressed)
	if cap(o.Payload) <= keptBytes {
		op.payload = o.Payload
	}
	return o, o.Corrupt(err)
}

// Decode reads the payload into m.
func (o *Opened) Decode(m proto.Message) error { return o.Corrupt(proto.Unmarshal(o.Payload, m)) }

// Corrupt says which record an error is about. It returns nil for nil.
func (o *Opened) Corrupt(err error) error {
	if err == nil {
		return nil
	}
	return fault.Corrupt.Errorf("the record at offset %d of %s partition %d cannot be read: %w", o.Offset, o.Topic, o.Partition, err)
}
