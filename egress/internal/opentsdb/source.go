package opentsdb

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// source implements compute.Source for some distinct series of a view. They are in row order, and numbered by their index.
type source struct {
	view   query.View
	series []*record.Series
}

func (s source) Batches(series []int) []compute.Batch {
	numbers := s.inRowOrder(series)
	ids := make([]keys.ID, len(numbers))
	for i, number := range numbers {
		ids[i] = s.series[number].ID
	}
	var batches []compute.Batch
	for _, b := range s.view.Batches(ids, query.Hints{Parallel: true}) {
		batches = append(batches, sourceBatch{batch: b, numbers: numbers[b.First:]})
	}
	return batches
}

// inRowOrder returns a sorted copy of some numbers of series.
func (s source) inRowOrder(series []int) []int {
	const denseShare = 32 // from which a pass over all series is quicker than a sort
	if len(series) < len(s.series)/denseShare {
		return slices.Sorted(slices.Values(series))
	}
	wanted := make([]bool, len(s.series))
	for _, number := range series {
		wanted[number] = true
	}
	sorted := make([]int, 0, len(series))
	for number := range wanted {
		if wanted[number] {
			sorted = append(sorted, number)
		}
	}
	return sorted
}

// sourceBatch implements compute.Batch.
type sourceBatch struct {
	batch *query.Batch
	// numbers holds the source's number for each of the batch's series.
	numbers []int
}

func (b sourceBatch) Read(ctx context.Context, span gts.Span, visit func(series int, block *gts.Points) error) error {
	return b.batch.Read(ctx, span, query.Hints{}, func(i int, block *gts.Points) (bool, error) {
		return true, visit(b.numbers[i], block)
	})
}

func (b sourceBatch) Pause(ctx context.Context, wait func() error) error {
	return b.batch.Pause(ctx, wait)
}
