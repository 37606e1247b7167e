// Package dating finds out when the series that were listed in format 1 have points, and tells the Directories.
//
// Until then such a series is in memory and in the answer to every search, so nothing waits for this work but the savings.
package dating

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// stepSeries is how many series are dated at a time.
	stepSeries = 2048
	// settleDeadlines is for how many deadlines format 2 must have been in use. A write that was listed in format 1 has by then been
	// stored, or has failed.
	settleDeadlines = 6
)

// Dater dates series. A deployment should run one; a second does no harm.
type Dater struct {
	Log     log.Log
	Querier *query.Querier
	Ring    *keys.Ring
	Layout  keys.Layout
	Format  *format.InUse
	// Pacer may be nil.
	Pacer    *pace.Pacer
	Logger   *slog.Logger
	Deadline time.Duration
}

// Run dates the undated series, at intervals, until ctx ends.
func (d *Dater) Run(ctx context.Context) {
	for {
		settling := d.Format.Get() >= format.Two
		if !wait.Sleep(ctx, settleDeadlines*d.Deadline) {
			return
		}
		if !settling {
			continue
		}
		if err := d.pass(ctx); err != nil && ctx.Err() == nil {
			d.Logger.Warn("the series of format 1 will be dated later", "reason", err)
		}
	}
}

func (d *Dater) pass(ctx context.Context) error {
	ends, err := d.Log.Ends(ctx)
	if err != nil {
		return err
	}
	undated, err := d.Querier.ForAllApps(ends).IDs(ctx, query.Undated())
	if err != nil {
		return fmt.Errorf("listing them: %w", err)
	}
	for ids := range slices.Chunk(undated, stepSeries) {
		if err := d.Pacer.Do(ctx, func() error { return d.date(ctx, ids) }); err != nil {
			return err
		}
	}
	if len(undated) > 0 {
		d.Logger.Info("the series of format 1 are dated", "series", len(undated))
	}
	return nil
}

// date publishes the span of the points of each of some series, which are in row order.
func (d *Dater) date(ctx context.Context, ids []keys.ID) error {
	spans, err := d.spansOf(ctx, ids)
	if err != nil {
		return fmt.Errorf("reading their points: %w", err)
	}
	var records []log.Record
	for partition, ids := range d.Layout.ByPartition(ids) {
		var m record.Metadata
		for _, id := range ids {
			m.Datings = append(m.Datings, record.Dating{ID: id, Span: spans[id]})
		}
		records = append(records, m.Seal(d.Ring, partition))
	}
	ctx, cancel := context.WithTimeout(ctx, d.Deadline)
	defer cancel()
	return d.Log.Append(ctx, records)
}

// spansOf goes by the keys of the cells, so a damaged one is no obstacle.
func (d *Dater) spansOf(ctx context.Context, ids []keys.ID) (map[keys.ID]gts.Span, error) {
	ends, err := d.Log.Ends(ctx)
	if err != nil {
		return nil, err
	}
	spans := make(map[keys.ID]gts.Span, len(ids))
	err = d.Querier.ForAllApps(ends).EachBatch(ctx, ids, query.Hints{}, func(ctx context.Context, b *query.Batch) error {
		bounds, err := b.Bounds(ctx)
		for i, span := range bounds {
			spans[ids[b.First+i]] = span
		}
		return err
	})
	return spans, err
}
