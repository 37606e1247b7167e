package directory

import (
	"context"
	"slices"

	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/pkg/service"
)

// pageSeries is the size of a page.
const pageSeries = 1024

// Find implements service.Directory. The matches are fixed before the first page, and no lock is
// held while pages are handed out.
func (d *Directory) Find(ctx context.Context, q *service.Query, page func([]*record.Series) error) error {
	s, err := d.caughtUp(ctx, q.MetadataEnds)
	if err != nil {
		return err
	}
	matches, err := d.search(ctx, s, q)
	if err != nil {
		return err
	}
	slices.SortFunc(matches, func(a, b *record.Series) int { return d.Layout.Compare(a.ID, b.ID) })
	matches = matches[min(q.Skip, int64(len(matches))):]
	if q.Count >= 0 {
		matches = matches[:min(q.Count, int64(len(matches)))]
	}
	for some := range slices.Chunk(matches, pageSeries) {
		if err := page(some); err != nil {
			return err
		}
	}
	return nil
}

func (d *Directory) search(ctx context.Context, s *state, q *service.Query) ([]*record.Series, error) {
	ctx, cancel := d.Within(ctx)
	defer cancel()
	var conditions []*condition
	var candidates []*record.Series
	var err error
	if len(q.IDs) > 0 {
		candidates = s.lookUp(q.IDs)
	} else if conditions, err = compile(ctx, q.Selector); err == nil {
		candidates, err = s.candidates(q, conditions)
	}
	d.visited.Add(float64(len(candidates)))

	matches := candidates[:0]
	for _, series := range candidates {
		ok := series.App == q.App && series.Labels.Includes(q.Scope) && q.Active.Contains(series.LastActivity)
		for i := 0; i < len(conditions) && ok; i++ {
			if ok, err = conditions[i].holdsFor(&series.Series); err != nil {
				return nil, err
			}
		}
		if ok {
			matches = append(matches, series)
		}
	}
	return matches, err
}
