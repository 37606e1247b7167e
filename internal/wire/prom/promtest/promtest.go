// Package promtest is a client's side of Prometheus's remote write and remote read, for tests. It panics on a malformed answer.
package promtest

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Series is a series in a write or an answer.
type Series struct {
	// Labels is name, value, name, value.
	Labels              []string
	Samples             []Sample
	Histogram, Exemplar bool
}

// Sample is a time in milliseconds, and the bits of a double.
type Sample struct {
	Time int64
	Bits uint64
}

// Field returns a field that holds the parts together.
func Field(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

// Number returns a field that holds an integer.
func Number(number protowire.Number, v int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(v))
}

func (s *Series) points(histogram, exemplar protowire.Number) (fields []byte) {
	for _, sample := range s.Samples {
		value := protowire.AppendFixed64(protowire.AppendTag(nil, 1, protowire.Fixed64Type), sample.Bits)
		fields = append(fields, Field(2, value, Number(2, sample.Time))...)
	}
	if s.Histogram {
		fields = append(fields, Field(histogram)...)
	}
	if s.Exemplar {
		fields = append(fields, Field(exemplar)...)
	}
	return fields
}

// V1 returns a write of version 1.0.
func V1(all ...Series) (message []byte) {
	for _, s := range all {
		var labels []byte
		for pair := range slices.Chunk(s.Labels, 2) {
			labels = append(labels, Field(1, Field(1, []byte(pair[0])), Field(2, []byte(pair[1])))...)
		}
		message = append(message, Field(1, labels, s.points(4, 3))...)
	}
	return message
}

// V2 returns a write of version 2.0, with the symbols last.
func V2(all ...Series) (message []byte) {
	symbols := []string{""}
	for _, s := range all {
		var refs []byte
		for _, text := range s.Labels {
			if !slices.Contains(symbols, text) {
				symbols = append(symbols, text)
			}
			refs = protowire.AppendVarint(refs, uint64(slices.Index(symbols, text)))
		}
		message = append(message, Field(5, Field(1, refs), s.points(3, 4))...)
	}
	for _, symbol := range symbols {
		message = append(message, Field(4, []byte(symbol))...)
	}
	return message
}

// Query returns a field of a ReadRequest. matchers is name, one of = != =~ !~, value, and so on.
func Query(start, end int64, matchers ...string) []byte {
	query := slices.Concat(Number(1, start), Number(2, end))
	for m := range slices.Chunk(matchers, 3) {
		kind := slices.Index([]string{"=", "!=", "=~", "!~"}, m[1])
		query = append(query, Field(3, Number(1, int64(kind)), Field(2, []byte(m[0])), Field(3, []byte(m[2])))...)
	}
	return Field(1, query)
}

// AcceptChunks returns the field of a ReadRequest that prefers chunks to samples.
func AcceptChunks() []byte { return Field(2, []byte{1, 0}) }

// fields returns the contents of a message's fields of one number, without their lengths.
func fields(message []byte, wanted protowire.Number) (all [][]byte) {
	for len(message) > 0 {
		number, kind, n := protowire.ConsumeTag(message)
		content := message[n:][:protowire.ConsumeFieldValue(number, kind, message[n:])]
		message = message[n+len(content):]
		if kind == protowire.BytesType {
			content, _ = protowire.ConsumeBytes(content)
		}
		if number == wanted {
			all = append(all, content)
		}
	}
	return all
}

func number(message []byte, wanted protowire.Number) int64 {
	v, _ := binary.Uvarint(fields(message, wanted)[0])
	return int64(v)
}

func named(message []byte) (s Series) {
	for _, label := range fields(message, 1) {
		s.Labels = append(s.Labels, string(fields(label, 1)[0]), string(fields(label, 2)[0]))
	}
	return s
}

// Samples returns, by query, the series of a ReadResponse.
func Samples(message []byte) map[int][]Series {
	results := map[int][]Series{}
	for i, result := range fields(message, 1) {
		for _, series := range fields(result, 1) {
			s := named(series)
			for _, sample := range fields(series, 2) {
				s.Samples = append(s.Samples, Sample{Time: number(sample, 2), Bits: binary.LittleEndian.Uint64(fields(sample, 1)[0])})
			}
			results[i] = append(results[i], s)
		}
	}
	return results
}

// Chunks returns, by query, the series of a streamed answer.
func Chunks(stream []byte) map[int][]Series {
	results := map[int][]Series{}
	for len(stream) > 0 {
		size, n := binary.Uvarint(stream)
		frame := stream[n+4:][:size]
		if binary.BigEndian.Uint32(stream[n:]) != crc32.Checksum(frame, crc32.MakeTable(crc32.Castagnoli)) {
			panic("a frame's checksum is wrong")
		}
		stream = stream[n+4+len(frame):]
		series := fields(frame, 1)[0]
		query := int(number(frame, 2))
		s := named(series)
		for _, chunk := range fields(series, 2) {
			samples := decodeXOR(fields(chunk, 4)[0])
			if number(chunk, 1) != samples[0].Time || number(chunk, 2) != samples[len(samples)-1].Time || number(chunk, 3) != 1 {
				panic("a chunk's bounds or type are wrong")
			}
			s.Samples = append(s.Samples, samples...)
		}
		results[query] = append(results[query], s)
	}
	return results
}

func decodeXOR(chunk []byte) []Sample {
	time, n := binary.Varint(chunk[2:])
	s := Sample{Time: time, Bits: binary.BigEndian.Uint64(chunk[2+n:])}
	rest := chunk[2+n+8:]
	step, n := binary.Uvarint(rest)
	at := 8 * n
	var leading, width int
	read := func(bits int) (v uint64) {
		for end := at + bits; at < end; at++ {
			v = v<<1 | uint64(rest[at/8]>>(7-at%8)&1)
		}
		return v
	}
	samples := []Sample{s}
	for len(samples) < int(binary.BigEndian.Uint16(chunk)) {
		rank := 0
		for len(samples) > 1 && rank < 4 && read(1) == 1 {
			rank++
		}
		bits := []int{0, 14, 17, 20, 64}[rank]
		change := read(bits)
		if rank > 0 && change > 1<<(bits-1) {
			change -= 1 << bits
		}
		step += change
		if read(1) == 1 {
			if read(1) == 1 {
				leading = int(read(5))
				width = int(read(6)+63)%64 + 1
			}
			s.Bits ^= read(width) << (64 - leading - width)
		}
		s.Time += int64(step)
		samples = append(samples, s)
	}
	return samples
}
