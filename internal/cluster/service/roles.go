package service

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Targets asks the Stores for the heads of some series, as of ends, and returns what to read of each.
// With an error it still returns the targets, some without their heads. Empty ends ask for what is at hand.
func Targets(ctx context.Context, store Store, layout keys.Layout, ends log.Offsets, ids []keys.ID, span gts.Span) ([]cells.Target, error) {
	targets, index := make([]cells.Target, len(ids)), make(map[keys.ID]int, len(ids))
	for i, id := range ids {
		targets[i], index[id] = cells.Target{ID: id, Span: span}, i
	}
	var reads []PartitionRead
	for partition, ids := range layout.ByPartition(ids) {
		read := PartitionRead{Partition: partition, IDs: ids}
		if ends[log.Data] != nil {
			read.DataEnd, read.MetadataEnd = ends[log.Data][partition], ends[log.Metadata][partition]
		}
		reads = append(reads, read)
	}
	heads, err := store.Heads(ctx, reads)
	for _, h := range heads {
		t := &targets[index[h.ID]]
		if t.Head, t.HeadVersion = h.Run, h.Version; h.Deleted {
			t.Span = gts.Nothing()
		}
	}
	return targets, err
}

// Roles is a deployment with its Directories and Stores, for work that needs all of them.
type Roles struct {
	*deploy.Deployment
	Directory Directory
	Store     Store
}

// scanSeries is how many series Roles reads in one scan.
const scanSeries = 256

// askedSeries is how many ids one question to a Directory holds.
const askedSeries = 64 << 10

// Match returns the ids of a query's matches, in row order.
func (r *Roles) Match(ctx context.Context, q Query) (ids []keys.ID, err error) {
	err = r.Directory.Find(ctx, &q, func(page []*record.Series) error {
		ids = append(ids, record.IDs(page)...)
		return nil
	})
	return ids, err
}

// Listed returns those of some series, of any app, that are listed as of metadataEnds and were last active in a span.
func (r *Roles) Listed(ctx context.Context, ids []keys.ID, metadataEnds []int64, active gts.Span) ([]keys.ID, error) {
	var listed []keys.ID
	for some := range slices.Chunk(ids, askedSeries) {
		found, err := r.Match(ctx, Query{AnyApp: true, IDs: some, Active: active, Count: -1, MetadataEnds: metadataEnds})
		if err != nil {
			return nil, err
		}
		listed = append(listed, found...)
	}
	return listed, nil
}

// EachBatch visits the targets of some series, which are in row order, a scan's worth at a time.
func (r *Roles) EachBatch(ctx context.Context, ends log.Offsets, ids []keys.ID, span gts.Span, visit func(*cells.Reader, []cells.Target) error) error {
	reader := &cells.Reader{Table: r.Table, Layout: r.Layout}
	for some := range slices.Chunk(ids, scanSeries) {
		targets, err := Targets(ctx, r.Store, r.Layout, ends, some, span)
		if err == nil {
			err = visit(reader, targets)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Tally is how many points some series have in a span.
type Tally struct {
	// Series is those that have any.
	Series []keys.ID
	Points int64
	// Span runs from the earliest point to the latest.
	Span gts.Span
}

// Count counts the points of some series, which are in row order.
func (r *Roles) Count(ctx context.Context, ends log.Offsets, ids []keys.ID, span gts.Span) (Tally, error) {
	total := Tally{Span: gts.Nothing()}
	err := r.EachBatch(ctx, ends, ids, span, func(reader *cells.Reader, targets []cells.Target) error {
		counts, err := reader.Count(ctx, targets)
		for i, c := range counts {
			if c.Points > 0 {
				total = Tally{append(total.Series, targets[i].ID), total.Points + c.Points, total.Span.Join(c.Span)}
			}
		}
		return err
	})
	return total, err
}

// Occupied returns those of some series, which are in row order, that have a point in a span. It reads less than Count.
func (r *Roles) Occupied(ctx context.Context, ends log.Offsets, ids []keys.ID, span gts.Span) (occupied []keys.ID, err error) {
	err = r.EachBatch(ctx, ends, ids, span, func(reader *cells.Reader, targets []cells.Target) error {
		return reader.Read(ctx, cells.Read{Targets: targets, Lazy: true, Visit: func(i int, _ *gts.Points) (bool, error) {
			occupied = append(occupied, targets[i].ID)
			return false, nil
		}})
	})
	return occupied, err
}
