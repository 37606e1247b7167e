package wrapper

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/weftdb/weft/internal/base/warpenc"
	"github.com/weftdb/weft/pkg/gts"
)

// Parse reads a wrapper. Bytes that follow it are ignored, and so is a field that is unknown or of another type.
func Parse(data []byte, budget Budget) (*Wrapper, error) {
	if err := budget(len(data)); err != nil {
		return nil, err
	}
	limits := &thrift.TConfiguration{MaxMessageSize: int32(min(len(data)+1, math.MaxInt32))}
	r := reader{
		protocol: thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(data)}, limits),
		ctx:      context.Background(),
		budget:   budget,
		held:     len(data),
	}
	w := r.wrapper()
	if r.err != nil {
		return nil, fmt.Errorf("the wrapper cannot be read: %w", r.err)
	}
	return w, nil
}

// reader reads Thrift's compact protocol within a budget, and keeps its first error.
// Generated code would size a map by what the input claims.
type reader struct {
	protocol *thrift.TCompactProtocol
	ctx      context.Context
	budget   Budget
	held     int
	err      error
}

func (r *reader) note(err error) {
	if r.err == nil {
		r.err = err
	}
}

// read returns what one of the protocol's methods reads.
func read[T any](r *reader, method func(context.Context) (T, error)) T {
	v, err := method(r.ctx)
	r.note(err)
	return v
}

// field is the start of a field.
type field struct {
	id   int16
	kind thrift.TType
}

// structure hands each field of a structure to readField, which must read or skip its value.
func (r *reader) structure(readField func(field)) {
	read(r, r.protocol.ReadStructBegin)
	for r.err == nil {
		_, kind, id, err := r.protocol.ReadFieldBegin(r.ctx)
		r.note(err)
		if err != nil || kind == thrift.STOP {
			break
		}
		readField(field{id: id, kind: kind})
	}
	r.note(r.protocol.ReadStructEnd(r.ctx))
}

func (r *reader) skip(f field) { r.note(r.protocol.Skip(r.ctx, f.kind)) }

func (r *reader) wrapper() *Wrapper {
	w := &Wrapper{Uncounted: true}
	compressed := false
	passes := int32(1)
	r.structure(func(f field) {
		if f.id == warpenc.FieldCount {
			w.Uncounted = false
		}
		switch f {
		case field{id: warpenc.FieldMetadata, kind: thrift.STRUCT}:
			r.metadata(w)
		case field{id: warpenc.FieldLastBucket, kind: thrift.I64}:
			w.LastBucket = read(r, r.protocol.ReadI64)
		case field{id: warpenc.FieldBucketSpan, kind: thrift.I64}:
			w.BucketSpan = read(r, r.protocol.ReadI64)
		case field{id: warpenc.FieldBucketCount, kind: thrift.I64}:
			w.BucketCount = read(r, r.protocol.ReadI64)
		case field{id: warpenc.FieldBase, kind: thrift.I64}:
			w.Base = read(r, r.protocol.ReadI64)
		case field{id: warpenc.FieldEncoded, kind: thrift.STRING}:
			w.Encoded = read(r, r.protocol.ReadBinary)
		case field{id: warpenc.FieldCount, kind: thrift.I64}:
			w.Count = read(r, r.protocol.ReadI64)
		case field{id: warpenc.FieldCompressed, kind: thrift.BOOL}:
			compressed = read(r, r.protocol.ReadBool)
		case field{id: warpenc.FieldPasses, kind: thrift.I32}:
			passes = read(r, r.protocol.ReadI32)
		default:
			r.skip(f)
		}
	})
	if compressed {
		w.Passes = int(max(passes, 0))
	}
	return w
}

func (r *reader) metadata(w *Wrapper) {
	r.structure(func(f field) {
		switch f {
		case field{id: warpenc.FieldClass, kind: thrift.STRING}:
			w.Class = read(r, r.protocol.ReadString)
		case field{id: warpenc.FieldLabels, kind: thrift.MAP}:
			w.Labels = r.labels()
		case field{id: warpenc.FieldClassID, kind: thrift.I64}:
			w.ClassID = read(r, r.protocol.ReadI64)
		case field{id: warpenc.FieldLabelsID, kind: thrift.I64}:
			w.LabelsID = read(r, r.protocol.ReadI64)
		case field{id: warpenc.FieldAttributes, kind: thrift.MAP}:
			w.Attributes = r.labels()
		case field{id: warpenc.FieldLastActivity, kind: thrift.I64}:
			w.LastActivity = read(r, r.protocol.ReadI64)
		default:
			r.skip(f)
		}
	})
}

func (r *reader) labels() gts.Labels {
	const labelBytes = 32
	_, _, count, err := r.protocol.ReadMapBegin(r.ctx)
	r.note(err)
	var pairs []gts.Label
	for len(pairs) < count && r.err == nil {
		key := read(r, r.protocol.ReadString)
		value := read(r, r.protocol.ReadString)
		pairs = append(pairs, gts.Label{Key: key, Value: value})
		r.held += labelBytes
		r.note(r.budget(r.held))
	}
	return gts.NewLabels(pairs...)
}
