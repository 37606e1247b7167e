package index

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/pkg/gts"
)

// NameQuery asks for names that the series of one app have. Attributes are not names.
type NameQuery struct {
	App string
	// Scope is labels that the series must have.
	Scope gts.Labels
	// Among, unless it is nil, is the only names to look for.
	Among []string
	// Wants is asked about a name before the index checks that a series in scope has it, which costs more.
	Wants func(name string) bool
	// Found is given the wanted names, in no order, and some of them more than once.
	Found func(name string)
}

// Classes looks for classes.
func (x *Index) Classes(q *NameQuery) {
	scope, possible := x.scopeOf(q)
	k := x.pairs.key(q.App, classKey)
	if possible && k != nil {
		x.findValues(q, scope, k)
	}
}

// LabelValues looks for the values of labels, whatever their keys.
func (x *Index) LabelValues(q *NameQuery) {
	scope, possible := x.scopeOf(q)
	if !possible {
		return
	}
	for _, k := range x.pairs.keys {
		if k.app == q.App && k.name != classKey {
			x.findValues(q, scope, k)
		}
	}
}

// LabelKeys looks for the keys of labels.
func (x *Index) LabelKeys(q *NameQuery) {
	scope, possible := x.scopeOf(q)
	if !possible {
		return
	}
	for _, k := range x.pairs.keys {
		if k.app != q.App || k.name == classKey || !q.Wants(k.name) {
			continue
		}
		if q.Among != nil && !slices.Contains(q.Among, k.name) {
			continue
		}
		if x.isLabelKey(k, scope) {
			q.Found(k.name)
		}
	}
}

// scopeOf returns the sets that have the labels of a query's scope, or nil if it has no scope.
// It returns false if no series has one of those labels.
func (x *Index) scopeOf(q *NameQuery) (*roaring.Bitmap, bool) {
	var scope *roaring.Bitmap
	for _, l := range q.Scope {
		slot := x.pairs.get(x.pairs.key(q.App, l.Key), l.Value)
		if slot == 0 {
			return nil, false
		}
		sets := x.pairs.setsWith(slot)
		if scope != nil {
			sets = roaring.And(scope, sets)
		}
		scope = sets
	}
	return scope, true
}

// findValues gives a query the values of one key.
func (x *Index) findValues(q *NameQuery, scope *roaring.Bitmap, k *key) {
	try := func(slot uint32) bool {
		if p := x.pairs.at(slot); q.Wants(p.value) && x.isName(p, scope) {
			q.Found(p.value)
		}
		return true
	}
	if q.Among == nil {
		k.values.Iterate(try)
		return
	}
	for _, value := range q.Among {
		if slot := x.pairs.get(k, value); slot != 0 {
			try(slot)
		}
	}
}

// isLabelKey reports whether a series in scope has a label with that key.
func (x *Index) isLabelKey(k *key, scope *roaring.Bitmap) bool {
	found := false
	k.values.Iterate(func(slot uint32) bool {
		found = x.isName(x.pairs.at(slot), scope)
		return !found
	})
	return found
}

// isName reports whether a series in scope has the pair as its class or as a label.
func (x *Index) isName(p *pair, scope *roaring.Bitmap) bool {
	if p.postings == nil {
		return scope == nil || scope.Contains(p.soleSet)
	}
	if p.key.name != classKey {
		return !p.postings.sets.IsEmpty() && (scope == nil || scope.Intersects(&p.postings.sets))
	}
	found := false
	p.postings.series.Iterate(func(slot uint32) bool {
		found = scope == nil || scope.Contains(x.series.at(slot).set)
		return !found
	})
	return found
}
