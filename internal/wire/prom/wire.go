// Package prom speaks Prometheus's remote write (1.0 and 2.0) and remote read. It knows the messages, and
// how Prometheus's names, times and values map to Weft's; the Ingress and the Egress do the rest.
//
// Nothing here is safe for concurrent use unless it is only read.
package prom

import (
	"bytes"
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/klauspost/compress/snappy"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// NameLabel is the label that holds the class.
const NameLabel = "__name__"

// Protobuf is the type of the messages.
const Protobuf = "application/x-protobuf"

// Packed returns a request like r whose body passes for plain, to be read with Unpack.
func Packed(r *http.Request) (*http.Request, error) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "snappy") {
		return nil, fault.Unsupported.Errorf("Content-Encoding %q is not supported; use snappy", gts.Excerpt(encoding))
	}
	plain := r.WithContext(r.Context())
	plain.Header = nil
	return plain, nil
}

// Unpacker reads blocks of snappy. The zero value is ready, and keeps its memory from one block to the next.
type Unpacker struct {
	packed  bytes.Buffer
	message []byte
}

// Size returns the memory that it keeps.
func (u *Unpacker) Size() int { return u.packed.Cap() + cap(u.message) }

// Unpack returns a message of at most limit bytes, valid until the next. It asks hold before it holds that many bytes in all.
func (u *Unpacker) Unpack(body io.Reader, limit int, hold func(bytes int) error) ([]byte, error) {
	u.packed.Reset()
	if _, err := u.packed.ReadFrom(&heldReader{r: body, most: snappy.MaxEncodedLen(limit), limit: limit, hold: hold}); err != nil {
		return nil, err
	}
	packed := u.packed.Bytes()
	size, _ := snappy.DecodedLen(packed) // Decode reports the same error
	if size > limit {
		return nil, tooLarge(limit)
	}
	if err := hold(len(packed) + size); err != nil {
		return nil, err
	}
	u.message = slices.Grow(u.message[:0], size)
	message, err := snappy.Decode(u.message[:size], packed)
	if err != nil {
		return nil, fault.Invalid.Errorf("the body is not a block of snappy: %w", err)
	}
	return message, nil
}

// Unpack is Unpacker.Unpack, in new memory.
func Unpack(body io.Reader, limit int, hold func(bytes int) error) ([]byte, error) {
	return new(Unpacker).Unpack(body, limit, hold)
}

func tooLarge(limit int) error {
	return fault.TooLarge.Errorf("the message is larger than the limit of %d bytes once unpacked", limit)
}

type heldReader struct {
	r                 io.Reader
	read, most, limit int
	hold              func(bytes int) error
}

func (h *heldReader) Read(p []byte) (int, error) {
	n, err := h.r.Read(p)
	h.read += n
	if h.read > h.most {
		return 0, tooLarge(h.limit)
	}
	if refusal := h.hold(h.read); refusal != nil {
		return n, refusal
	}
	return n, err
}

// tag is a field's number and wire type. A field of another type than its message says is passed over, as an unknown one is.
type tag uint64

// A tag is a number times field, plus one of the types.
const (
	field tag = 8

	varint    = tag(protowire.VarintType)
	fixed64   = tag(protowire.Fixed64Type)
	delimited = tag(protowire.BytesType)
)

// value is what a field holds. It starts that many bytes before the end of its message.
type value struct {
	number  uint64
	bytes   []byte
	fromEnd int
}

// decoder keeps the first error, after which it finds no more fields.
type decoder struct{ err error }

func (d *decoder) fail(cause error) {
	if d.err == nil {
		d.err = fault.Invalid.Errorf("the body is not the protobuf message expected: %w", cause)
	}
}

// next returns the first field of a message, and the rest.
func (d *decoder) next(message []byte) (t tag, v value, rest []byte) {
	number, kind, n := protowire.ConsumeTag(message)
	if n >= 0 {
		message = message[n:]
		v.fromEnd = len(message)
		switch kind {
		case protowire.VarintType:
			v.number, n = protowire.ConsumeVarint(message)
		case protowire.Fixed64Type:
			v.number, n = protowire.ConsumeFixed64(message)
		case protowire.BytesType:
			v.bytes, n = protowire.ConsumeBytes(message)
		default:
			n = protowire.ConsumeFieldValue(number, kind, message)
		}
	}
	if n < 0 {
		d.fail(protowire.ParseError(n))
		return 0, value{}, nil
	}
	return tag(protowire.EncodeTag(number, kind)), v, message[n:]
}

// shortField returns where the content of a message's first field starts and ends, if the field has that tag and is shorter
// than 16 KiB. Otherwise both are 0.
func shortField(message []byte, t tag) (start, end int) {
	if len(message) < 3 || tag(message[0]) != t {
		return 0, 0
	}
	start, end = 2, 2+int(message[1])
	if message[1] >= 0x80 {
		start, end = 3, 3+int(message[1]&0x7f)+int(message[2])<<7
	}
	if end > len(message) || end >= 1<<14 {
		return 0, 0
	}
	return start, end
}

// shortFields returns how many such fields a message starts with, and their size.
func shortFields(message []byte, t tag) (count, size int) {
	for {
		_, end := shortField(message[size:], t)
		if end == 0 {
			return count, size
		}
		count++
		size += end
	}
}

func (d *decoder) fields(message []byte) iter.Seq2[tag, value] {
	return func(yield func(tag, value) bool) {
		for len(message) > 0 && d.err == nil {
			t, v, rest := d.next(message)
			message = rest
			if !yield(t, v) {
				return
			}
		}
	}
}

// numbers visits the integers in one occurrence of a repeated field, packed or not.
func (d *decoder) numbers(t tag, v value, visit func(uint64)) {
	if t%field == varint {
		visit(v.number)
	}
	for packed := v.bytes; len(packed) > 0 && d.err == nil; {
		number, n := protowire.ConsumeVarint(packed)
		if n < 0 {
			d.fail(protowire.ParseError(n))
			return
		}
		visit(number)
		packed = packed[n:]
	}
}

func appendNumber(dst []byte, number tag, v int64) []byte {
	return protowire.AppendVarint(append(dst, byte(number*field+varint)), uint64(v))
}

// appendHeader starts a field of that many bytes.
func appendHeader(dst []byte, number tag, size int) []byte {
	return protowire.AppendVarint(append(dst, byte(number*field+delimited)), uint64(size))
}

func appendBytes[T string | []byte](dst []byte, number tag, v T) []byte {
	return append(appendHeader(dst, number, len(v)), v...)
}

// sizeOf returns the size of a field of that many bytes.
func sizeOf(bytes int) int { return 1 + protowire.SizeBytes(bytes) }
