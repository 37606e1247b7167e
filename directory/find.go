package directory

import (
	"context"
	"errors"
	"math"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// pageSeries is the size of a page.
	pageSeries = 1024
	// copyBytes is about the size of a series in a page, with a dozen labels. Its text stays the index's.
	copyBytes = 512
	// unleasedSeries is the size of a page that is too small to count.
	unleasedSeries = 64
)

// Find implements service.Directory. The matches are fixed before the first page, but for those
// deleted meanwhile, and no lock is held while pages are handed out.
func (d *Directory) Find(ctx context.Context, q *service.Query, page func([]*record.Series) error) error {
	r, during, release, err := d.prepare(ctx, q)
	if err != nil {
		return err
	}
	defer release()
	lease := d.memory.Lease(ctx, q.App)
	defer lease.Release()
	matches, err := d.search(ctx, r, lease, q, during)
	if err != nil {
		return err
	}
	defer matches.Close()

	count := q.Count
	if count < 0 {
		count = math.MaxInt64
	}
	if size := min(count, matches.Len(), pageSeries); size > unleasedSeries {
		pageLease := d.memory.Lease(lease.Attach(ctx), q.App)
		defer pageLease.Release()
		if err := pageLease.Grow(ctx, size*copyBytes); err != nil {
			return err
		}
	}
	pages := pager{replica: r, page: page, lent: q.Lent}
	if q.Unordered {
		err = matches.InAnyOrder(pages.add)
	} else {
		err = matches.InRowOrder(d.layout, q.Skip, count, pages.add)
	}
	if err != nil {
		return err
	}
	return pages.flush()
}

// Count implements service.Directory.
func (d *Directory) Count(ctx context.Context, q *service.Query) (int64, error) {
	r, during, release, err := d.prepare(ctx, q)
	if err != nil {
		return 0, err
	}
	defer release()
	lease := d.memory.Lease(ctx, q.App)
	defer lease.Release()
	matches, err := d.search(ctx, r, lease, q, during)
	if err != nil {
		return 0, err
	}
	defer matches.Close()
	return matches.Len(), nil
}

// prepare returns a replica that has caught up for a query, and keeps in memory what it may match until release is called.
// during, unless it is nil, is the span by which the search may be narrowed.
func (d *Directory) prepare(ctx context.Context, q *service.Query) (r *replica, during *gts.Span, release func(), err error) {
	r, err = d.follower.caughtUp(ctx, q.MetadataEnds)
	if err != nil {
		return nil, nil, nil, err
	}
	switch {
	case len(q.IDs) > 0:
		release, err = r.recallSeries(ctx, q.IDs)
	case q.Undated, q.During != nil && q.During.Empty():
		release = func() {}
		during = q.During
	case q.During == nil || q.During.Contains(0) && q.During.Contains(r.residency.now().Add(-recentFor).UnixMicro()):
		// A span from 1970 until now leaves out next to nothing, and all series are quicker to read than their postings.
		release, err = r.recall(ctx, everySeries(), true)
	default:
		release, err = r.recall(ctx, need{during: periods.Rounded(*q.During)}, true)
		during = q.During
	}
	return r, during, release, err
}

// search returns the series that a query asks for, without regard to Skip and Count. They must be closed.
// The selector's patterns have until the deadline.
func (d *Directory) search(ctx context.Context, r *replica, lease *memory.Lease, q *service.Query, during *gts.Span) (*index.Matches, error) {
	wanted := &index.Query{App: q.App, AnyApp: q.AnyApp, IDs: q.IDs, Scope: q.Scope, Active: q.Active, During: during, Undated: q.Undated}
	if len(q.IDs) == 0 && !q.AnyApp {
		patterns, cancel := context.WithTimeout(ctx, d.deadline)
		defer cancel()
		wanted.AfterPattern = func() error { return checkPatternTime(patterns) }
		var err error
		wanted.Selector, err = compile(patterns, q.Selector)
		if err != nil {
			return nil, err
		}
	}
	matches, err := r.index.Search(ctx, r.access(lease), wanted)
	if err != nil {
		return nil, err
	}
	d.visited.Add(float64(matches.Tested))
	return matches, nil
}

// checkPatternTime fails once the context in which patterns run has ended.
func checkPatternTime(ctx context.Context) error {
	err := ctx.Err()
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.Invalid.Errorf("the selector's regular expressions take too long; add an exact class or label")
	}
	return err
}

// compile is match.Compile, but gives up between two patterns once ctx has ended. Hundreds of large ones take seconds.
func compile(ctx context.Context, s gts.Selector) (match.Selector, error) {
	compiled := make(match.Selector, 0, 1+len(s.Matchers))
	for _, m := range s.All() {
		if m.Op.TakesPattern() && ctx.Err() != nil {
			return nil, checkPatternTime(ctx)
		}
		condition, err := match.CompileCondition(m)
		if err != nil {
			return nil, err
		}
		compiled = append(compiled, condition)
	}
	return compiled, nil
}
