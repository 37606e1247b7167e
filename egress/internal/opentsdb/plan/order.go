package plan

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// CompareSeries orders series by metric, then by tags.
func CompareSeries(a, b *record.Series) int {
	return cmp.Or(strings.Compare(a.Class, b.Class), CompareTags(a.Labels, b.Labels))
}

// CompareTags orders tags pair by pair.
func CompareTags(a, b gts.Labels) int {
	return slices.CompareFunc(a, b, func(a, b gts.Label) int {
		if a.Key != b.Key {
			return strings.Compare(a.Key, b.Key)
		}
		return strings.Compare(a.Value, b.Value)
	})
}

// ByName returns the indexes of some series in the order of CompareSeries.
func ByName(series []*record.Series) []int {
	order, _ := sortSeries(series, nil)
	return order
}

// sortSeries returns the indexes of some series in the order of the values of some tags, and then of CompareSeries.
// groupSizes has the length of each run that agrees in those values.
//
// A comparison of names follows many pointers, and most of their text is the same. So series are sorted by one field of their
// names at a time, and within a field by a few bytes at a time, which are compared as a number.
func sortSeries(series []*record.Series, tags []string) (order, groupSizes []int) {
	s := sorter{series: series, tags: tags}
	entries := make([]sortEntry, len(series))
	for i := range entries {
		entries[i].index = i
	}
	if len(entries) > 0 {
		s.firstOwn = s.firstDifference()
		s.byField(entries, 0)
	}
	order = make([]int, len(entries))
	for i := range entries {
		order[i] = entries[i].index
	}
	return order, s.groupSizes
}

// sorter numbers the fields of a series: the value of each of its tags, then the class, then the key and the value of each label.
type sorter struct {
	series []*record.Series
	tags   []string
	// firstOwn is the first field of their names in which the series do not all agree.
	firstOwn   int
	groupSizes []int
}

type sortEntry struct {
	// rest is what has not been compared of the current field, and digits is digitsOf that.
	rest   string
	digits uint64
	index  int
}

const (
	digitBytes = 7
	// fewEntries is how many series of a group are quicker to sort by comparing their names.
	fewEntries = 8
	// deepestField bounds the recursion for series that have very many labels.
	deepestField = 64
)

// digitsOf returns a number that orders texts by their first digitBytes. Its last byte is their length, or one more than
// digitBytes for all that are longer.
func digitsOf(text string) uint64 {
	var bytes [digitBytes + 1]byte
	copy(bytes[:digitBytes], text)
	bytes[digitBytes] = byte(min(len(text), digitBytes+1))
	return binary.BigEndian.Uint64(bytes[:])
}

// field returns a field of a series, which is empty past the last. No key is empty, so fewer labels come first.
func (s *sorter) field(series *record.Series, n int) string {
	if n < len(s.tags) {
		value, _ := series.Labels.Get(s.tags[n])
		return value
	}
	n -= len(s.tags) + 1
	switch {
	case n < 0:
		return series.Class
	case n/2 >= len(series.Labels):
		return ""
	case n%2 == 0:
		return series.Labels[n/2].Key
	default:
		return series.Labels[n/2].Value
	}
}

// firstDifference returns firstOwn, and looks no further than deepestField. It spares each group a pass over the fields before.
func (s *sorter) firstDifference() int {
	first := s.series[0]
	difference := max(deepestField, len(s.tags))
	for _, other := range s.series[1:] {
		for field := len(s.tags); field < difference; field++ {
			if s.field(other, field) != s.field(first, field) {
				difference = field
			}
		}
	}
	return difference
}

// byField sorts entries that agree in the fields before one.
func (s *sorter) byField(entries []sortEntry, field int) {
	if field == len(s.tags) {
		s.groupSizes = append(s.groupSizes, len(entries))
		field = s.firstOwn
	}
	if field >= len(s.tags) && (len(entries) <= fewEntries || field > deepestField) {
		slices.SortFunc(entries, func(a, b sortEntry) int { return CompareSeries(s.series[a.index], s.series[b.index]) })
		return
	}
	for i := range entries {
		entries[i].rest = s.field(s.series[entries[i].index], field)
	}
	s.byRest(entries, field)
}

// byRest sorts entries that agree up to their rests.
func (s *sorter) byRest(entries []sortEntry, field int) {
	shared, same := sharedPrefix(entries)
	if same {
		s.byField(entries, field+1)
		return
	}
	for i := range entries {
		e := &entries[i]
		e.rest = e.rest[shared:]
		e.digits = digitsOf(e.rest)
	}
	slices.SortFunc(entries, func(a, b sortEntry) int { return cmp.Compare(a.digits, b.digits) })
	for len(entries) > 0 {
		n := 1
		for n < len(entries) && entries[n].digits == entries[0].digits {
			n++
		}
		s.byRest(entries[:n], field)
		entries = entries[n:]
	}
}

// sharedPrefix returns the length of what all the rests start with, and whether they are the same.
func sharedPrefix(entries []sortEntry) (length int, same bool) {
	first := entries[0].rest
	length, same = len(first), true
	for i := range entries {
		rest := entries[i].rest
		if rest == first {
			continue
		}
		same = false
		agreed := 0
		for agreed < min(length, len(rest)) && rest[agreed] == first[agreed] {
			agreed++
		}
		length = agreed
	}
	return length, same
}
