package opentsdb

import (
	"context"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// source implements compute.Source for some distinct series of a view, which it numbers by their index.
type source struct {
	view   query.View
	series []*record.Series
}

func (s source) Batches(series []int) []compute.Batch {
	ids := make([]keys.ID, len(series))
	numbers := make(map[keys.ID]int, len(series))
	for i, number := range series {
		ids[i] = s.series[number].ID
		numbers[ids[i]] = number
	}
	var batches []compute.Batch
	for _, b := range s.view.Batches(s.view.Sorted(ids), query.Hints{Parallel: true}) {
		batch := sourceBatch{batch: b, numbers: make([]int, len(b.IDs))}
		for i, id := range b.IDs {
			batch.numbers[i] = numbers[id]
		}
		batches = append(batches, batch)
	}
	return batches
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
