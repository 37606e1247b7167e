package gts

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// AppLabel is the label under which results show a series' app.
const AppLabel = ".app"

// The classes of the series that Weft keeps for its users start with ReservedPrefix. The companion of a series
// holds its annotations. It has the same labels, and the same class behind CompanionPrefix.
const (
	ReservedPrefix  = ".tsdb:"
	CompanionPrefix = ReservedPrefix + "annotation:"
)

// IsInternal reports whether key is one of Warp 10's internal labels, which callers cannot set.
func IsInternal(key string) bool { return key == AppLabel || key == ".owner" || key == ".producer" }

// Label is a label or an attribute.
type Label struct{ Key, Value string }

// Labels is sorted by key and holds no key twice. Its methods never change it.
type Labels []Label

// NewLabels sorts pairs, which it takes over. Of pairs that share a key the last is kept.
func NewLabels(pairs ...Label) Labels {
	slices.Reverse(pairs)
	slices.SortStableFunc(pairs, func(a, b Label) int { return strings.Compare(a.Key, b.Key) })
	return slices.CompactFunc(pairs, func(a, b Label) bool { return a.Key == b.Key })
}

// Get returns the value of key.
func (ls Labels) Get(key string) (string, bool) {
	i, ok := slices.BinarySearchFunc(ls, key, func(l Label, key string) int { return strings.Compare(l.Key, key) })
	if !ok {
		return "", false
	}
	return ls[i].Value, true
}

// Includes reports whether every pair of other is in ls.
func (ls Labels) Includes(other Labels) bool {
	for _, l := range other {
		if value, ok := ls.Get(l.Key); !ok || value != l.Value {
			return false
		}
	}
	return true
}

// With returns ls with the pairs of other added, replacing those of the same key.
func (ls Labels) With(other ...Label) Labels {
	if len(other) == 0 {
		return ls
	}
	if len(other) == 1 && len(ls) > 0 && other[0].Key < ls[0].Key { // as AppLabel mostly is
		return append(append(make(Labels, 0, 1+len(ls)), other[0]), ls...)
	}
	return NewLabels(slices.Concat(ls, other)...)
}

// Merged is like With, but an empty value in delta removes its key.
func (ls Labels) Merged(delta Labels) Labels {
	return slices.DeleteFunc(slices.Clone(ls.With(delta...)), func(l Label) bool {
		value, changed := delta.Get(l.Key)
		return changed && value == ""
	})
}

// Chars returns the length of the keys and values together.
func (ls Labels) Chars() int {
	n := 0
	for _, l := range ls {
		n += utf8.RuneCountInString(l.Key) + utf8.RuneCountInString(l.Value)
	}
	return n
}

// Flat returns key, value, key, value, as the Thrift structures hold them.
func (ls Labels) Flat() []string {
	flat := make([]string, 0, 2*len(ls))
	for _, l := range ls {
		flat = append(flat, l.Key, l.Value)
	}
	return flat
}

// FromFlat is the inverse of Labels.Flat.
func FromFlat(flat []string) Labels {
	if len(flat) < 2 {
		return nil
	}
	ls := make(Labels, len(flat)/2)
	for i := range ls {
		ls[i] = Label{Key: flat[2*i], Value: flat[2*i+1]}
	}
	return ls
}

// Map returns them as a map, which is never nil.
func (ls Labels) Map() map[string]string {
	m := make(map[string]string, len(ls))
	for _, l := range ls {
		m[l.Key] = l.Value
	}
	return m
}
