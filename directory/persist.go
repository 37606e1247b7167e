package directory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/proto"
)

// A series is one cell of family m, versioned by the offset of its last change. A deleted series
// is an empty cell. That is its marker: it stays, and hides what a stale writer puts after it.

const (
	writeSeries  = 4096
	handOverTime = 30 * time.Second
)

// writer writes the series of one partition.
type writer struct {
	*Directory
	ctx       context.Context
	partition int32

	mu sync.Mutex
	// The topic will be trimmed to trimTo at trimAt, which leaves a Directory that is loading time to finish.
	trimTo, trimmed int64
	trimAt          time.Time
}

func (d *Directory) own(ctx context.Context, partition int32) *writer {
	return &writer{Directory: d, ctx: ctx, partition: partition}
}

// Stop implements log.Worker.
func (w *writer) Stop(handOver bool) {
	if s, _ := w.current(); handOver && s != nil {
		ctx, cancel := context.WithTimeout(w.ctx, handOverTime)
		defer cancel()
		if err := w.write(ctx, s); err != nil {
			w.Logger.Warn("the next writer will write the series", "partition", w.partition, "error", err)
		}
	}
}

// Checkpoint implements service.Directory.
func (d *Directory) Checkpoint(ctx context.Context, partition int32) error {
	w, err := d.owned.Get(partition)
	if err != nil {
		return err
	}
	ends, err := d.Log.Ends(ctx)
	if err != nil {
		return err
	}
	s, err := d.caughtUp(ctx, ends[log.Metadata])
	if err != nil {
		return err
	}
	if err := w.write(ctx, s); err != nil {
		return err
	}
	checkpoints, err := d.durableCheckpoints(ctx)
	if err != nil {
		return err
	}
	return w.trim(ctx, &checkpoints[partition], 0)
}

// checkpointAll writes the partitions it owns, and forgets the changes that others have written.
func (d *Directory) checkpointAll(ctx context.Context) error {
	s, _ := d.current()
	if s == nil {
		return nil
	}
	writers := d.owned.All()
	for _, w := range writers {
		if err := w.write(ctx, s); err != nil {
			return err
		}
	}
	checkpoints, err := d.durableCheckpoints(ctx)
	if err != nil {
		return err
	}
	for i := range checkpoints {
		s.written(int32(i), checkpoints[i][state.Directory].Offset)
	}
	for _, w := range writers {
		err = errors.Join(err, w.trim(ctx, &checkpoints[w.partition], d.config.TrimDelay))
	}
	return err
}

// durableCheckpoints returns checkpoints that no crash can take back, so that the log may be trimmed to them.
func (d *Directory) durableCheckpoints(ctx context.Context) ([]state.Checkpoints, error) {
	checkpoints, err := state.LoadCheckpoints(ctx, d.Table, d.Layout)
	if err != nil {
		return nil, err
	}
	return checkpoints, d.Table.Sync(ctx)
}

// write puts the changed series in the table, then the checkpoint.
func (w *writer) write(ctx context.Context, s *replica) error {
	s.mu.RLock()
	p := s.partitions[w.partition]
	s.mu.RUnlock()
	if p.applied <= p.committed {
		return nil
	}
	for changes := range slices.Chunk(p.unwritten, writeSeries) {
		cells, series, applied := s.cellsFor(w.partition, changes)
		if err := w.Watch.Record(ctx, log.Metadata, w.partition, applied); err != nil {
			return err
		}
		for i := range cells {
			if series[i].App != "" {
				cells[i].Value = record.SealSeries(w.Ring, cells[i].Row, &series[i])
			}
		}
		if err := w.Table.Put(ctx, table.Meta, cells); err != nil {
			return err
		}
	}
	if err := w.Watch.Record(ctx, log.Metadata, w.partition, p.applied); err != nil {
		return err
	}
	if err := state.PutCheckpoint(ctx, w.Table, w.Layout, w.partition, state.Directory, proto.Checkpoint{Offset: p.applied}); err != nil {
		return err
	}
	s.written(w.partition, p.applied)
	return nil
}

// cellsFor returns the keys of the changed series as they are now, and beside each the series, or a zero one if it
// is gone. One that is gone is written as of the change, which a later cell outranks if it was deleted later.
// Their versions come from offsets below applied.
func (s *replica) cellsFor(partition int32, changes []change) (cells []table.Cell, series []record.Series, applied int64) {
	cells, series = make([]table.Cell, len(changes)), make([]record.Series, len(changes))
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i, c := range changes {
		if slot := s.index.get(c.id); slot != 0 {
			series[i], c.offset = s.index.describe(slot), s.index.series.at(slot).changed-1
		}
		cells[i] = table.Cell{Row: s.Layout.SeriesRow(c.id), Version: s.Layout.Delta(c.offset)}
	}
	return cells, series, s.partitions[partition].applied
}

// written notes that the table has every change below offset.
func (s *replica) written(partition int32, offset int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &s.partitions[partition]
	p.committed = max(p.committed, offset)
	n, _ := slices.BinarySearchFunc(p.unwritten, offset, func(c change, offset int64) int { return cmp.Compare(c.offset, offset) })
	p.unwritten = append([]change(nil), p.unwritten[n:]...) // a writer may still be reading the old list
}

// trim gives up the records that, delay ago, neither a Directory nor a Store needed any more.
func (w *writer) trim(ctx context.Context, c *state.Checkpoints, delay time.Duration) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.trimTo <= w.trimmed || delay == 0 {
		w.trimTo, w.trimAt = min(c[state.Directory].Offset, c.DeletesFrom()), time.Now().Add(delay)
	}
	if delay > 0 && (w.trimTo <= w.trimmed || time.Now().Before(w.trimAt)) {
		return nil
	}
	ctx, cancel := w.Within(ctx)
	defer cancel()
	if err := w.Log.Trim(ctx, log.Metadata, w.partition, w.trimTo); err != nil {
		return err
	}
	w.trimmed = w.trimTo
	return nil
}
