package record

import (
	"encoding/binary"

	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
)

// Entry is the points of one series in a Points record.
type Entry struct {
	ID  keys.ID
	Run []byte
}

// AppendPoints appends the payload of a Points record. The stamp says how many records of the
// metadata partition the writer had applied; every series was listed then.
func AppendPoints(dst []byte, stamp int64, entries []Entry) []byte {
	dst = binary.AppendUvarint(dst, uint64(stamp))
	classes, labels := map[uint64]uint64{}, make(map[uint64]uint64, len(entries))
	for _, e := range entries {
		dst = appendOnce(appendOnce(dst, classes, e.ID.Class), labels, e.ID.Labels)
		dst = encoder.AppendField(dst, e.Run)
	}
	return dst
}

// appendOnce writes 0 and the id the first time, and from then on its rank, from 1.
func appendOnce(dst []byte, ranks map[uint64]uint64, id uint64) []byte {
	if rank, seen := ranks[id]; seen {
		return binary.AppendUvarint(dst, rank)
	}
	ranks[id] = uint64(len(ranks)) + 1
	return binary.BigEndian.AppendUint64(append(dst, 0), id)
}

// Points reads a Points record. The runs point into the payload.
func (o *Opened) Points() (stamp int64, entries []Entry, err error) {
	in := encoder.NewCursor(o.Payload)
	stamp = int64(in.Uvarint())
	var classes, labels []uint64
	readOnce := func(ids *[]uint64) uint64 {
		if rank := in.Count(len(*ids)); rank > 0 {
			return (*ids)[rank-1]
		}
		*ids = append(*ids, in.Uint64())
		return (*ids)[len(*ids)-1]
	}
	for in.Len() > 0 {
		entries = append(entries, Entry{keys.ID{Class: readOnce(&classes), Labels: readOnce(&labels)}, in.Field()})
	}
	return stamp, entries, o.Corrupt(in.Err())
}

// Stamp returns a Points record without points.
func Stamp(ring *keys.Ring, partition int32, stamp int64) log.Record {
	return Seal(ring, Points, partition, AppendPoints(nil, stamp, nil))
}
