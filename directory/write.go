package directory

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/labelsets"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	// putSets is how many label sets one step writes.
	putSets = 2048
	// allActivity, as the offset below which activity is to be written, leaves none to the log.
	allActivity = math.MaxInt64
)

// writer writes a replica's changes to family m: rows of names, postings, and the own cells of the series that are apart.
//
// Each cell is versioned by an offset as of which it is true, so any number of writers may be at work. What a delete leaves of a
// cell is an empty one. That is its marker: it hides what a stale writer puts after it, and expires once the cutoff refuses
// such a writer.
type writer struct {
	table table.Table
	ring  *keys.Ring
	watch *deploy.Watch // may be nil
}

// writeRest is write, less what other Directories have written. A replica that lags behind them must not put
// back a name that they have since emptied, whose bytes an erasure may have purged.
func (w *writer) writeRest(ctx context.Context, r *replica, partition int32, activityBelow int64) error {
	if r.isWritten(partition, activityBelow) {
		return nil
	}
	checkpoints, err := state.LoadCheckpoints(ctx, w.table, r.layout)
	if err != nil {
		return fmt.Errorf("reading the checkpoint of partition %d: %w", partition, err)
	}
	r.commit(partition, checkpoints[partition][state.Directory])
	return w.write(ctx, r, partition, activityBelow)
}

// write puts a partition's changes in the table, and then its checkpoint. It leaves the activity from an offset on to the log.
func (w *writer) write(ctx context.Context, r *replica, partition int32, activityBelow int64) error {
	if r.isWritten(partition, activityBelow) {
		return nil
	}
	b := r.backlog(partition, activityBelow)
	for some := range slices.Chunk(b.sets, putSets) {
		if err := w.writeSets(ctx, r, partition, b, some); err != nil {
			return fmt.Errorf("writing the series of partition %d: %w", partition, err)
		}
	}
	if err := w.putCheckpoint(ctx, r.layout, partition, b.checkpoint); err != nil {
		return fmt.Errorf("writing the checkpoint of partition %d: %w", partition, err)
	}
	r.commit(partition, b.checkpoint)
	return nil
}

// writeSets writes some of a backlog's label sets. A row is written whole, so it is read first unless memory is known to have all of it.
func (w *writer) writeSets(ctx context.Context, r *replica, partition int32, b *backlog, labelsIDs []uint64) error {
	defer r.residency.pin(labelsIDs)()
	whole, unread := r.rowsToWrite(b, labelsIDs)
	err := r.readRows(ctx, labelsets.Ranges(r.layout, unread), func(row *labelsets.Row) { whole[row.LabelsID] = row.HasPages })
	if err != nil {
		return err
	}
	s := r.snapshot(partition, b, labelsIDs, whole)
	if err := w.watch.Record(ctx, log.Metadata, partition, s.applied); err != nil {
		return err
	}
	guarded := state.Guarded{Table: w.table, Layout: r.layout, Partition: partition, AsOf: r.layout.Delta(b.from)}
	if err := w.put(ctx, guarded, r.layout, s); err != nil {
		return err
	}
	r.noteWritten(partition, s)
	return nil
}

// put writes a snapshot, in an order that a crash may cut anywhere. A deleted series' own cell is emptied before its row, since
// a replay that finds it in neither would not do that. One that has moved leaves its own cell last, once it can be found without.
func (w *writer) put(ctx context.Context, t table.Table, layout keys.Layout, s *snapshot) error {
	var rows labelsets.Writes
	for _, row := range s.rows {
		rows.Add(w.ring, layout, row)
	}
	var postings []table.Cell
	for _, posting := range s.postings {
		postings = append(postings, posting.Cell(layout, layout.Delta(s.applied-1)))
	}
	stages := slices.Concat([][]table.Cell{w.ownCells(layout, s.own)}, rows[:], [][]table.Cell{postings, w.ownCells(layout, s.moved)})
	return table.PutInTurn(ctx, t, table.Meta, stages)
}

func (w *writer) ownCells(layout keys.Layout, all []ownCell) []table.Cell {
	cells := make([]table.Cell, len(all))
	for i, own := range all {
		cells[i] = table.Cell{Row: layout.SeriesRow(own.id), Version: layout.Delta(own.offset)}
		if own.series != nil {
			cells[i].Value = record.SealSeries(w.ring, cells[i].Row, record.Apart{Series: own.series, Dated: own.dated})
		}
	}
	return cells
}

func (w *writer) putCheckpoint(ctx context.Context, layout keys.Layout, partition int32, c proto.Checkpoint) error {
	if err := w.watch.Record(ctx, log.Metadata, partition, c.Written); err != nil {
		return err
	}
	return state.PutCheckpoint(ctx, w.table, layout, partition, state.Directory, c)
}
