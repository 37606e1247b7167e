package query

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// The series in a batch.
const (
	smallestBatch = 16
	// lazyBatch is small because, on HBase, each skip sends the rest of the batch's ranges again.
	lazyBatch = 32
	// LargestBatch is the most series that one scan takes.
	LargestBatch = 256
)

// Hints say how points are to be read. The zero value reads one batch after another, and each series from its newest point.
type Hints struct {
	// OldestFirst reverses the order of each series' blocks. It costs a scan of the cells' keys.
	OldestFirst bool
	// Lazy says that the visitor is likely to leave a series long before its end.
	Lazy bool
	// Newest, if positive, promises that the visitor uses no more than so many points of each series. Those that it is given beyond
	// them may be wrong. Not with OldestFirst.
	Newest int64
	// Parallel says that batches are read at the same time, and so should be small enough to keep every core busy.
	Parallel bool
	// Damaged, if set, is told of points that cannot be read, and the read goes on without them. It holds a scanner,
	// as a Visitor does. Not with OldestFirst.
	Damaged func(series int, span gts.Span, cause error) error
	// Summarized, if set, is offered the summaries of blocks, as cells.Read says. It holds a scanner, and must not wait.
	// Only with Batch.Read, and not with OldestFirst or Damaged.
	Summarized func(series int, s *cells.Summary) (taken, more bool)
}

// Visitor is given a block of the points of the series with that index. A block is sorted, not empty, and valid during
// the call. The visitor returns false to go on to the next series.
type Visitor func(series int, block *gts.Points) (more bool, err error)

// parallelBatches returns how many batches of one read are at work at once.
func parallelBatches() int { return 2 * runtime.GOMAXPROCS(0) }

func (h Hints) batchSize(series int) int {
	switch {
	case h.Lazy:
		return lazyBatch
	case h.Parallel:
		return min(max(1+series/parallelBatches(), smallestBatch), LargestBatch)
	default:
		return LargestBatch
	}
}

// Batches cuts some series, which are distinct and in row order, into batches. Nothing is read yet.
// The ids must be ones that the view has found, since a read does not check its reach again.
func (v View) Batches(ids []keys.ID, hints Hints) []*Batch {
	size := hints.batchSize(len(ids))
	var batches []*Batch
	for first := 0; first < len(ids); first += size {
		end := min(first+size, len(ids))
		batches = append(batches, &Batch{First: first, IDs: ids[first:end], view: v})
	}
	return batches
}

// EachBatch visits the Batches of some series: in order, or with hints.Parallel several at once. It stops at the first error.
// In order it stays on the caller's goroutine, so that a panic ends the caller's request and not the process.
func (v View) EachBatch(ctx context.Context, ids []keys.ID, hints Hints, visit func(context.Context, *Batch) error) error {
	batches := v.Batches(ids, hints)
	visitOne := func(ctx context.Context, i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		batch := batches[i]
		batches[i] = nil // so that its heads can be freed once it is read
		return visit(ctx, batch)
	}
	if !hints.Parallel {
		for i := range batches {
			if err := visitOne(ctx, i); err != nil {
				return err
			}
		}
		return nil
	}

	group, visiting := errgroup.WithContext(ctx)
	group.SetLimit(parallelBatches())
	for i := range batches {
		group.Go(func() error { return visitOne(visiting, i) })
	}
	return group.Wait()
}

// Read visits the points that some series have in a span, with memory that does not grow with their number.
// The ids are as for Batches. The visitor holds a scanner, so one that may wait must use EachBatch and Batch.Pause instead.
func (v View) Read(ctx context.Context, ids []keys.ID, span gts.Span, hints Hints, visit Visitor) error {
	return v.EachBatch(ctx, ids, hints, func(ctx context.Context, b *Batch) error {
		return b.Read(ctx, span, hints, func(i int, block *gts.Points) (bool, error) { return visit(b.First+i, block) })
	})
}

// Tally is how many points some series have in a span.
type Tally struct {
	// Series is those that have any.
	Series []keys.ID
	Points int64
	// Span runs from the earliest point to the latest.
	Span gts.Span
}

// Tally counts the points of some series. The ids are as for Batches.
func (v View) Tally(ctx context.Context, ids []keys.ID, span gts.Span) (Tally, error) {
	total := Tally{Span: gts.Nothing()}
	err := v.EachBatch(ctx, ids, Hints{}, func(ctx context.Context, b *Batch) error {
		counts, err := b.Count(ctx, span)
		if err != nil {
			return err
		}
		for i, count := range counts {
			if count.Points > 0 {
				total.Series = append(total.Series, b.IDs[i])
				total.Points += count.Points
				total.Span = total.Span.Join(count.Span)
			}
		}
		return nil
	})
	return total, err
}

// Occupied returns those of some series that have a point in a span. It reads less than Tally. The ids are as for Batches.
func (v View) Occupied(ctx context.Context, ids []keys.ID, span gts.Span) ([]keys.ID, error) {
	var occupied []keys.ID
	// The batches are large although the reads are lazy, since most series that are asked about have nothing to skip.
	err := v.EachBatch(ctx, ids, Hints{}, func(ctx context.Context, b *Batch) error {
		return b.Read(ctx, span, Hints{Lazy: true, Newest: 1}, func(i int, _ *gts.Points) (bool, error) {
			occupied = append(occupied, b.IDs[i])
			return false, nil
		})
	})
	return occupied, err
}
