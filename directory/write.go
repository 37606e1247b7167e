package directory

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// putSeries is how many series one call to the table writes.
const putSeries = 4096

// writer writes a replica's changes to the table.
//
// A series is one cell of family m, versioned by the offset of its last change, so any number of writers may be at work.
// A deleted series is an empty cell. That is its marker: it stays, and hides what a stale writer puts after it.
type writer struct {
	log    log.Log
	table  table.Table
	ring   *keys.Ring
	layout keys.Layout
	watch  *deploy.Watch // may be nil
}

// writeRest is write, less what other Directories have written. A replica that lags behind them must not put
// back a name that they have since emptied, whose bytes an erasure may have purged.
func (w *writer) writeRest(ctx context.Context, r *replica, partition int32) error {
	if b := r.backlog(partition); b.isEmpty() {
		return nil
	}
	checkpoints, err := state.LoadCheckpoints(ctx, w.table, w.layout)
	if err != nil {
		return fmt.Errorf("reading the checkpoint of partition %d: %w", partition, err)
	}
	r.commit(partition, checkpoints[partition][state.Directory].Offset)
	return w.write(ctx, r, partition)
}

// write puts a partition's changed series in the table, and then its checkpoint.
func (w *writer) write(ctx context.Context, r *replica, partition int32) error {
	b := r.backlog(partition)
	if b.isEmpty() {
		return nil
	}
	put := func(changes []change) error {
		for some := range slices.Chunk(changes, putSeries) {
			if err := w.putSeries(ctx, r, partition, some, b.applied); err != nil {
				return err
			}
		}
		return nil
	}
	if err := w.eachForgotten(ctx, partition, &b, put); err != nil {
		return fmt.Errorf("writing the series of partition %d from offset %d of the metadata topic on: %w", partition, b.committed, err)
	}
	if err := put(b.listed); err != nil {
		return fmt.Errorf("writing the series of partition %d: %w", partition, err)
	}
	if err := w.putCheckpoint(ctx, partition, b.applied); err != nil {
		return fmt.Errorf("writing the checkpoint of partition %d: %w", partition, err)
	}
	r.commit(partition, b.applied)
	return nil
}

// eachForgotten reads the changes that a backlog does not list from the topic, and hands them to put, some at a time.
func (w *writer) eachForgotten(ctx context.Context, partition int32, b *backlog, put func([]change) error) error {
	var changes []change
	err := log.Replay(ctx, w.log, log.Metadata, partition, b.committed, b.forgotten, func(next log.Record) error {
		m, err := record.OpenMetadata(w.ring, next)
		if err != nil {
			return err
		}
		changes = appendChanges(changes, &m, next.Offset)
		if len(changes) < putSeries {
			return nil
		}
		err = put(changes)
		changes = changes[:0]
		return err
	})
	if err != nil {
		return err
	}
	return put(changes)
}

// putSeries writes some changes of a backlog that goes up to end.
func (w *writer) putSeries(ctx context.Context, r *replica, partition int32, changes []change, end int64) error {
	snapshots, applied := r.snapshots(partition, changes, end)
	if len(snapshots) == 0 {
		return nil
	}
	if err := w.watch.Record(ctx, log.Metadata, partition, applied); err != nil {
		return err
	}
	cells := make([]table.Cell, len(snapshots))
	for i := range snapshots {
		s := &snapshots[i]
		cells[i] = table.Cell{Row: w.layout.SeriesRow(s.series.ID), Version: w.layout.Delta(s.offset)}
		if !s.deleted {
			cells[i].Value = record.SealSeries(w.ring, cells[i].Row, &s.series)
		}
	}
	return w.table.Put(ctx, table.Meta, cells)
}

func (w *writer) putCheckpoint(ctx context.Context, partition int32, offset int64) error {
	if err := w.watch.Record(ctx, log.Metadata, partition, offset); err != nil {
		return err
	}
	return state.PutCheckpoint(ctx, w.table, w.layout, partition, state.Directory, proto.Checkpoint{Offset: offset})
}
