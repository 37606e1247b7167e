package backup

import (
	"context"
	"errors"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// batchCopy copies the series of one batch to a backup, and goes round what is damaged.
type batchCopy struct {
	out    *seriesWriter
	batch  *query.Batch
	series []*record.Series

	// begun counts the series that have been begun, and left is the times of the last of them that are still to be copied.
	begun int
	left  gts.Span
	// noted holds that series' gaps, since a scan that is made again meets the same cells again.
	noted map[gts.Span]bool
}

// run copies every series, those without points too.
func (c *batchCopy) run(ctx context.Context) error {
	err := c.batch.Read(ctx, gts.AllTime(), c.hints(ctx), c.visitor(ctx))
	if errors.Is(err, fault.Corrupt) {
		// It is not known which series the scan had reached.
		for i := max(0, c.begun-1); i < len(c.series); i++ {
			if err := c.salvage(ctx, i); err != nil {
				return err
			}
		}
		return nil
	}
	if err != nil {
		return err
	}
	return c.reach(ctx, len(c.series)-1)
}

// reach begins the series up to that one.
func (c *batchCopy) reach(ctx context.Context, series int) error {
	for c.begun <= series {
		c.out.total.Series++
		if err := c.out.begin(ctx, c.batch, c.series[c.begun]); err != nil {
			return err
		}
		c.begun++
		c.left = gts.AllTime()
		c.noted = nil
	}
	return nil
}

func (c *batchCopy) visitor(ctx context.Context) query.Visitor {
	return func(series int, block *gts.Points) (bool, error) {
		if err := c.reach(ctx, series); err != nil {
			return false, err
		}
		c.left = c.left.Before(block.Span().First)
		return true, c.out.addPoints(ctx, c.batch, c.series[series], *block)
	}
}

// hints has a cell whose points cannot be read noted as a gap.
func (c *batchCopy) hints(ctx context.Context) query.Hints {
	return query.Hints{Damaged: func(series int, span gts.Span, cause error) error { return c.noteGap(ctx, series, span, cause) }}
}

func (c *batchCopy) noteGap(ctx context.Context, series int, span gts.Span, cause error) error {
	if err := c.reach(ctx, series); err != nil || c.noted[span] {
		return err
	}
	if c.noted == nil {
		c.noted = map[gts.Span]bool{}
	}
	c.noted[span] = true
	return c.out.addGap(ctx, c.batch, c.series[series], &proto.BackupGap{First: span.First, Last: span.Last, Cause: cause.Error()})
}

// salvage copies what is left of one series. Damage that a scan cannot pass, as to a file or a key, tells no times,
// so the gap reaches back to where reading works again.
func (c *batchCopy) salvage(ctx context.Context, series int) error {
	if err := c.reach(ctx, series); err != nil {
		return err
	}
	for !c.left.Empty() {
		damage := c.batch.ReadOne(ctx, series, c.left, c.hints(ctx), c.visitor(ctx))
		if !errors.Is(damage, fault.Corrupt) {
			return damage
		}
		if c.left.Empty() {
			return nil
		}
		gap, err := c.unreadable(ctx, series, c.left)
		if err != nil {
			return err
		}
		if err := c.noteGap(ctx, series, gap, damage); err != nil {
			return err
		}
		c.left = c.left.Before(gap.First)
	}
	return nil
}

// unreadable bisects a span whose newest end cannot be read, and returns the part of it to pass over.
func (c *batchCopy) unreadable(ctx context.Context, series int, span gts.Span) (gts.Span, error) {
	// A read back from good gets somewhere, and one from bad does not.
	good, bad := span.First, span.Last
	works, err := c.getsSomewhere(ctx, series, gts.Span{First: span.First, Last: good})
	if err != nil || !works || good == bad {
		return span, err
	}
	for uint64(bad-good) > 1 {
		middle := good + int64(uint64(bad-good)/2)
		works, err := c.getsSomewhere(ctx, series, gts.Span{First: span.First, Last: middle})
		if err != nil {
			return span, err
		}
		if works {
			good = middle
		} else {
			bad = middle
		}
	}
	return span.After(good), nil
}

// getsSomewhere reports whether a read of a span gives a block of points or comes to its end, before damage stops it.
func (c *batchCopy) getsSomewhere(ctx context.Context, series int, span gts.Span) (bool, error) {
	hints := query.Hints{Lazy: true, Damaged: func(int, gts.Span, error) error { return nil }}
	err := c.batch.ReadOne(ctx, series, span, hints, func(int, *gts.Points) (bool, error) { return false, nil })
	if errors.Is(err, fault.Corrupt) {
		return false, nil
	}
	return err == nil, err
}
