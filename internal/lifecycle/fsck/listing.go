package fsck

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// listedSeries is how many series are checked together.
	listedSeries = 16 << 10
	// looks is how many times in a row a series must seem unlisted. One that is deleted and written again between
	// the two questions of a look seems so once.
	looks = 4
)

// listingChecker looks for series that are not listed and have points which no marker hides. No erasure could find those.
type listingChecker struct {
	log     log.Log
	querier *query.Querier
	deletes *deletes.Publisher
}

// check checks some series that have cells, which are in row order.
func (c *listingChecker) check(ctx context.Context, r *run, ids []keys.ID) error {
	for some := range slices.Chunk(ids, listedSeries) {
		unlisted, err := c.unlistedWithPoints(ctx, some)
		if err != nil {
			return err
		}
		if len(unlisted) == 0 {
			continue
		}
		if err := c.report(ctx, r, unlisted); err != nil {
			return err
		}
	}
	return nil
}

// unlistedWithPoints returns those of some series that at every look are not listed and have points to read.
func (c *listingChecker) unlistedWithPoints(ctx context.Context, ids []keys.ID) ([]keys.ID, error) {
	for look := 0; look < looks && len(ids) > 0; look++ {
		ends, err := c.log.Ends(ctx)
		if err != nil {
			return nil, err
		}
		unlisted, err := c.unlisted(ctx, ids, ends)
		if err != nil {
			return nil, err
		}
		ids, err = c.querier.ForAllApps(ends).Occupied(ctx, unlisted, gts.AllTime())
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func (c *listingChecker) unlisted(ctx context.Context, ids []keys.ID, ends log.Offsets) ([]keys.ID, error) {
	listed, err := c.querier.ForAllApps(ends).IDs(ctx, query.Among(ids))
	if err != nil {
		return nil, err
	}
	return keys.Without(ids, listed), nil
}

// report reports some unlisted series as one problem.
func (c *listingChecker) report(ctx context.Context, r *run, ids []keys.ID) error {
	ends, err := c.log.Ends(ctx)
	if err != nil {
		return err
	}
	tally, err := c.querier.ForAllApps(ends).Tally(ctx, ids, gts.AllTime())
	if err != nil {
		return err
	}
	r.summary.UnlistedSeries += int64(len(ids))
	r.summary.UnlistedPoints += tally.Points
	what := fmt.Sprintf("%d series have points and are not listed, such as %v: %d points in all", len(ids), ids[0], tally.Points)
	return r.problem(what, func() (string, error) { return c.delete(ctx, r, ids, tally.Points) })
}

// delete is the repair for some unlisted series, if the run may still delete as many points as they have.
// It spares one that is listed meanwhile.
func (c *listingChecker) delete(ctx context.Context, r *run, ids []keys.ID, points int64) (string, error) {
	if points > r.options.DeleteUnlisted {
		return "", nil
	}
	r.options.DeleteUnlisted -= points
	stillUnlisted := func(ids []keys.ID, ends log.Offsets) ([]keys.ID, error) { return c.unlisted(ctx, ids, ends) }
	deleted, err := c.deletes.Unlist(ctx, ids, stillUnlisted)
	if err != nil || deleted < len(ids) {
		return "", err
	}
	r.summary.UnlistedSeries -= int64(len(ids))
	r.summary.UnlistedPoints -= points
	return fmt.Sprintf("%d points deleted", points), nil
}
