package prom

import (
	"errors"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// The limits on a read.
const (
	MaxReadBytes = 1 << 20
	maxQueries   = 256
)

// The types of response that a client can accept.
const (
	samplesResponse = 0
	chunksResponse  = 1
)

// Read is a request of remote read.
type Read struct {
	Queries []Query
	// Streamed says that the client prefers chunks to samples.
	Streamed bool
}

// Query asks for the samples of some series.
type Query struct {
	Span gts.Span
	// Matchers are on labels as LabelsOf gives them, of which one that is absent is empty. Their patterns are in RE2's syntax.
	Matchers []gts.Matcher
}

// ParseRead reads a ReadRequest.
func ParseRead(message []byte) (Read, error) {
	var d decoder
	var r Read
	var accepted []uint64
	for t, v := range d.fields(message) {
		switch t {
		case 1*field + delimited:
			if len(r.Queries) == maxQueries {
				return r, fault.Invalid.Errorf("the request has more queries than the limit of %d", maxQueries)
			}
			q, err := d.query(v.bytes)
			if err != nil {
				return r, fault.Invalid.Errorf("query %d: %w", len(r.Queries)+1, err)
			}
			r.Queries = append(r.Queries, q)
		case 2*field + delimited, 2*field + varint:
			d.numbers(t, v, func(kind uint64) { accepted = append(accepted, kind) })
		}
	}
	first := slices.IndexFunc(accepted, func(kind uint64) bool { return kind == samplesResponse || kind == chunksResponse })
	if first < 0 && len(accepted) > 0 {
		return r, fault.Invalid.Errorf("the request accepts neither SAMPLES nor STREAMED_XOR_CHUNKS")
	}
	r.Streamed = first >= 0 && accepted[first] == chunksResponse
	return r, d.err
}

func (d *decoder) query(message []byte) (Query, error) {
	var q Query
	var start, end int64
	for t, v := range d.fields(message) {
		switch t {
		case 1*field + varint:
			start = int64(v.number)
		case 2*field + varint:
			end = int64(v.number)
		case 3*field + delimited:
			if len(q.Matchers) == gts.MaxMatchers {
				return q, fault.Invalid.Errorf("it has more matchers than the limit of %d", gts.MaxMatchers)
			}
			m, err := d.matcher(v.bytes)
			if err != nil {
				return q, err
			}
			q.Matchers = append(q.Matchers, m)
		}
	}
	q.Span = SpanOf(start, end)
	return q, nil
}

func (d *decoder) matcher(message []byte) (gts.Matcher, error) {
	var m gts.Matcher
	var kind uint64
	for t, v := range d.fields(message) {
		switch t {
		case 1*field + varint:
			kind = v.number
		case 2*field + delimited:
			m.Key = string(v.bytes)
		case 3*field + delimited:
			m.Value = string(v.bytes)
		}
	}
	ops := [...]gts.Op{gts.Equals, gts.NotEquals, gts.Matches, gts.NotMatches} // as Prometheus numbers them
	if kind >= uint64(len(ops)) {
		return m, errors.New("a matcher is of an unknown type")
	}
	m.Op = ops[kind]
	return m, nil
}
