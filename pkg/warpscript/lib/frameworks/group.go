package frameworks

import (
	"encoding/binary"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// group is series that agree in some labels. Its labels are all that they agree in.
type group struct {
	labels  gts.Labels
	members []*ws.Series
}

// grouping is the labels by which series are grouped. nil is all of them.
type grouping map[string]bool

func groupingOf(s *ws.Stack, v any) grouping {
	if v == nil {
		return nil
	} else if set, ok := v.(*ws.Set); ok {
		v = ws.NewList(set.Items()...)
	}
	by := grouping{}
	for _, name := range ws.As[*ws.List](s, v, "a list of labels or NULL").Items {
		s.Alloc(1, 64)
		by[ws.As[string](s, name, "the name of a label")] = true
	}
	return by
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
	if b.Includes(a) {
		return a
	}
	return slices.DeleteFunc(slices.Clone(a), func(l gts.Label) bool { return !b.Includes(gts.Labels{l}) })
}

// appendKey appends text that is the same only for the same pair.
func appendKey(key []byte, l gts.Label) []byte {
	key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(len(l.Key))), uint64(len(l.Value)))
	return append(append(key, l.Key...), l.Value...)
}

// split returns the groups, in the order that Warp 10's two hash tables give them.
func (by grouping) split(s *ws.Stack, all []*ws.Series) []*group {
	known, byChosen := map[string]*group{}, ws.NewHashMap()
	var key []byte
	var chosen gts.Labels
	for _, g := range all {
		key, chosen = key[:0], chosen[:0]
		for _, l := range g.Labels {
			if by == nil || by[l.Key] {
				key, chosen = appendKey(key, l), append(chosen, l)
			}
		}
		found := known[string(key)]
		if s.Tick(); found == nil {
			s.Alloc(1, 2*seriesBytes+len(key)+200*len(g.Labels))
			found = &group{labels: g.Labels}
			known[string(key)] = found
			byChosen.Put(ws.MapOfLabels(chosen), found)
		}
		found.labels, found.members = shared(found.labels, g.Labels), append(found.members, g)
	}
	byShared := ws.NewHashMapOfCapacity(len(known))
	for _, e := range byChosen.Entries() {
		s.Tick()
		byShared.Put(ws.MapOfLabels(e.Value.(*group).labels), e.Value)
	}
	groups := make([]*group, 0, len(known))
	for _, e := range byShared.Entries() {
		groups = append(groups, e.Value.(*group))
	}
	return groups
}

// pushGroups pushes what f makes of each group: in one list, or if keyed in a map from the groups' labels to lists.
func pushGroups(s *ws.Stack, groups []*group, keyed bool, f func(*group) []any) {
	list, byLabels := ws.NewList(), ws.NewMap()
	for _, g := range groups {
		results := f(g)
		if s.Alloc(len(results), 16); keyed {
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
