package arrow

import (
	"encoding/binary"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The numbers of Arrow's Message.fbs and Schema.fbs. A table's slots are numbered in the order of its fields there.
const (
	metadataV5 = 4

	schemaMessage     = 1
	dictionaryMessage = 2
	recordsMessage    = 3

	typeInt       = 2
	typeFloat     = 3
	typeBinary    = 4
	typeText      = 5
	typeBool      = 6
	typeTimestamp = 10

	doublePrecision = 2
	microseconds    = 2
)

const continuation = "\xff\xff\xff\xff"

type offset = flatbuffers.UOffsetT

// body is the buffers of one message. Those that hold only zeros, as the ones of a column of nulls do,
// all point at the same bytes: most columns of most batches are such.
type body struct {
	rows           int
	nodes, buffers [][2]int
	parts          [][]byte
	// zeros is the length of the zeros that it starts with, and size its whole length.
	zeros, size int
}

func aligned(n int) int { return (n + 7) &^ 7 }

// padded returns b with zeros added, up to a length.
func padded(b []byte, length int) []byte {
	if len(b) >= length {
		return b
	}
	return append(b, make([]byte, length-len(b))...)
}

func newBody(rows, zeros int) *body { return &body{rows: rows, zeros: zeros, size: zeros} }

// column starts one in which that many rows have a value.
func (b *body) column(set int, validity []byte) {
	b.nodes = append(b.nodes, [2]int{b.rows, b.rows - set})
	if set == b.rows {
		b.buffer(nil, 0)
	} else {
		b.buffer(validity, (b.rows+7)/8)
	}
}

// buffer adds one of a length, which is data and then zeros.
func (b *body) buffer(data []byte, length int) {
	if len(data) == 0 {
		b.buffers = append(b.buffers, [2]int{0, length})
		return
	}
	b.buffers = append(b.buffers, [2]int{b.size, length})
	b.parts = append(b.parts, padded(data, aligned(length)))
	b.size += aligned(length)
}

func (b *body) header(f *flatbuffers.Builder) offset {
	pairs := func(all [][2]int) offset {
		f.StartVector(16, len(all), 8)
		for i := len(all) - 1; i >= 0; i-- {
			f.PrependInt64(int64(all[i][1]))
			f.PrependInt64(int64(all[i][0]))
		}
		return f.EndVector(len(all))
	}
	nodes := pairs(b.nodes)
	buffers := pairs(b.buffers)
	f.StartObject(3)
	f.PrependInt64Slot(0, int64(b.rows), 0)
	f.PrependUOffsetTSlot(1, nodes, 0)
	f.PrependUOffsetTSlot(2, buffers, 0)
	return f.EndObject()
}

// appendMessage ends the message that f is building, and appends it with its body. A failure goes in its custom metadata.
func appendMessage(dst []byte, f *flatbuffers.Builder, kind byte, header offset, b *body, failure string) []byte {
	var metadata offset
	if failure != "" {
		key := f.CreateString("error")
		value := f.CreateString(failure)
		f.StartObject(2)
		f.PrependUOffsetTSlot(0, key, 0)
		f.PrependUOffsetTSlot(1, value, 0)
		metadata = f.CreateVectorOfTables([]offset{f.EndObject()})
	}
	f.StartObject(5)
	f.PrependInt16Slot(0, metadataV5, 0)
	f.PrependByteSlot(1, kind, 0)
	f.PrependUOffsetTSlot(2, header, 0)
	f.PrependInt64Slot(3, int64(b.size), 0)
	f.PrependUOffsetTSlot(4, metadata, 0)
	f.Finish(f.EndObject())
	length := aligned(len(f.FinishedBytes()))
	dst = slices.Grow(dst, 8+length+b.size)
	dst = append(dst, continuation...)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(length))
	dst = padded(append(dst, f.FinishedBytes()...), len(dst)+length+b.zeros)
	for _, part := range b.parts {
		dst = append(dst, part...)
	}
	f.Reset()
	return dst
}

// AppendSchema appends the start of a stream.
func AppendSchema(dst []byte) []byte {
	f := flatbuffers.NewBuilder(1024)
	var fields []offset
	for i, c := range []struct {
		name string
		kind byte
	}{
		{name: "class", kind: typeText},
		{name: "labels", kind: typeText},
		{name: "attributes", kind: typeText},
		{name: "time", kind: typeTimestamp},
		{name: "latitude", kind: typeFloat},
		{name: "longitude", kind: typeFloat},
		{name: "elevation", kind: typeInt},
		{name: "long", kind: typeInt},
		{name: "double", kind: typeFloat},
		{name: "boolean", kind: typeBool},
		{name: "string", kind: typeText},
		{name: "binary", kind: typeBinary},
		{name: "native_histogram", kind: typeText},
	} {
		var encoding offset
		if i < nameColumns {
			indexes := intType(f, 32)
			f.StartObject(2)
			f.PrependInt64Slot(0, int64(i), 0)
			f.PrependUOffsetTSlot(1, indexes, 0)
			encoding = f.EndObject()
		}
		name := f.CreateString(c.name)
		details := typeOf(f, c.kind)
		children := f.CreateVectorOfTables(nil)
		f.StartObject(6)
		f.PrependUOffsetTSlot(0, name, 0)
		f.PrependBoolSlot(1, i > nameColumns, false)
		f.PrependByteSlot(2, c.kind, 0)
		f.PrependUOffsetTSlot(3, details, 0)
		f.PrependUOffsetTSlot(4, encoding, 0)
		f.PrependUOffsetTSlot(5, children, 0)
		fields = append(fields, f.EndObject())
	}
	all := f.CreateVectorOfTables(fields)
	f.StartObject(2)
	f.PrependUOffsetTSlot(1, all, 0)
	return appendMessage(dst, f, schemaMessage, f.EndObject(), &body{}, "")
}

func intType(f *flatbuffers.Builder, bits int32) offset {
	f.StartObject(2)
	f.PrependInt32Slot(0, bits, 0)
	f.PrependBoolSlot(1, true, false)
	return f.EndObject()
}

func typeOf(f *flatbuffers.Builder, kind byte) offset {
	switch kind {
	case typeInt:
		return intType(f, 64)
	case typeFloat:
		f.StartObject(1)
		f.PrependInt16Slot(0, doublePrecision, 0)
	case typeTimestamp:
		zone := f.CreateString("UTC")
		f.StartObject(2)
		f.PrependInt16Slot(0, microseconds, 0)
		f.PrependUOffsetTSlot(1, zone, 0)
	default:
		f.StartObject(0)
	}
	return f.EndObject()
}
