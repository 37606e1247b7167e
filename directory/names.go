package directory

import (
	"context"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/internal/cluster/service"
)

// Names implements service.Directory.
func (d *Directory) Names(ctx context.Context, q *service.NameQuery) ([]string, error) {
	s, err := d.caughtUp(ctx, q.MetadataEnds)
	if err != nil {
		return nil, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	n := naming{index: &s.index, NameQuery: q}
	for _, l := range q.Scope {
		slot := s.index.pairs.get(s.index.pairs.keys[keyName{q.App, l.Key}], l.Value)
		if slot == 0 {
			return nil, nil
		} else if sets := s.index.union(&boundTerm{pairs: []uint32{slot}}).sets; n.scope == nil {
			n.scope = sets
		} else {
			n.scope = roaring.And(n.scope, sets)
		}
	}
	if q.Of == service.Classes {
		n.addValues(s.index.pairs.keys[keyName{q.App, ""}])
		return service.FirstNames(n.found, q.Limit), nil
	}
	for name, k := range s.index.pairs.keys {
		switch {
		case name.app != q.App || name.name == "":
		case q.Of == service.LabelValues:
			n.addValues(k)
		case n.wants(name.name) && (q.Among == nil || slices.Contains(q.Among, name.name)):
			k.values.Iterate(func(slot uint32) bool { return !n.add(name.name, slot) })
		}
	}
	return service.FirstNames(n.found, q.Limit), nil
}

// naming is a search for names, under the index's lock.
type naming struct {
	*index
	*service.NameQuery
	// scope is the sets that the caller may see, or nil for all.
	scope *roaring.Bitmap
	found []string
	// bound, once Limit names are found, is the last of them.
	bound string
}

func (n *naming) wants(name string) bool {
	return strings.HasPrefix(name, n.Prefix) && (n.Except == "" || !strings.HasPrefix(name, n.Except)) && (n.bound == "" || name < n.bound)
}

// addValues adds those of a key, which may be nil.
func (n *naming) addValues(k *key) {
	try := func(slot uint32) bool {
		if slot != 0 && n.wants(n.pairs.at(slot).value) {
			n.add(n.pairs.at(slot).value, slot)
		}
		return true
	}
	for _, value := range n.Among {
		try(n.pairs.get(k, value))
	}
	if k != nil && n.Among == nil {
		k.values.Iterate(try)
	}
}

// add adds a name if a series in scope has the pair as its class or as a label, and reports whether one does.
func (n *naming) add(name string, slot uint32) (visible bool) {
	switch p := n.pairs.at(slot); {
	case p.more == nil:
		visible = n.scope == nil || n.scope.Contains(p.soleSet)
	case p.key.name != "":
		visible = !p.more.sets.IsEmpty() && (n.scope == nil || n.scope.Intersects(&p.more.sets))
	default:
		p.more.series.Iterate(func(series uint32) bool {
			visible = n.scope == nil || n.scope.Contains(n.series.at(series).set)
			return !visible
		})
	}
	if !visible {
		return false
	} else if n.found = append(n.found, name); n.Limit > 0 && len(n.found) > 2*n.Limit {
		if n.found = service.FirstNames(n.found, n.Limit); len(n.found) == n.Limit {
			n.bound = n.found[n.Limit-1]
		}
	}
	return true
}
