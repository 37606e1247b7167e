package wrapper

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/weftdb/weft/pkg/gts"
)

// The structure goes field by field rather than through generated code, which would write labels in a random order,
// and would size a map by what the input claims.

// The fields of a wrapper.
const (
	fieldMetadata = iota + 1
	fieldLastBucket
	fieldBucketSpan
	fieldBucketCount
	_ // a key, which nothing writes
	fieldBase
	fieldEncoded
	fieldCount
	fieldCompressed
	fieldPasses
)

// The fields of its metadata.
const (
	fieldClass = iota + 1
	fieldLabels
	fieldClassID
	fieldLabelsID
	fieldAttributes
	_ // where the series came from
	fieldLastActivity
)

// stream is Thrift's compact protocol over memory. It keeps its first error.
type stream struct {
	*thrift.TCompactProtocol
	ctx context.Context
	err error
}

func (s *stream) note(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Append appends the wrapper's bytes. Equal wrappers give equal bytes.
func (w *Wrapper) Append(dst []byte) []byte {
	buf := &thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(dst)}
	s := stream{TCompactProtocol: thrift.NewTCompactProtocolConf(buf, nil), ctx: context.Background()}
	if w.Class != "" || len(w.Labels)+len(w.Attributes) > 0 || w.ClassID|w.LabelsID|w.LastActivity != 0 {
		s.begin(fieldMetadata, thrift.STRUCT)
		s.note(s.WriteStructBegin(s.ctx, ""))
		s.putBytes(fieldClass, []byte(w.Class))
		s.putLabels(fieldLabels, w.Labels)
		s.putLong(fieldClassID, w.ClassID, true)
		s.putLong(fieldLabelsID, w.LabelsID, true)
		s.putLabels(fieldAttributes, w.Attributes)
		s.putLong(fieldLastActivity, w.LastActivity, false)
		s.note(s.WriteFieldStop(s.ctx))
		s.note(s.WriteStructEnd(s.ctx))
	}
	s.putLong(fieldLastBucket, w.LastBucket, false)
	s.putLong(fieldBucketSpan, w.BucketSpan, false)
	s.putLong(fieldBucketCount, w.BucketCount, false)
	s.putLong(fieldBase, w.Base, false)
	s.putBytes(fieldEncoded, w.Encoded)
	if !w.Uncounted {
		s.putLong(fieldCount, w.Count, true)
	}
	if w.Passes > 0 {
		s.begin(fieldCompressed, thrift.BOOL)
		s.note(s.WriteBool(s.ctx, true))
	}
	if w.Passes > 1 {
		s.begin(fieldPasses, thrift.I32)
		s.note(s.WriteI32(s.ctx, int32(w.Passes)))
	}
	s.note(s.WriteFieldStop(s.ctx))
	return buf.Bytes() // writing to memory does not fail
}

func (s *stream) begin(id int16, kind thrift.TType) { s.note(s.WriteFieldBegin(s.ctx, "", kind, id)) }

func (s *stream) putLong(id int16, v int64, evenZero bool) {
	if v != 0 || evenZero {
		s.begin(id, thrift.I64)
		s.note(s.WriteI64(s.ctx, v))
	}
}

func (s *stream) putBytes(id int16, v []byte) {
	s.begin(id, thrift.STRING)
	s.note(s.WriteBinary(s.ctx, v))
}

func (s *stream) putLabels(id int16, labels gts.Labels) {
	s.begin(id, thrift.MAP)
	s.note(s.WriteMapBegin(s.ctx, thrift.STRING, thrift.STRING, len(labels)))
	for _, text := range labels.Flat() {
		s.note(s.WriteString(s.ctx, text))
	}
}

// reader is a stream that is being read, within a budget.
type reader struct {
	stream
	budget Budget
	held   int
}

// Parse reads a wrapper. Bytes that follow it are ignored.
func Parse(data []byte, budget Budget) (*Wrapper, error) {
	if err := budget(len(data)); err != nil {
		return nil, err
	}
	limits := &thrift.TConfiguration{MaxMessageSize: int32(min(len(data)+1, math.MaxInt32))}
	protocol := thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(data)}, limits)
	r := reader{stream{TCompactProtocol: protocol, ctx: context.Background()}, budget, len(data)}
	w, compressed, passes := &Wrapper{Uncounted: true}, false, int32(1)
	r.structure(func(id int16) any {
		w.Uncounted = w.Uncounted && id != fieldCount
		return field(id, []any{
			fieldMetadata: w, fieldLastBucket: &w.LastBucket, fieldBucketSpan: &w.BucketSpan, fieldBucketCount: &w.BucketCount,
			fieldBase: &w.Base, fieldEncoded: &w.Encoded, fieldCount: &w.Count, fieldCompressed: &compressed, fieldPasses: &passes,
		})
	})
	if r.err != nil {
		return nil, fmt.Errorf("the wrapper cannot be read: %w", r.err)
	} else if compressed {
		w.Passes = int(max(passes, 0))
	}
	return w, nil
}

func field(id int16, targets []any) any {
	if id < 0 || int(id) >= len(targets) {
		return nil
	}
	return targets[id]
}

// structure reads each field into what target returns for it. One that is unknown, or of another type, is passed over.
func (r *reader) structure(target func(id int16) any) {
	_, err := r.ReadStructBegin(r.ctx)
	for r.note(err); r.err == nil; {
		_, kind, id, err := r.ReadFieldBegin(r.ctx)
		if r.note(err); err != nil || kind == thrift.STOP {
			break
		} else if !r.value(kind, target(id)) {
			r.note(r.Skip(r.ctx, kind))
		}
	}
	r.note(r.ReadStructEnd(r.ctx))
}

func (r *reader) value(kind thrift.TType, target any) bool {
	switch target := target.(type) {
	case *int64:
		return kind == thrift.I64 && read(r, target, r.ReadI64)
	case *int32:
		return kind == thrift.I32 && read(r, target, r.ReadI32)
	case *bool:
		return kind == thrift.BOOL && read(r, target, r.ReadBool)
	case *string:
		return kind == thrift.STRING && read(r, target, r.ReadString)
	case *[]byte:
		return kind == thrift.STRING && read(r, target, r.ReadBinary)
	case *gts.Labels:
		return kind == thrift.MAP && read(r, target, r.labels)
	case *Wrapper:
		if kind == thrift.STRUCT {
			r.metadata(target)
			return true
		}
	}
	return false
}

func read[T any](r *reader, target *T, next func(context.Context) (T, error)) bool {
	v, err := next(r.ctx)
	*target = v
	r.note(err)
	return true
}

func (r *reader) metadata(w *Wrapper) {
	r.structure(func(id int16) any {
		return field(id, []any{
			fieldClass: &w.Class, fieldLabels: &w.Labels, fieldClassID: &w.ClassID, fieldLabelsID: &w.LabelsID,
			fieldAttributes: &w.Attributes, fieldLastActivity: &w.LastActivity,
		})
	})
}

func (r *reader) labels(ctx context.Context) (gts.Labels, error) {
	const labelBytes = 32
	_, _, n, err := r.ReadMapBegin(ctx)
	var pairs []gts.Label
	for ; n > 0 && err == nil && r.err == nil; n-- {
		var l gts.Label
		read(r, &l.Key, r.ReadString)
		read(r, &l.Value, r.ReadString)
		pairs, r.held = append(pairs, l), r.held+labelBytes
		err = r.budget(r.held)
	}
	return gts.NewLabels(pairs...), err
}
