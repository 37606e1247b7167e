package audit

import (
	"encoding/binary"
	"slices"
	"sort"
	"strings"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// pairBytes is the size of a hash. Two that collide only make an access show for more series than it touched.
const pairBytes = 4

// pairOf returns the keyed hash of a label or an attribute, or under the empty key of a class. Annotations have that of their series.
func pairOf(ring *keys.Ring, key, value string) int32 {
	if key == "" {
		value = strings.TrimPrefix(value, gts.CompanionPrefix)
	}
	var stack [128]byte
	text := append(stack[:0], 0) // an empty app, which no series has
	text = append(encoder.AppendField(text, key), value...)
	return int32(ring.LabelsID(text))
}

func keyOf(ring *keys.Ring, key string) int32 { return pairOf(ring, key, "") }

// appendPairs appends the hashes of a series, but for those that it plainly shares with the one before, which may be nil.
func appendPairs(pairs []int32, ring *keys.Ring, s, before *record.Series) []int32 {
	if before == nil || before.Class != s.Class {
		pairs = append(pairs, pairOf(ring, "", s.Class))
	}
	for i, l := range s.Labels {
		if before == nil || i >= len(before.Labels) || before.Labels[i] != l {
			pairs = append(pairs, pairOf(ring, l.Key, l.Value))
		}
	}
	for _, l := range s.Attributes {
		pairs = append(pairs, pairOf(ring, l.Key, l.Value))
	}
	return pairs
}

func packPairs(sorted []int32) []byte {
	packed := make([]byte, 0, pairBytes*len(sorted))
	for _, pair := range sorted {
		packed = binary.BigEndian.AppendUint32(packed, uint32(pair))
	}
	return packed
}

func hasPair(packed []byte, pair int32) bool {
	at := func(i int) int32 { return int32(binary.BigEndian.Uint32(packed[pairBytes*i:])) }
	count := len(packed) / pairBytes
	i := sort.Search(count, func(i int) bool { return at(i) >= pair })
	return i < count && at(i) == pair
}

// questionOf returns the exact conditions of a selector, which may be nil, within some labels.
func questionOf(ring *keys.Ring, scope gts.Labels, selector *gts.Selector) *proto.Question {
	q := new(proto.Question)
	add := func(key, value string) {
		q.Keys = append(q.Keys, keyOf(ring, key))
		q.Pairs = append(q.Pairs, pairOf(ring, key, value))
	}
	for _, l := range scope {
		add(l.Key, l.Value)
	}
	if selector == nil {
		return q
	}
	for _, m := range selector.All() {
		if m.Op == gts.Equals {
			add(m.Key, m.Value)
		}
	}
	return q
}

// Description stands for the series that have, for each of its keys, one of the values. The empty key is the class.
type Description map[string][]string

// hashedDescription is a Description under one key ring: the hashes of the pairs, by that of their key.
type hashedDescription map[int32][]int32

func (d Description) hashed(ring *keys.Ring) hashedDescription {
	hashed := hashedDescription{}
	for key, values := range d {
		for _, value := range values {
			hashed[keyOf(ring, key)] = append(hashed[keyOf(ring, key)], pairOf(ring, key, value))
		}
	}
	return hashed
}

// mayBeTouchedBy reports false only if the access has touched no series that is so described.
func (d hashedDescription) mayBeTouchedBy(access *proto.Access) bool {
	return d.isAmong(access.Pairs) || slices.ContainsFunc(access.Questions, d.mayAnswer)
}

func (d hashedDescription) isAmong(packed []byte) bool {
	for _, pairs := range d {
		if !slices.ContainsFunc(pairs, func(pair int32) bool { return hasPair(packed, pair) }) {
			return false
		}
	}
	return len(packed) > 0
}

// mayAnswer reports whether a question leaves room for such a series: a series has only one value for a key.
func (d hashedDescription) mayAnswer(q *proto.Question) bool {
	for i := range min(len(q.Keys), len(q.Pairs)) {
		pairs, described := d[q.Keys[i]]
		if described && !slices.Contains(pairs, q.Pairs[i]) {
			return false
		}
	}
	return true
}
