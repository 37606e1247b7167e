package warpscript

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf16"
	"unsafe"
)

// mostKeyNodes bounds the values inside one key, counted as often as they are reached.
const mostKeyNodes = 1 << 22

// doubleKey tells 0.0 from -0.0, and takes every NaN for the same, as Java's Double does.
type doubleKey uint64

func keyOfDouble(v float64) doubleKey {
	if math.IsNaN(v) {
		return 0x7ff8 << 48
	}
	return doubleKey(math.Float64bits(v))
}

// Keyed is an Object that equals another by its content. The others equal only themselves.
type Keyed interface {
	// Key returns text that is the same for equal objects.
	Key() string
}

type digestKey [sha256.Size]byte

// keyOf returns a comparable value that is the same for values that are Equal.
func keyOf(v any) any {
	switch v := v.(type) {
	case float64:
		return keyOfDouble(v)
	case []byte:
		return unsafe.SliceData(v)
	case *List, *Map, *Set, Keyed:
		return new(walk).digest(v, 0)
	}
	return v
}

// walk bounds a pass over a value that may be deep, hold itself, or hold the same list very many times.
type walk struct {
	nodes int
	// digests and hashes are those of the larger collections seen so far.
	digests map[any]digestKey
	hashes  map[any]int32
}

// once returns what compute makes of a value, and does not have it do so twice for a collection that is not small.
func once[T any](w *walk, known *map[any]T, v any, compute func() T) T {
	switch v.(type) {
	case *List, *Map, *Set:
	default:
		return compute()
	}
	result, ok := (*known)[v]
	if ok {
		return result
	}
	before := w.nodes
	if result = compute(); w.nodes-before > 64 {
		if *known == nil {
			*known = map[any]T{}
		}
		(*known)[v] = result
	}
	return result
}

func (w *walk) enter(depth, nodes int) {
	if w.nodes += nodes; w.nodes > mostKeyNodes || depth > MaxNesting {
		panic(&Error{Message: "is given a value that is too large or too deep to compare or to use as a key"})
	}
}

func (w *walk) digest(v any, depth int) digestKey {
	w.enter(depth, 1)
	return once(w, &w.digests, v, func() digestKey { return w.newDigest(v, depth) })
}

func (w *walk) newDigest(v any, depth int) digestKey {
	var parts []digestKey
	text := []byte(TypeOf(v))
	switch v := v.(type) {
	case *List:
		text = append(text[:0], "LIST"...) // a VLIST equals a LIST
		for _, item := range v.Items {
			parts = append(parts, w.digest(item, depth+1))
		}
	case *Set:
		return w.digest(NewList(Mark{}, &v.members), depth)
	case *Map:
		for _, e := range v.live() {
			parts = append(parts, w.digest(NewList(e.Key, e.Value), depth))
		}
		slices.SortFunc(parts, func(a, b digestKey) int { return slices.Compare(a[:], b[:]) })
	case string:
		w.enter(depth, len(v)/256)
		text = append(text, v...)
	case Keyed:
		text = append(text, v.Key()...)
		w.enter(depth, len(text)/64)
	case int64:
		text = binary.AppendVarint(text, v)
	case nil, bool, float64, Mark:
		text = fmt.Append(text, keyOf(v))
	default:
		text = fmt.Appendf(text, "%p", keyOf(v))
	}
	for _, part := range parts {
		text = append(text, part[:]...)
	}
	return sha256.Sum256(text)
}

// Equal is Java's equals: 1 differs from 1.0, NaN equals NaN, collections go by content, and bytes, series and macros by identity.
func Equal(a, b any) bool { return new(walk).equal(a, b, 0) }

func (w *walk) equal(a, b any, depth int) bool {
	switch a := a.(type) {
	case nil, int64, bool, string:
		return a == b
	case *List:
		b, ok := b.(*List)
		if ok && a != b {
			w.enter(depth, 1+len(a.Items)/64)
		}
		return ok && (a == b || slices.EqualFunc(a.Items, b.Items, func(a, b any) bool { return w.equal(a, b, depth+1) }))
	case *Set:
		b, ok := b.(*Set)
		return ok && w.equal(&a.members, &b.members, depth)
	case *Map:
		b, ok := b.(*Map)
		if !ok || a == b || a.Len() != b.Len() {
			return a == b
		}
		w.enter(depth, 1+a.Len()/16)
		return !slices.ContainsFunc(a.live(), func(e Entry) bool { other, ok := b.Get(e.Key); return !ok || !w.equal(e.Value, other, depth+1) })
	}
	return TypeOf(a) == TypeOf(b) && keyOf(a) == keyOf(b)
}

// JavaHash is Java's hashCode, which decides the order of sets and of some maps. It is 0 for what Java hashes by identity.
func JavaHash(v any) int32 { return new(walk).hash(v, 0) }

func (w *walk) hash(v any, depth int) int32 {
	w.enter(depth, 1)
	return once(w, &w.hashes, v, func() int32 { return w.newHash(v, depth) })
}

func (w *walk) newHash(v any, depth int) (h int32) {
	switch v := v.(type) {
	case string:
		w.enter(depth, len(v)/256)
		return hashOfText(v)
	case int64:
		return int32(v ^ v>>32)
	case float64:
		return w.hash(int64(keyOfDouble(v)), depth)
	case bool:
		if v {
			return 1231
		}
		return 1237
	case *List:
		h = 1
		for _, item := range v.Items {
			h = 31*h + w.hash(item, depth+1)
		}
	case *Set:
		return w.hash(&v.members, depth)
	case *Map:
		for _, e := range v.live() {
			h += w.hash(e.Key, depth+1) ^ w.hash(e.Value, depth+1)
		}
	}
	return h
}

func hashOfText(text string) (h int32) {
	for _, r := range text {
		if r > 0xffff {
			high, low := utf16.EncodeRune(r)
			h, r = 31*h+high, low
		}
		h = 31*h + r
	}
	return h
}

// CompareText orders strings as Java does, by UTF-16 unit.
func CompareText(a, b string) int {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	// That differs from the order of UTF-8 only between U+E000 to U+FFFF and what lies above.
	if i < len(a) && i < len(b) && min(a[i], b[i]) >= 0xee && (a[i] >= 0xf0) != (b[i] >= 0xf0) {
		return strings.Compare(b[i:], a[i:])
	}
	return strings.Compare(a[i:], b[i:])
}
