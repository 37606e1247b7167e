package storage_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// batches is a BatchReader of the series c{n=0}, c{n=1} and so on. Every search finds all.
type batches struct {
	ws.Storage
	series []gts.Points
	// A block has up to blockPoints, and a batch batchSeries.
	blockPoints, batchSeries int
}

func (b *batches) FindKeys(_ context.Context, _ string, _ gts.Selector, _ gts.Span, visit func(ws.Metadata, ws.SeriesKey) error) error {
	for i := range b.series {
		name := ws.Metadata{Class: "c", Labels: gts.Labels{{Key: "n", Value: fmt.Sprint(i)}}}
		if err := visit(name, ws.SeriesKey{uint64(i)}); err != nil {
			return err
		}
	}
	return nil
}

func (b *batches) ReadBatches(_ context.Context, asked ws.BatchRead, read func(ws.Batch) error) error {
	keys := asked.Keys
	for _, name := range asked.Names {
		var key ws.SeriesKey
		if _, err := fmt.Sscan(name.Labels[0].Value, &key[0]); err != nil {
			return err
		}
		keys = append(keys, key)
	}
	// Every batch runs, so that the first to fail is the same each time.
	failures := make([]error, len(keys))
	var group errgroup.Group
	group.SetLimit(2)
	for first := 0; first < len(keys); first += b.batchSeries {
		group.Go(func() error {
			failures[first] = read(func(visit func(int, *gts.Points) (bool, error)) error {
				for i := first; i < min(first+b.batchSeries, len(keys)); i++ {
					if err := b.visitBlocks(i, keys[i], asked.Span, visit); err != nil {
						return err
					}
				}
				return nil
			})
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		return failures[i]
	}
	return nil
}

// visitBlocks spoils each block after its visit, as a storage that uses its memory again does.
func (b *batches) visitBlocks(i int, key ws.SeriesKey, span gts.Span, visit func(int, *gts.Points) (bool, error)) error {
	r := rand.New(rand.NewPCG(key[0], 1))
	points := b.series[key[0]].Within(span)
	var block gts.Points
	for end := points.Len(); end > 0; {
		from := max(0, end-1-r.IntN(b.blockPoints))
		block.Reset()
		block.AppendAll(new(points.Slice(from, end)), end-from)
		if more, err := visit(i, &block); !more || err != nil {
			return err
		}
		clear(block.Times)
		clear(block.Values)
		end = from
	}
	return nil
}

// unbatched is a TimeFinder, and hides that a storage is a BatchReader.
type unbatched struct {
	ws.Storage
	inner *batches
}

func (u unbatched) Find(ctx context.Context, token string, selector gts.Selector, visit func(ws.Metadata) error) error {
	return u.FindDuring(ctx, token, selector, gts.AllTime(), visit)
}

func (u unbatched) FindDuring(ctx context.Context, token string, selector gts.Selector, span gts.Span, visit func(ws.Metadata) error) error {
	return u.inner.FindKeys(ctx, token, selector, span, func(m ws.Metadata, _ ws.SeriesKey) error { return visit(m) })
}

func (u unbatched) Read(ctx context.Context, _ string, names []ws.Metadata, span gts.Span, _ bool, visit func(int, *gts.Points) (bool, error)) error {
	return u.inner.ReadBatches(ctx, ws.BatchRead{Names: names, Span: span}, func(batch ws.Batch) error { return batch(visit) })
}
