package directory

import (
	"context"
	"errors"
	"slices"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// pageSeries is the size of a page.
const pageSeries = 1024

// Find implements service.Directory. The matches are fixed before the first page, but for those
// deleted meanwhile, and no lock is held while pages are handed out.
func (d *Directory) Find(ctx context.Context, q *service.Query, page func([]*record.Series) error) error {
	r, err := d.follower.caughtUp(ctx, q.MetadataEnds)
	if err != nil {
		return err
	}
	matches, err := d.matches(ctx, r, q)
	if err != nil {
		return err
	}
	matches = d.layout.Sorted(matches)
	matches = matches[min(q.Skip, int64(len(matches))):]
	if q.Count >= 0 {
		matches = matches[:min(q.Count, int64(len(matches)))]
	}
	for ids := range slices.Chunk(matches, pageSeries) {
		listed := r.describe(ids)
		if len(listed) == 0 {
			continue
		}
		if err := page(listed); err != nil {
			return err
		}
	}
	return nil
}

// Count implements service.Directory.
func (d *Directory) Count(ctx context.Context, q *service.Query) (int64, error) {
	r, err := d.follower.caughtUp(ctx, q.MetadataEnds)
	if err != nil {
		return 0, err
	}
	matches, err := d.matches(ctx, r, q)
	return int64(len(matches)), err
}

// matches returns the series that a query asks for, in no order and without regard to Skip and Count.
func (d *Directory) matches(ctx context.Context, r *replica, q *service.Query) ([]keys.ID, error) {
	switch {
	case len(q.IDs) > 0:
		return matchesByID(r, q), nil
	case q.AnyApp:
		return r.allIDs(), nil
	}
	matches, err := d.matchesBySelector(ctx, r, q)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.Invalid.Errorf("the selector's regular expressions take too long; add an exact class or label")
	}
	return matches, err
}

func matchesByID(r *replica, q *service.Query) []keys.ID {
	var matches []keys.ID
	for _, series := range r.describe(q.IDs) {
		inApp := q.AnyApp || series.App == q.App
		if inApp && series.Labels.Includes(q.Scope) && q.Active.Contains(series.LastActivity) {
			matches = append(matches, series.ID)
		}
	}
	return matches
}

// matchesBySelector gives the selector's patterns until the deadline.
func (d *Directory) matchesBySelector(ctx context.Context, r *replica, q *service.Query) ([]keys.ID, error) {
	ctx, cancel := context.WithTimeout(ctx, d.deadline)
	defer cancel()
	selector, err := compile(ctx, q.Selector)
	if err != nil {
		return nil, err
	}
	found, err := r.search(ctx, &index.Query{App: q.App, Scope: q.Scope, Selector: selector, Active: q.Active})
	if err != nil {
		return nil, err
	}
	d.visited.Add(float64(found.Tested))
	return found.IDs, nil
}

// compile is match.Compile, but gives up between two patterns once ctx has ended. Hundreds of large ones take seconds.
func compile(ctx context.Context, s gts.Selector) (match.Selector, error) {
	compiled := make(match.Selector, 0, 1+len(s.Matchers))
	for _, m := range s.All() {
		if m.Op.TakesPattern() && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		condition, err := match.CompileCondition(m)
		if err != nil {
			return nil, err
		}
		compiled = append(compiled, condition)
	}
	return compiled, nil
}
