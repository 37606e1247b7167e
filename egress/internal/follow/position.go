package follow

import (
	"encoding/base64"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	positionFormat = 1
	// positionPlace keeps a position and a split, which are sealed for the same purpose, from being taken for each other.
	positionPlace = "position"
)

// position is how far a client has followed the data topic.
type position struct {
	// log is a hash of the id of the log in which the offsets count, and epoch is that of the versions made from them.
	log   uint64
	epoch int32
	// offsets has the next offset of each partition. It is not empty.
	offsets []int64
}

func newPosition(logID string, epoch int32, offsets []int64) position {
	return position{log: xxhash.Sum64String(logID), epoch: epoch, offsets: offsets}
}

// version returns the lowest that a point of a series has if it was written after the position.
func (p position) version(id keys.ID) keys.Version {
	then := keys.Layout{Epoch: p.epoch, Partitions: int32(len(p.offsets))}
	return then.Delta(p.offsets[then.Partition(id)])
}

// countsLike reports whether two positions are in the same log, so that their offsets can be compared.
func (p position) countsLike(o position) bool {
	return p.log == o.log && p.epoch == o.epoch && len(p.offsets) == len(o.offsets)
}

// precedes reports whether a deployment that is now at an end can have been at p.
func (p position) precedes(end position) bool {
	if !p.countsLike(end) {
		return p.epoch < end.epoch
	}
	for partition, offset := range p.offsets {
		if offset > end.offsets[partition] {
			return false
		}
	}
	return true
}

// seal returns the position as text. It is encrypted because offsets tell how much other apps write.
func (p position) seal(ring *keys.Ring) string {
	return base64.RawURLEncoding.EncodeToString(ring.Seal(nil, keys.ForSplit, p.encode(), []byte(positionPlace)))
}

func (p position) encode() []byte {
	plain := binary.AppendUvarint([]byte{positionFormat}, p.log)
	plain = binary.AppendUvarint(plain, uint64(p.epoch))
	for _, offset := range p.offsets {
		plain = binary.AppendUvarint(plain, uint64(offset))
	}
	return plain
}

// openPosition is the inverse of seal.
func openPosition(ring *keys.Ring, text string) (position, error) {
	plain, err := base64.RawURLEncoding.Strict().DecodeString(text)
	if err == nil {
		plain, err = ring.Open(nil, keys.ForSplit, plain, []byte(positionPlace))
	}
	if err != nil {
		return position{}, fault.Invalid.Errorf("Parameter 'after' is altered, or is no position of this deployment, or its key has been retired.")
	}
	p, ok := decodePosition(plain)
	if !ok {
		return position{}, fault.Invalid.Errorf("Parameter 'after' is a position of a later release.")
	}
	return p, nil
}

func decodePosition(plain []byte) (position, bool) {
	in := encoder.NewCursor(plain)
	format := in.Byte()
	p := position{log: in.Uvarint(), epoch: int32(in.Uvarint())}
	for in.Len() > 0 && in.Err() == nil {
		p.offsets = append(p.offsets, int64(in.Uvarint()))
	}
	return p, format == positionFormat && in.Err() == nil && len(p.offsets) > 0
}
