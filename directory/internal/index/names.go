package index

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/pkg/gts"
)

// NameQuery asks for names that the series of one app have. Attributes are not names.
// The index may change meanwhile: a name that some series has from start to end is found.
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
func (x *Index) Classes(ctx context.Context, access Access, q *NameQuery) error {
	return x.walkNames(ctx, access, q, func(w *walk) {
		if k := x.pairs.key(q.App, classKey); k != nil {
			w.findValues(q, k)
		}
	})
}

// LabelValues looks for the values of labels, whatever their keys.
func (x *Index) LabelValues(ctx context.Context, access Access, q *NameQuery) error {
	return x.walkNames(ctx, access, q, func(w *walk) {
		w.eachKey(func(k *key) { w.findValues(q, k) })
	})
}

// LabelKeys looks for the keys of labels.
func (x *Index) LabelKeys(ctx context.Context, access Access, q *NameQuery) error {
	return x.walkNames(ctx, access, q, func(w *walk) {
		w.eachKey(func(k *key) {
			wanted := q.Wants(k.name) && (q.Among == nil || slices.Contains(q.Among, k.name))
			if wanted && w.isLabelKey(k) {
				q.Found(k.name)
			}
		})
	})
}

// walkNames runs find with a walk that has the query's scope, unless no series is in that.
func (x *Index) walkNames(ctx context.Context, access Access, q *NameQuery, find func(*walk)) error {
	access.Lock.Lock()
	defer access.Lock.Unlock()
	w := x.beginWalk(ctx, access, q.App)
	defer w.end()
	w.scope = x.scopeOf(q)
	if w.scope == nil || !w.scope.IsEmpty() {
		find(w)
	}
	return w.err
}

// scopeOf returns a new bitmap of the sets that have the labels of a query's scope, or nil if it has no scope.
func (x *Index) scopeOf(q *NameQuery) *roaring.Bitmap {
	var scope *roaring.Bitmap
	for _, l := range q.Scope {
		slot := x.pairs.get(x.pairs.key(q.App, l.Key), l.Value)
		if slot == 0 {
			return roaring.New()
		}
		sets, sole := x.pairs.at(slot).sets()
		if sets == nil {
			sets = roaring.BitmapOf(sole)
		}
		if scope == nil {
			scope = sets.Clone()
		} else {
			scope.And(sets)
		}
	}
	return scope
}

// eachKey visits the app's keys of labels and attributes.
func (w *walk) eachKey(visit func(*key)) {
	for _, k := range w.x.pairs.keys { // a map may change while it is ranged over
		if k.app == w.app && k.name != classKey {
			visit(k)
		}
		if !w.step(1) {
			return
		}
	}
}

// findValues gives a query the values of one key.
func (w *walk) findValues(q *NameQuery, k *key) {
	try := func(slot uint32) bool {
		p := w.x.pairs.at(slot)
		name := p.value // isName may pause
		if q.Wants(name) && w.isName(p) {
			q.Found(name)
		}
		return true
	}
	if q.Among == nil {
		w.each(&k.values, try)
		return
	}
	for _, value := range q.Among {
		if slot := w.x.pairs.get(k, value); slot != 0 {
			try(slot)
		}
		if !w.step(1) {
			return
		}
	}
}

// isLabelKey reports whether a series in scope has a label with that key.
func (w *walk) isLabelKey(k *key) bool {
	found := false
	w.each(&k.values, func(slot uint32) bool {
		found = w.isName(w.x.pairs.at(slot))
		return !found
	})
	return found
}

// isName reports whether a series in scope has the pair as its class or as a label.
func (w *walk) isName(p *pair) bool {
	posted := p.postings
	switch {
	case posted == nil:
		return w.scope == nil || w.scope.Contains(p.soleSet)
	case p.key.name != classKey:
		return !posted.sets.IsEmpty() && (w.scope == nil || w.scope.Intersects(&posted.sets))
	case w.scope == nil:
		return true
	}
	found := false
	w.each(&posted.series, func(slot uint32) bool {
		found = w.scope.Contains(w.x.series.at(slot).set)
		return !found
	})
	return found
}
