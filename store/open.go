package store

import (
	"context"
	"fmt"
	"time"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/state"
)

// openConsumer makes a consumer that stands at a partition's checkpoint, and wires its parts. Nothing runs yet.
// It ends with ctx at the latest.
func (s *Store) openConsumer(ctx context.Context, partition int32) (*consumer, error) {
	config, parts := s.config, s.parts
	checkpoints, err := state.LoadCheckpoints(ctx, parts.Table, parts.Layout)
	if err != nil {
		return nil, fmt.Errorf("reading the checkpoint: %w", err)
	}
	start := checkpoints[partition]
	data := start[state.StoreData]

	opened := parts.Now()
	uptime := func() time.Duration { return parts.Now().Sub(opened) }
	progressFrom := func(topic log.Topic, offset int64) *log.Progress {
		progress := log.NewProgress("the Store", topic, parts.Layout.Partitions)
		progress.Set(partition, offset)
		return progress
	}

	sweeps := newSweepQueue(parts.Table, partition, config.ResweepAfter, parts.Now)
	if err := sweeps.load(ctx); err != nil {
		return nil, err
	}

	ctx, fail := context.WithCancelCause(ctx)
	layout := new(parts.Layout)
	heads := newHeads(layout, config.FlushAge, int(config.FlushSize))
	dirty := newDirtyRows(parts.Layout, data, func() int { return s.dirtyLimit(heads) })
	followed := progressFrom(log.Metadata, start.DeletesFrom())
	pending := newPendingDeletes(parts.Ring, partition, followed, s.limitOf(pendingAllowance()), parts.Now)
	rememberedSeries := func() int { return min(config.RememberedSeries, fenceAllowance().entries(s.leanBudget())) }
	steps := &stepLock{lock: newLock()}
	newFatalLock := func() fatalLock { return fatalLock{lock: newLock(), ctx: ctx, fail: fail} }
	newTrouble := func() *trouble {
		return &trouble{partition: partition, now: parts.Now, logger: parts.Logger, failures: s.counters.tableFailures}
	}

	guarded := state.Guarded{Table: parts.Table, Layout: parts.Layout, Partition: partition}
	writer := &writer{
		partition:     partition,
		layout:        layout,
		watch:         parts.Watch,
		heads:         heads,
		dirty:         dirty,
		sweeps:        sweeps,
		trouble:       newTrouble(),
		uptime:        uptime,
		flushedPoints: s.counters.flushedPoints,
		markers:       s.counters.markers,
		lock:          newFatalLock(),
		batch:         cells.Batch{Table: guarded, Layout: parts.Layout, Format: parts.Format},
	}
	placer := &placer{
		partition:        partition,
		table:            parts.Table,
		layout:           layout,
		pending:          pending,
		heads:            heads,
		writer:           writer,
		trouble:          newTrouble(),
		patience:         forever,
		overlappedWrites: s.counters.overlappedWrites,
		recent:           newRecentFences(rememberedSeries, data.Fence),
		committedFence:   data.Fence,
	}
	applier := &applier{
		partition:  partition,
		ring:       parts.Ring,
		layout:     layout,
		pending:    pending,
		headBudget: s.headBudget,
		arrivals:   s.arrivals,
		progress:   progressFrom(log.Data, data.Offset),
		evictor:    &evictor{heads: heads, budget: s.headBudget, leanBudget: s.leanBudget, forcedFlushes: s.counters.forcedFlushes},
		lock:       newFatalLock(),
		heads:      heads,
		placer:     placer,
	}
	flusher := &flusher{layout: layout, heads: heads, applier: applier, writer: writer}
	checkpointer := &checkpointer{
		partition:   partition,
		table:       parts.Table,
		layout:      parts.Layout,
		watch:       parts.Watch,
		logger:      parts.Logger,
		deadline:    parts.Deadline,
		trouble:     newTrouble(),
		showToGroup: s.workers.Commit,
		applier:     applier,
		heads:       heads,
		dirty:       dirty,
		placer:      placer,
		lock:        newFatalLock(),
		written:     start,
		trimmer:     log.Trimmer{Log: parts.Log, Topic: log.Data, Partition: partition},
	}
	checkpointer.committed.Store(data.Offset)
	packer := &packer{
		postponed:   parts.ShortOfSpace,
		partition:   partition,
		table:       parts.Table,
		layout:      parts.Layout,
		afterDeltas: config.PackDeltas,
		afterIdle:   config.PackIdle,
		uptime:      uptime,
		flusher:     flusher,
		dirty:       dirty,
		packedCells: s.counters.packedCells,
		steps:       steps,
		rewriter:    cells.NewPacker(guarded, parts.Layout, parts.Format),
	}
	sweeper := &sweeper{
		table:   parts.Table,
		layout:  parts.Layout,
		queue:   sweeps,
		flusher: flusher,
		packer:  packer,
		steps:   steps,
		round:   newLock(),
	}
	expirer := &expirer{
		partition:    partition,
		table:        parts.Table,
		log:          parts.Log,
		layout:       parts.Layout,
		format:       parts.Format,
		life:         config.MarkerLife,
		now:          parts.Now,
		erasuresFrom: parts.ErasuresFrom,
		checkpointer: checkpointer,
		recent:       placer.recent,
		sweeper:      sweeper,
		steps:        steps,
		markers:      s.counters.expiredMarkers,
		names:        s.counters.expiredNames,
	}
	stamper := &stamper{
		partition: partition,
		log:       parts.Log,
		ring:      parts.Ring,
		deadline:  parts.Deadline,
		after:     config.StampAfter,
		pending:   pending,
	}
	return &consumer{
		partition:      partition,
		config:         config,
		log:            parts.Log,
		logger:         parts.Logger,
		deadline:       parts.Deadline,
		uptime:         uptime,
		sweepPacer:     s.sweepPacer,
		packPacer:      s.packPacer,
		upkeepFailures: s.counters.upkeepFailures,
		ctx:            ctx,
		fail:           fail,
		layout:         layout,
		heads:          heads,
		pending:        pending,
		stamper:        stamper,
		placer:         placer,
		applier:        applier,
		writer:         writer,
		flusher:        flusher,
		checkpointer:   checkpointer,
		steps:          steps,
		packer:         packer,
		sweeps:         sweeps,
		sweeper:        sweeper,
		expirer:        expirer,
		resealer:       &resealer{table: guarded, ring: parts.Ring, steps: steps},
	}, nil
}
