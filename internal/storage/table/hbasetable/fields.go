package hbasetable

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// fields is a protobuf message that gohbase has no type for.
type fields []byte

func (f fields) message(number protowire.Number, m proto.Message) fields {
	b, _ := proto.Marshal(m) // our own messages have their required fields
	return f.bytes(number, b)
}

func (f fields) bytes(number protowire.Number, b []byte) fields {
	return protowire.AppendBytes(protowire.AppendTag(f, number, protowire.BytesType), b)
}

func (f fields) varint(number protowire.Number, v uint64) fields {
	return protowire.AppendVarint(protowire.AppendTag(f, number, protowire.VarintType), v)
}

func (f fields) proto() proto.Message {
	m := new(emptypb.Empty)
	m.ProtoReflect().SetUnknown([]byte(f))
	return m
}

func unknownFields(m proto.Message) fields { return fields(m.ProtoReflect().GetUnknown()) }

// all returns the encoded values of a field.
func (f fields) all(number protowire.Number) (values [][]byte) {
	for len(f) > 0 {
		n, _, size := protowire.ConsumeField(f)
		if size < 0 {
			break
		}
		if n == number {
			_, _, tagSize := protowire.ConsumeTag(f)
			values = append(values, f[tagSize:size])
		}
		f = f[size:]
	}
	return values
}

// number returns the value of a varint field, or 0.
func (f fields) number(number protowire.Number) (v uint64) {
	for _, value := range f.all(number) {
		v, _ = protowire.ConsumeVarint(value)
	}
	return v
}

// messages returns the values of a field of messages or strings.
func (f fields) messages(number protowire.Number) (out []fields) {
	for _, value := range f.all(number) {
		b, _ := protowire.ConsumeBytes(value)
		out = append(out, b)
	}
	return out
}
