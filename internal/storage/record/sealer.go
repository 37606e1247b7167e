package record

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
)

// Sealer seals one record after another with the same working memory. The zero value is ready. It is for one goroutine.
type Sealer struct{ plain []byte }

// Seal is the function Seal.
func (s *Sealer) Seal(ring *keys.Ring, kind Kind, partition int32, payload []byte) log.Record {
	plain := slices.Grow(s.plain[:0], headerBytes+s2.MaxEncodedLen(len(payload)))
	plain = append(plain, format, byte(kind))
	if kind == Points && len(payload) > 0 && len(payload) < densePointsBytes {
		plain = appendLiteralBlock(plain, payload)
	} else {
		compressed := s2.Encode(plain[headerBytes:cap(plain)], payload)
		plain = plain[:headerBytes+len(compressed)]
	}
	if cap(plain) <= keptBytes {
		s.plain = plain
	}

	topic, _ := kind.topic()
	r := log.Record{Topic: topic, Partition: partition}
	r.Value = ring.Seal(nil, keys.ForRecord, plain, place(r))
	return r
}

// densePointsBytes is the size below which points are mostly ids, which are hashes, so that compressing them gains nothing.
const densePointsBytes = 512

// appendLiteralBlock appends a block of S2 that holds from 1 to 65,536 bytes as they are.
func appendLiteralBlock(dst, content []byte) []byte {
	const literalWithTwoBytesOfLength = 61 << 2
	dst = binary.AppendUvarint(dst, uint64(len(content)))
	dst = append(dst, literalWithTwoBytesOfLength)
	dst = binary.LittleEndian.AppendUint16(dst, uint16(len(content)-1))
	return append(dst, content...)
}

// SealPoints is the function SealPoints.
func (s *Sealer) SealPoints(ring *keys.Ring, partition int32, stamp int64, payload []byte) log.Record {
	binary.BigEndian.PutUint64(payload, uint64(stamp))
	return s.Seal(ring, Points, partition, payload)
}
