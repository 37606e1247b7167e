package directory

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/pkg/deploy"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/pkg/table"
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
		s.written(int32(i), checkpoints[i][deploy.Directory].Offset)
	}
	for _, w := range writers {
		err = errors.Join(err, w.trim(ctx, &checkpoints[w.partition], d.config.TrimDelay))
	}
	return err
}

// durableCheckpoints returns checkpoints that no crash can take back, so that the log may be trimmed to them.
func (d *Directory) durableCheckpoints(ctx context.Context) ([]deploy.Checkpoints, error) {
	checkpoints, err := d.Checkpoints(ctx)
	if err != nil {
		return nil, err
	}
	return checkpoints, d.Table.Sync(ctx)
}

// write puts the changed series in the table, then the checkpoint.
func (w *writer) write(ctx context.Context, s *state) error {
	type change struct {
		id     keys.ID
		offset int64
		series *record.Series
	}
	var changes []change
	s.mu.RLock()
	p := s.partitions[w.partition]
	for id, offset := range p.unwritten {
		changes = append(changes, change{id, offset, s.index.get(id)})
	}
	s.mu.RUnlock()
	if p.applied <= p.committed {
		return nil
	}

	for some := range slices.Chunk(changes, writeSeries) {
		batch := make([]table.Cell, len(some))
		for i, c := range some {
			batch[i] = table.Cell{Row: w.Layout.SeriesRow(c.id), Version: w.Layout.Delta(c.offset)}
			if c.series != nil {
				batch[i].Value = w.Ring.Seal(nil, keys.ForSeries, proto.Append(nil, c.series.Proto()), batch[i].Row)
			}
		}
		if err := w.Table.Put(ctx, table.Meta, batch); err != nil {
			return err
		}
	}
	if err := w.PutCheckpoint(ctx, w.partition, deploy.Directory, proto.Checkpoint{Offset: p.applied}); err != nil {
		return err
	}
	s.written(w.partition, p.applied)
	return nil
}

// written notes that the table has every change below offset.
func (s *state) written(partition int32, offset int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &s.partitions[partition]
	p.committed = max(p.committed, offset)
	if maps.DeleteFunc(p.unwritten, func(_ keys.ID, changed int64) bool { return changed < offset }); len(p.unwritten) == 0 {
		p.unwritten = map[keys.ID]int64{} // a map keeps its memory
	}
}

// trim gives up the records that, delay ago, neither a Directory nor a Store needed any more.
func (w *writer) trim(ctx context.Context, c *deploy.Checkpoints, delay time.Duration) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.trimTo <= w.trimmed || delay == 0 {
		w.trimTo, w.trimAt = min(c[deploy.Directory].Offset, c.DeletesFrom()), time.Now().Add(delay)
	}
	if w.trimTo <= w.trimmed || time.Now().Before(w.trimAt) {
		return nil
	}
	if err := w.Log.Trim(ctx, log.Metadata, w.partition, w.trimTo); err != nil {
		return err
	}
	w.trimmed = w.trimTo
	return nil
}
