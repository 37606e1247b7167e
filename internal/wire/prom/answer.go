package prom

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"github.com/prometheus/prometheus/tsdb/chunkenc"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weftdb/weft/pkg/gts"
)

// Streamed is the type of an answer in chunks.
const Streamed = "application/x-streamed-protobuf; proto=prometheus.ChunkedReadResponse"

// chunkSamples is the size of Prometheus's own chunks.
const chunkSamples = 120

type sample struct {
	time int64 // in milliseconds
	bits uint64
}

// Answer gathers the samples of one series, newest first, and lays them out oldest first.
type Answer struct {
	// Streamed says that they go into chunks.
	Streamed bool

	pending []sample // newest first
	begun   bool
	oldest  int64
	parts   [][]byte // newest first
	size    int
}

// Size returns about how many bytes it holds.
func (a *Answer) Size() int { return a.size }

// Add takes a sorted block that is older than those before it. Of the samples within one millisecond the newest is kept.
func (a *Answer) Add(block *gts.Points) error {
	if block.HasHistogram() {
		return a.addMixed(block)
	}
	a.addFloats(block)
	return nil
}

func (a *Answer) addFloats(block *gts.Points) {
	for i, micros := range slices.Backward(block.Times) {
		value, isSample := SampleOf(block.Shapes[i], block.Values[i])
		s := sample{time: Millis(micros), bits: math.Float64bits(value)}
		if !isSample || (a.begun && s.time == a.oldest) {
			continue
		}
		a.pending = append(a.pending, s)
		a.begun = true
		a.oldest = s.time
		if len(a.pending) == chunkSamples {
			a.encodePending()
		}
	}
}

// encodePending makes a part of the pending samples, if there are any.
func (a *Answer) encodePending() {
	if len(a.pending) == 0 {
		return
	}
	slices.Reverse(a.pending)
	var part []byte
	if a.Streamed {
		part = chunkField(a.pending)
	} else {
		part = sampleFields(a.pending)
	}
	a.parts = append(a.parts, part)
	a.size += len(part)
	a.pending = a.pending[:0]
}

// chunkField returns sorted samples as one chunk of a ChunkedSeries.
func chunkField(samples []sample) []byte {
	return appendChunk(nil, samples[0].time, samples[len(samples)-1].time, chunkenc.EncXOR, xorChunk(samples))
}

// appendChunk appends a chunk of a ChunkedSeries. Remote read numbers the encodings as Prometheus's storage does.
func appendChunk(dst []byte, first, last int64, encoding chunkenc.Encoding, data []byte) []byte {
	chunk := appendNumber(nil, 1, first)
	chunk = appendNumber(chunk, 2, last)
	chunk = appendNumber(chunk, 3, int64(encoding))
	chunk = appendBytes(chunk, 4, data)
	return appendBytes(dst, 2, chunk)
}

// sampleFields returns them as the samples of a TimeSeries.
func sampleFields(samples []sample) []byte {
	var fields []byte
	for _, s := range samples {
		fields = appendHeader(fields, 2, 10+protowire.SizeVarint(uint64(s.time)))
		fields = append(fields, byte(1*field+fixed64))
		fields = protowire.AppendFixed64(fields, s.bits)
		fields = appendNumber(fields, 2, s.time)
	}
	return fields
}

// Append appends the series, unless it has no samples: as a field of a QueryResult or, if streamed, as a frame that
// answers the query of that index. Prometheus takes each frame for a series, so one is never cut in two.
func (a *Answer) Append(dst []byte, labels gts.Labels, query int) []byte {
	a.encodePending()
	if a.size == 0 {
		return dst
	}
	name := appendLabels(nil, labels)
	var index []byte
	if a.Streamed {
		index = appendNumber(nil, 2, int64(query))
		dst = append(protowire.AppendVarint(dst, uint64(sizeOf(len(name)+a.size)+len(index))), 0, 0, 0, 0)
	}
	start := len(dst)
	dst = append(appendHeader(dst, 1, len(name)+a.size), name...)
	for _, part := range slices.Backward(a.parts) {
		dst = append(dst, part...)
	}
	dst = append(dst, index...)
	if a.Streamed {
		binary.BigEndian.PutUint32(dst[start-4:], crc32.Checksum(dst[start:], crc32.MakeTable(crc32.Castagnoli)))
	}
	return dst
}

// AppendResult appends to a ReadResponse the series that answer its next query.
func AppendResult(dst, series []byte) []byte { return appendBytes(dst, 1, series) }
