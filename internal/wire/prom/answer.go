package prom

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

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

// Add takes a sorted block that is older than those before it. Longs and booleans become doubles, texts are left out,
// and of the points within one millisecond the newest is kept.
func (a *Answer) Add(block *gts.Points) {
	for i, micros := range slices.Backward(block.Times) {
		s := sample{micros / 1000, block.Values[i]}
		if micros%1000 < 0 {
			s.time--
		}
		kind := block.Shapes[i].Kind()
		if kind.HasBytes() || (a.begun && s.time == a.oldest) {
			continue
		} else if kind != gts.KindDouble {
			s.bits = math.Float64bits(float64(int64(s.bits)))
		}
		if a.pending, a.begun, a.oldest = append(a.pending, s), true, s.time; len(a.pending) == chunkSamples {
			a.seal()
		}
	}
}

func (a *Answer) seal() {
	if len(a.pending) == 0 {
		return
	}
	slices.Reverse(a.pending)
	var part []byte
	if a.Streamed {
		const xor = 1
		chunk := appendNumber(appendNumber(nil, 1, a.pending[0].time), 2, a.pending[len(a.pending)-1].time)
		part = appendBytes(nil, 2, appendBytes(appendNumber(chunk, 3, xor), 4, xorChunk(a.pending)))
	} else {
		for _, s := range a.pending {
			part = append(appendHeader(part, 2, 10+protowire.SizeVarint(uint64(s.time))), byte(1*field+fixed64))
			part = appendNumber(protowire.AppendFixed64(part, s.bits), 2, s.time)
		}
	}
	a.parts, a.size, a.pending = append(a.parts, part), a.size+len(part), a.pending[:0]
}

// Append appends the series, unless it has no samples: as a field of a QueryResult or, if streamed, as a frame that
// answers the query of that index. Prometheus takes each frame for a series, so one is never cut in two.
func (a *Answer) Append(dst []byte, labels gts.Labels, query int) []byte {
	if a.seal(); a.size == 0 {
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
	if dst = append(dst, index...); a.Streamed {
		binary.BigEndian.PutUint32(dst[start-4:], crc32.Checksum(dst[start:], crc32.MakeTable(crc32.Castagnoli)))
	}
	return dst
}

// AppendResult appends to a ReadResponse the series that answer its next query.
func AppendResult(dst, series []byte) []byte { return appendBytes(dst, 1, series) }
