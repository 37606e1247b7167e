package warpenc

import "encoding/binary"

// The fields of a wrapper.
const (
	FieldMetadata = iota + 1
	FieldLastBucket
	FieldBucketSpan
	FieldBucketCount
	_ // a key, which nothing writes
	FieldBase
	FieldEncoded
	FieldCount
	FieldCompressed
	FieldPasses
)

// The fields of its metadata.
const (
	FieldClass = iota + 1
	FieldLabels
	FieldClassID
	FieldLabelsID
	FieldAttributes
	_ // where the series came from
	FieldLastActivity
)

// The types of Thrift's compact protocol that a wrapper has.
const (
	thriftStop   = 0
	thriftTrue   = 1
	thriftI32    = 5
	thriftI64    = 6
	thriftBinary = 8
	thriftMap    = 11
	thriftStruct = 12
)

// Struct writes a structure in Thrift's compact protocol. Its fields must come in the order of their ids, which go up to 15.
type Struct struct {
	bytes  []byte
	lastID int
}

// NewStruct starts a structure at the end of dst.
func NewStruct(dst []byte) Struct { return Struct{bytes: dst} }

// End returns dst with the whole structure appended.
func (s *Struct) End() []byte { return append(s.bytes, thriftStop) }

func (s *Struct) begin(id int, thriftType byte) {
	s.bytes = append(s.bytes, byte(id-s.lastID)<<4|thriftType)
	s.lastID = id
}

func appendSized[T string | []byte](dst []byte, v T) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(v)))
	return append(dst, v...)
}

// Long writes a field of 64 bits.
func (s *Struct) Long(id int, v int64) {
	s.begin(id, thriftI64)
	s.bytes = binary.AppendVarint(s.bytes, v)
}

// LongUnlessZero is Long for a field that counts as 0 when it is absent.
func (s *Struct) LongUnlessZero(id int, v int64) {
	if v != 0 {
		s.Long(id, v)
	}
}

// Text writes a field that is a string.
func (s *Struct) Text(id int, v string) {
	s.begin(id, thriftBinary)
	s.bytes = appendSized(s.bytes, v)
}

// Map writes a field that maps strings to strings, given as key, value, key, value.
func (s *Struct) Map(id int, flat []string) {
	s.begin(id, thriftMap)
	s.bytes = binary.AppendUvarint(s.bytes, uint64(len(flat)/2))
	if len(flat) > 0 {
		s.bytes = append(s.bytes, thriftBinary<<4|thriftBinary)
	}
	for _, text := range flat {
		s.bytes = appendSized(s.bytes, text)
	}
}

// Nested writes a field that is a structure, which appendTo appends.
func (s *Struct) Nested(id int, appendTo func(dst []byte) []byte) {
	s.begin(id, thriftStruct)
	s.bytes = appendTo(s.bytes)
}

// Points is the last fields of a wrapper, and all that a multivalue has.
type Points struct {
	// Encoded has been through gzip Passes times.
	Encoded []byte
	Passes  int
	// Count is left out if Uncounted.
	Count     int64
	Uncounted bool
}

// Points writes those fields.
func (s *Struct) Points(p Points) {
	s.begin(FieldEncoded, thriftBinary)
	s.bytes = appendSized(s.bytes, p.Encoded)
	if !p.Uncounted {
		s.Long(FieldCount, p.Count)
	}
	if p.Passes > 0 {
		s.begin(FieldCompressed, thriftTrue)
	}
	if p.Passes > 1 {
		s.begin(FieldPasses, thriftI32)
		s.bytes = binary.AppendVarint(s.bytes, int64(p.Passes))
	}
}
