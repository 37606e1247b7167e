package gts

import (
	"bytes"
	"encoding/binary"

	"github.com/klauspost/compress/gzip"

	"github.com/weftdb/weft/proto"
)

// The header bits of Warp 10's point encoding that we write. That encoding can also describe a
// point relative to the one before it; a reader needs none of that to be used.
const (
	warpMore      = 0x80 // a second header byte follows
	warpTimeZero  = 0x20
	warpTimeDelta = 0x40 // a varint from the base time, which is 0
	warpTrue      = 0x04
	warpFalse     = 0x02
	warpLong      = 0x0c // a varint
	warpDouble    = 0x14 // 8 bytes
	warpString    = 0x18
	warpBinary    = 0x1a
	warpPosition  = 0x40 // second byte: 8 bytes
	warpElevation = 0x0c // second byte: a varint
)

func appendWarpPoint(dst []byte, p *Point) []byte {
	header := len(dst)
	dst = append(dst, 0)
	if p.HasPosition || p.HasElevation {
		dst[header] |= warpMore
		dst = append(dst, 0)
	}
	if p.Time == 0 {
		dst[header] |= warpTimeZero
	} else {
		dst[header] |= warpTimeDelta
		dst = binary.AppendVarint(dst, p.Time)
	}
	if p.HasPosition {
		dst[header+1] |= warpPosition
		dst = binary.BigEndian.AppendUint64(dst, uint64(p.Position))
	}
	if p.HasElevation {
		dst[header+1] |= warpElevation
		dst = binary.AppendVarint(dst, p.Elevation)
	}
	switch p.Kind {
	case KindLong:
		dst[header] |= warpLong
		return binary.AppendVarint(dst, int64(p.Bits))
	case KindDouble:
		dst[header] |= warpDouble
		return binary.BigEndian.AppendUint64(dst, p.Bits)
	case KindBool:
		dst[header] |= [...]byte{warpFalse, warpTrue}[p.Bits]
		return dst
	case KindString:
		dst[header] |= warpString
	case KindBinary:
		dst[header] |= warpBinary
	}
	return append(binary.AppendUvarint(dst, uint64(len(p.Bytes))), p.Bytes...)
}

// wrapperWriter makes Warp 10 wrappers, keeping its compressor from one to the next.
type wrapperWriter struct{ gzip *gzip.Writer }

func (w *wrapperWriter) wrap(encoded []byte, count int, compress bool) []byte {
	const worthCompressing = 128
	wrapper := proto.Wrapper{Encoded: append([]byte{}, encoded...), Count: new(int64(count))}
	if compress && len(encoded) >= worthCompressing {
		var buf bytes.Buffer
		if w.gzip == nil {
			w.gzip = gzip.NewWriter(nil)
		}
		w.gzip.Reset(&buf)
		_, _ = w.gzip.Write(encoded) // to memory
		_ = w.gzip.Close()
		if buf.Len() < len(encoded) {
			wrapper.Encoded, wrapper.Compressed = buf.Bytes(), new(true)
		}
	}
	return proto.Append(nil, &wrapper)
}
