package plan

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/base/radix"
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
	fields := 1
	for _, s := range series {
		fields = max(fields, 1+2*len(s.Labels))
	}
	order := make([]int, 0, len(series))
	sortByFields(series, fields, nameField, func(same []radix.Place) {
		for _, e := range same {
			order = append(order, e.Index)
		}
	})
	return order
}

// nameField returns the class of a series, and then the key and the value of each label. Past those it is empty, as no key is.
func nameField(s *record.Series, n int) string {
	label := (n - 1) / 2
	switch {
	case n == 0:
		return s.Class
	case label >= len(s.Labels):
		return ""
	case n%2 == 1:
		return s.Labels[label].Key
	default:
		return s.Labels[label].Value
	}
}

// groupByTags returns the indexes of the series that agree in some tags, each group ByName. Groups are in the order of their values.
func groupByTags(series []*record.Series, tags []string) (groups [][]int) {
	groupOf := make([]int, len(series))
	room := make([]int, len(series))
	tagValue := func(s *record.Series, n int) string {
		value, _ := s.Labels.Get(tags[n])
		return value
	}
	sortByFields(series, len(tags), tagValue, func(same []radix.Place) {
		for _, e := range same {
			groupOf[e.Index] = len(groups)
		}
		groups = append(groups, room[:0:len(same)])
		room = room[len(same):]
	})
	if len(groups) == len(series) { // and so names decide nothing
		for i, group := range groupOf {
			groups[group] = append(groups[group], i)
		}
		return groups
	}
	for _, i := range ByName(series) {
		groups[groupOf[i]] = append(groups[groupOf[i]], i)
	}
	return groups
}

// sortByFields visits, in the order of some texts of theirs, each run of series that agree in all.
//
// A comparison of two series follows many pointers, and most of their text is the same. So they are sorted by one field at a time,
// and within a field by a few bytes at a time, which are compared as a number.
func sortByFields(series []*record.Series, fields int, field func(s *record.Series, n int) string, visit func(same []radix.Place)) {
	if len(series) == 0 {
		return
	}
	places := make([]radix.Place, len(series))
	for i := range places {
		places[i].Index = i
	}
	s := sorter{series: series, fields: fields, field: field, visit: visit}
	s.byField(places, 0)
}

// sorter has the arguments of sortByFields.
type sorter struct {
	series []*record.Series
	fields int
	field  func(s *record.Series, n int) string
	visit  func(same []radix.Place)

	// rests has, for each series, what has not been compared of its current field.
	rests []string
	room  []radix.Place
}

// digitBytes is how much of a text is compared at a time.
const digitBytes = 7

// digitsOf returns a number that orders texts by their first digitBytes. Its last byte is their length, or one more than
// digitBytes for all that are longer.
func digitsOf(text string) uint64 {
	var bytes [digitBytes + 1]byte
	copy(bytes[:digitBytes], text)
	bytes[digitBytes] = byte(min(len(text), digitBytes+1))
	return binary.BigEndian.Uint64(bytes[:])
}

// byField sorts series that agree in the fields before one.
func (s *sorter) byField(places []radix.Place, field int) {
	if len(places) == 1 || field == s.fields {
		s.visit(places)
		return
	}
	if s.rests == nil {
		s.rests = make([]string, len(s.series))
		s.room = make([]radix.Place, len(s.series))
	}
	for _, p := range places {
		s.rests[p.Index] = s.field(s.series[p.Index], field)
	}
	s.byRest(places, field)
}

// byRest sorts series that agree up to their rests.
func (s *sorter) byRest(places []radix.Place, field int) {
	shared, same := s.sharedPrefix(places)
	if same {
		s.byField(places, field+1)
		return
	}
	for i := range places {
		rest := &s.rests[places[i].Index]
		*rest = (*rest)[shared:]
		places[i].Word = digitsOf(*rest)
	}
	radix.Sort(places, s.room[:len(places)])
	for len(places) > 0 {
		n := 1
		for n < len(places) && places[n].Word == places[0].Word {
			n++
		}
		if n == 1 || byte(places[0].Word) <= digitBytes { // then the field has nothing more to say
			s.byField(places[:n], field+1)
		} else {
			s.byRest(places[:n], field)
		}
		places = places[n:]
	}
}

// sharedPrefix returns the length of what all the rests of some series start with, and whether they are the same.
func (s *sorter) sharedPrefix(places []radix.Place) (length int, same bool) {
	first := s.rests[places[0].Index]
	length, same = len(first), true
	for _, p := range places {
		rest := s.rests[p.Index]
		if same && rest == first {
			continue
		}
		same = false
		agreed := 0
		for agreed < min(length, len(rest)) && rest[agreed] == first[agreed] {
			agreed++
		}
		length = agreed
		if length == 0 {
			break
		}
	}
	return length, same
}
