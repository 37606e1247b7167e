package frameworks

import (
	"encoding/binary"
	"slices"

	"github.com/weftdb/weft/internal/base/kernel"
	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// groupBytes is about the memory of a group and of its place in a map, beside its labels.
const groupBytes = 256

// group is series that agree in some labels. Its labels are all that they agree in.
type group struct {
	labels  gts.Labels
	members []*ws.Series
}

// grouping is the labels by which series are grouped, sorted. nil is all of them.
type grouping []string

func groupingOf(s *ws.Stack, v any) grouping {
	if v == nil {
		return nil
	} else if set, ok := v.(*ws.Set); ok {
		v = ws.NewList(set.Items()...)
	}
	by := grouping{}
	for _, name := range ws.As[*ws.List](s, v, "a list of labels or NULL").Items {
		s.Alloc(1, 64)
		by = append(by, ws.As[string](s, name, "the name of a label"))
	}
	slices.Sort(by)
	return slices.Compact(by)
}

// appendChosen appends those of some labels by which series are grouped.
func (by grouping) appendChosen(dst, labels gts.Labels) gts.Labels {
	if by == nil {
		return append(dst, labels...)
	}
	for _, l := range labels {
		if _, found := slices.BinarySearch(by, l.Key); found {
			dst = append(dst, l)
		}
	}
	return dst
}

// listsOf returns parameters that must each be a list of series.
func listsOf(s *ws.Stack, params []any) [][]*ws.Series {
	lists := make([][]*ws.Series, len(params))
	for i, v := range params {
		lists[i] = s.AsSeries(ws.As[*ws.List](s, v, "a list of series"))
	}
	return lists
}

// shared returns the pairs of a that b has too.
func shared(a, b gts.Labels) gts.Labels {
	if hasInOrder(b, a) {
		return a
	}
	return slices.DeleteFunc(slices.Clone(a), func(l gts.Label) bool { return !b.Includes(gts.Labels{l}) })
}

// hasInOrder is Labels.Includes, in one pass.
func hasInOrder(labels, wanted gts.Labels) bool {
	for _, l := range labels {
		if len(wanted) > 0 && l == wanted[0] {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

// appendKey appends text that is the same only for the same pair.
func appendKey(key []byte, l gts.Label) []byte {
	key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(len(l.Key))), uint64(len(l.Value)))
	return append(append(key, l.Key...), l.Value...)
}

// split returns the groups, in the order that Warp 10's two hash tables give them.
func (by grouping) split(s *ws.Stack, all []*ws.Series) []*group {
	known := map[string]*group{}
	var groups []*group
	var hashes []int32
	var key []byte
	var chosen gts.Labels
	for _, g := range all {
		s.Tick()
		chosen = by.appendChosen(chosen[:0], g.Labels)
		key = key[:0]
		for _, l := range chosen {
			key = appendKey(key, l)
		}
		found := known[string(key)]
		if found == nil {
			s.Alloc(1, groupBytes+len(key)+32*len(g.Labels))
			found = &group{labels: g.Labels}
			known[string(key)] = found
			groups = append(groups, found)
			hashes = append(hashes, ws.HashOfLabels(chosen))
		}
		found.labels = shared(found.labels, g.Labels)
		found.members = append(found.members, g)
	}
	// The first table is by the labels that were chosen, and the second by all that a group shares.
	const usualCapacity = 16
	first := ws.HashOrder(hashes, usualCapacity)
	for i, g := range groups {
		s.Tick()
		hashes[i] = ws.HashOfLabels(g.labels)
	}
	second := ws.HashOrder(kernel.Pick(hashes, first), len(groups))
	return kernel.Pick(kernel.Pick(groups, first), second)
}

// pushGroups pushes what f makes of each group: in one list, or if keyed in a map from the groups' labels to lists.
func pushGroups(s *ws.Stack, groups []*group, keyed bool, f func(*group) []any) {
	list, byLabels := ws.NewList(), ws.NewMap()
	for _, g := range groups {
		results := f(g)
		if s.Alloc(len(results), 16); keyed {
			s.Alloc(1, seriesBytes+200*len(g.labels))
			byLabels.Put(ws.MapOfLabels(g.labels), ws.NewList(results...))
		} else {
			list.Items = append(list.Items, results...)
		}
	}
	if keyed {
		s.Push(byLabels)
	} else {
		s.Push(list)
	}
}

// commonBuckets returns buckets that cover those of all the series, if they have some that line up.
func commonBuckets(all []*ws.Series) ws.Buckets {
	var b ws.Buckets
	var start int64
	for i, g := range all {
		own := g.Buckets
		if !g.Bucketized() || (i > 0 && (own.Span != b.Span || own.Last%b.Span != b.Last%b.Span)) {
			return ws.Buckets{}
		} else if i == 0 {
			b, start = own, own.Last
		}
		b.Last, start = max(b.Last, own.Last), min(start, own.Last-own.Count*own.Span)
		b.Count = (b.Last - start) / b.Span
	}
	return b
}
