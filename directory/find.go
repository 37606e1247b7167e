package directory

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/javare"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// pageSeries is the size of a page.
const pageSeries = 1024

// Find implements service.Directory. The matches are fixed before the first page, but for those
// deleted meanwhile, and no lock is held while pages are handed out.
func (d *Directory) Find(ctx context.Context, q *service.Query, page func([]*record.Series) error) error {
	s, err := d.caughtUp(ctx, q.MetadataEnds)
	if err != nil {
		return err
	}
	matches, err := d.search(ctx, s, q)
	if err != nil {
		return err
	}
	matches = d.Layout.Sorted(matches)
	matches = matches[min(q.Skip, int64(len(matches))):]
	if q.Count >= 0 {
		matches = matches[:min(q.Count, int64(len(matches)))]
	}
	for ids := range slices.Chunk(matches, pageSeries) {
		if some := s.describe(ids); len(some) > 0 {
			if err := page(some); err != nil {
				return err
			}
		}
	}
	return nil
}

// Count implements service.Directory.
func (d *Directory) Count(ctx context.Context, q *service.Query) (int64, error) {
	s, err := d.caughtUp(ctx, q.MetadataEnds)
	if err != nil {
		return 0, err
	}
	matches, err := d.search(ctx, s, q)
	return int64(len(matches)), err
}

func (s *replica) describe(ids []keys.ID) []*record.Series {
	described, page := make([]record.Series, len(ids)), make([]*record.Series, 0, len(ids))
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i, id := range ids {
		if slot := s.index.get(id); slot != 0 {
			described[i], page = s.index.describe(slot), append(page, &described[i])
		}
	}
	return page
}

func (d *Directory) search(ctx context.Context, s *replica, q *service.Query) (matches []keys.ID, err error) {
	if len(q.IDs) > 0 {
		for _, series := range s.describe(q.IDs) {
			if (q.AnyApp || series.App == q.App) && series.Labels.Includes(q.Scope) && q.Active.Contains(series.LastActivity) {
				matches = append(matches, series.ID)
			}
		}
		return matches, nil
	} else if q.AnyApp {
		return s.everything(), nil
	}
	ctx, cancel := d.Within(ctx)
	defer cancel()
	terms, err := s.termsOf(ctx, q)
	if err != nil {
		return nil, err
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if bound := s.index.bind(q.App, terms); bound != nil {
		d.visited.Add(float64(s.index.each(s.index.narrowest(bound), bound, func(slot uint32) {
			if series := s.index.series.at(slot); q.Active.Contains(series.activity) {
				matches = append(matches, series.id)
			}
		})))
	}
	return matches, nil
}

func (s *replica) everything() []keys.ID {
	s.mu.RLock()
	defer s.mu.RUnlock()
	all := make([]keys.ID, 0, s.index.series.len())
	for slot := range s.index.series.end {
		if series := s.index.series.at(slot + 1); series.set != 0 {
			all = append(all, series.id)
		}
	}
	return all
}

// termsOf turns each regular expression into the values that it matches, those of the key with the fewest first.
// Expressions run once per distinct value, and never under the lock, so that a slow one holds nobody else up.
func (s *replica) termsOf(ctx context.Context, q *service.Query) (terms []term, err error) {
	for _, l := range q.Scope {
		terms = append(terms, term{key: l.Key, values: []string{l.Value}, labelsOnly: true})
	}
	var patterns []gts.Matcher
	for _, m := range q.Selector.All() {
		switch m.Op {
		case gts.Equals:
			terms = append(terms, term{key: m.Key, values: []string{m.Value}})
		case gts.Absent:
			terms = append(terms, term{key: m.Key, absent: true})
		default:
			patterns = append(patterns, m)
		}
	}
	slices.SortFunc(patterns, func(a, b gts.Matcher) int { return cmp.Compare(s.distinct(q.App, a.Key), s.distinct(q.App, b.Key)) })
	for _, m := range patterns {
		s.mu.RLock()
		values := s.index.valuesFor(q.App, m.Key, terms)
		s.mu.RUnlock()
		if values, err = matching(ctx, m.Value, values); err != nil {
			return nil, err
		}
		terms = append(terms, term{key: m.Key, values: values})
	}
	return terms, nil
}

func (s *replica) distinct(app, name string) uint64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if k := s.index.pairs.keys[keyName{app, name}]; k != nil {
		return k.values.GetCardinality()
	}
	return 0
}

func matching(ctx context.Context, pattern string, values []string) ([]string, error) {
	re, err := javare.Compile(pattern)
	kept := values[:0]
	for i := 0; i < len(values) && err == nil; i++ {
		var ok bool
		if ok, err = re.Match(values[i]); ok {
			kept = append(kept, values[i])
		}
		err = cmp.Or(err, ctx.Err())
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.Invalid.Errorf("the selector's regular expressions take too long; add an exact class or label")
	}
	return kept, err
}
