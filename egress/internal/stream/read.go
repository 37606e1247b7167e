package stream

import (
	"context"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// boundaryPointBytes is what a point of a boundary takes beside its text.
const boundaryPointBytes = 40

// batchReader reads what the options need of a batch's series, and feeds it to the sampling stage.
type batchReader struct {
	batch   *query.Batch
	series  []*record.Series // as the batch numbers them
	options *sample.Options
	// dropStale leaves out Prometheus's stale markers, which charts and macros are not given.
	dropStale bool
	// boundary is for the points after the range.
	boundary *memory.Lease
	stage    *samplingStage
}

func (r *batchReader) read(ctx context.Context) error {
	switch {
	case r.options.Count == 0:
		return nil
	case r.options.Post > 0:
		return r.readOneByOne(ctx)
	default:
		return r.readTogether(ctx)
	}
}

// readTogether reads all the series in one scan.
func (r *batchReader) readTogether(ctx context.Context) error {
	current := -1
	hints := query.Hints{Lazy: r.options.Lazy()}
	if !r.dropStale {
		hints.Newest = r.options.Newest()
	}
	err := r.batch.Read(ctx, r.options.ScanSpan(), hints, func(i int, block *gts.Points) (bool, error) {
		if i != current {
			if err := r.stage.end(); err != nil {
				return false, err
			}
			r.stage.begin(r.series[i])
			current = i
		}
		return r.addBlock(i, block)
	})
	if err != nil {
		return err
	}
	return r.stage.end()
}

// readOneByOne reads for each series the boundary after the range, and then the rest.
func (r *batchReader) readOneByOne(ctx context.Context) error {
	for i, series := range r.series {
		boundary, err := r.options.After(r.readerOf(ctx, i))
		if err != nil {
			return err
		}
		r.stage.begin(series)
		if err := r.stage.addBoundary(boundary); err != nil {
			return err
		}
		if err := r.batch.ReadOne(ctx, i, r.options.ScanSpan(), query.Hints{Lazy: r.options.Lazy()}, r.addBlock); err != nil {
			return err
		}
		if err := r.stage.end(); err != nil {
			return err
		}
	}
	return nil
}

func (r *batchReader) readerOf(ctx context.Context, series int) sample.Reader {
	return func(span gts.Span, lazy bool, visit func(*gts.Points) bool) error {
		var points, text int64 // of the blocks so far
		return r.batch.ReadOne(ctx, series, span, query.Hints{Lazy: lazy}, func(_ int, block *gts.Points) (bool, error) {
			block = r.wanted(block)
			points += int64(block.Len())
			text += int64(len(block.Blob))
			kept := min(points, r.options.Post) * (boundaryPointBytes + text/max(points, 1))
			if err := r.batch.Cover(ctx, r.boundary, 2*kept); err != nil { // they are gathered, and then turned around
				return false, err
			}
			return block.Len() == 0 || visit(block), nil
		})
	}
}

// addBlock is a query.Visitor for the series that the stage has begun.
func (r *batchReader) addBlock(_ int, block *gts.Points) (more bool, err error) {
	return r.stage.addBlock(*r.wanted(block))
}

// wanted returns the points of a block that count, which may be none.
func (r *batchReader) wanted(block *gts.Points) *gts.Points {
	if r.dropStale {
		return block.WithoutStale()
	}
	return block
}
