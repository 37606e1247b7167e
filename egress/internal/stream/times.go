package stream

import (
	"context"

	"github.com/weftdb/weft/egress/internal/format"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// Times returns, for each series of a batch, the spans whose points are wanted. They are in order and do not overlap.
// It must be safe for concurrent use.
type Times func(context.Context, *query.Batch) ([][]gts.Span, error)

// readTimes gives a writer the points that a batch's series have at some times, oldest first.
func readTimes(ctx context.Context, batch *query.Batch, series []*record.Series, times Times, to format.Writer) error {
	wanted, err := times(ctx, batch)
	if err != nil {
		return err
	}
	reach := make([]gts.Span, len(wanted))
	for i, spans := range wanted {
		reach[i] = gts.Nothing()
		if len(spans) > 0 {
			reach[i] = spans[0].Join(spans[len(spans)-1])
		}
	}

	current := -1
	var ahead []gts.Span // of the current series, less those that its points have passed
	end := func() error {
		if current < 0 {
			return nil
		}
		return to.End()
	}
	var p gts.Point
	err = batch.ReadEach(ctx, reach, query.Hints{OldestFirst: true}, func(i int, block *gts.Points) (bool, error) {
		if i != current {
			if err := end(); err != nil {
				return false, err
			}
			to.Begin(series[i])
			current, ahead = i, wanted[i]
		}
		for row, t := range block.Times {
			for ahead[0].Last < t { // no point is read past the last span
				ahead = ahead[1:]
			}
			if !ahead[0].Contains(t) {
				continue
			}
			block.Get(row, &p)
			if err := to.Point(&p); err != nil {
				return false, err
			}
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	return end()
}
