package promengine

import (
	"slices"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/prom"
)

// nameEnd follows each key and each value in a name. It is no part of UTF-8.
const nameEnd = 0xff

// Name is some labels in one string, in the order of their keys. It is cheap to make, to compare and to sort,
// so only the series of a result get labels in Prometheus's form.
type Name string

// labelFilter says whether a label with that key is kept. A nil one keeps all.
type labelFilter func(key string) bool

func (keep labelFilter) keeps(key string) bool { return keep == nil || keep(key) }

// appendName appends the name of those labels of a series that a filter keeps.
func appendName(dst []byte, s *record.Series, filter labelFilter) []byte {
	lacksClass := filter.keeps(prom.NameLabel)
	for i := range s.Labels {
		l := &s.Labels[i]
		if l.Value == "" || !filter.keeps(l.Key) {
			continue
		}
		if lacksClass && l.Key > prom.NameLabel {
			dst = appendLabel(dst, prom.NameLabel, s.Class)
			lacksClass = false
		}
		dst = appendLabel(dst, l.Key, l.Value)
	}
	if lacksClass {
		dst = appendLabel(dst, prom.NameLabel, s.Class)
	}
	return dst
}

func appendLabel(dst []byte, key, value string) []byte {
	dst = append(append(dst, key...), nameEnd)
	return append(append(dst, value...), nameEnd)
}

// cut returns the first label of a name, which has one, and the name of the others.
func (n Name) cut() (key, value string, rest Name) {
	key, n = n.cutText()
	value, rest = n.cutText()
	return key, value, rest
}

// cutText looks at one byte after another, which for texts this short is faster than strings.Cut.
func (n Name) cutText() (text string, rest Name) {
	end := 0
	for end < len(n) && n[end] != nameEnd {
		end++
	}
	return string(n[:end]), n[min(end+1, len(n)):]
}

// All gives the keys and the values of the labels.
func (n Name) All(yield func(key, value string) bool) {
	for n != "" {
		var key, value string
		if key, value, n = n.cut(); !yield(key, value) {
			return
		}
	}
}

// appendKept appends the name of those labels that a filter keeps.
func (n Name) appendKept(dst []byte, filter labelFilter) []byte {
	for key, value := range n.All {
		if filter.keeps(key) {
			dst = appendLabel(dst, key, value)
		}
	}
	return dst
}

// labels returns the name in Prometheus's form. It resets the builder.
func (n Name) labels(builder *labels.ScratchBuilder) labels.Labels {
	builder.Reset()
	for key, value := range n.All {
		builder.Add(key, value)
	}
	return builder.Labels()
}

// namer makes the names of series a page at a time, in one allocation for each. It is for one goroutine.
type namer struct {
	filter labelFilter
	text   []byte
	ends   []int
}

// append appends the name of each series. It also returns about the memory that they take.
func (n *namer) append(names []Name, page []*record.Series) (_ []Name, bytes int64) {
	n.text, n.ends = n.text[:0], slices.Grow(n.ends[:0], len(page))
	for i, s := range page {
		if i == 1 { // the others are likely to be about as long as the first
			n.text = slices.Grow(n.text, len(page)*min(len(n.text)+len(n.text)/8, nameBytes))
		}
		n.text = appendName(n.text, s, n.filter)
		n.ends = append(n.ends, len(n.text))
	}
	return n.appendMade(names), int64(len(n.text) + len(page)*nameBytes)
}

// appendMade appends the names that are in n.text.
func (n *namer) appendMade(names []Name) []Name {
	names = slices.Grow(names, len(n.ends))
	text, start := Name(n.text), 0
	for _, end := range n.ends {
		names = append(names, text[start:end])
		start = end
	}
	return names
}
