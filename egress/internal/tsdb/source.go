package tsdb

import (
	"context"
	"runtime"
	"slices"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// The series in a batch, which is one scan.
const (
	smallBatch = 16
	largeBatch = 256
)

// source implements compute.Source for some series, which it numbers by their index.
type source struct {
	*reading
	series []*record.Series
}

func (s source) Batches(series []int) [][]int {
	sorted := slices.SortedFunc(slices.Values(series), func(a, b int) int { return s.Layout.Compare(s.series[a].ID, s.series[b].ID) })
	return slices.Collect(slices.Chunk(sorted, min(max(1+len(series)/(2*runtime.GOMAXPROCS(0)), smallBatch), largeBatch)))
}

func (s source) Read(ctx context.Context, batch []int, span gts.Span, visit func(series int, block *gts.Points) error) error {
	return s.read(ctx, batch, span, false, func(series int, block *gts.Points) (bool, error) { return true, visit(series, block) })
}

func (s source) read(ctx context.Context, batch []int, span gts.Span, lazy bool, visit func(series int, block *gts.Points) (more bool, err error)) error {
	ids := make([]keys.ID, len(batch))
	for i, series := range batch {
		ids[i] = s.series[series].ID
	}
	targets, err := service.Targets(ctx, s.Store, s.Layout, s.caller.Ends, ids, span)
	if err != nil {
		return err
	}
	reader := s.Readers.Get().(*cells.Reader)
	defer s.Readers.Put(reader)
	return reader.Read(ctx, cells.Read{Targets: targets, Lazy: lazy, Visit: func(i int, block *gts.Points) (bool, error) { return visit(batch[i], block) }})
}
