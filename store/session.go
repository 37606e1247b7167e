package store

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

var errSessionEnded = fault.Unavailable.Errorf("the Store has rewound or given up the partition")

// session consumes one partition from its checkpoint until something fails.
// Its locks are taken in the order of their fields.
type session struct {
	*Store
	partition int32
	began     time.Time
	ctx       context.Context
	fail      context.CancelCauseFunc
	// applied is the progress in the data partition, and followed that in the metadata partition.
	applied, followed *log.Progress

	// incoming is the record being applied. It belongs to the goroutine that follows the data partition.
	incoming record.PointsReader
	// received counts the bytes of points applied.
	received atomic.Int64

	// sweeper is held for a whole round of sweeps, so that two do not do the same ones.
	sweeper sync.Mutex
	// upkeep is held to pack or sweep.
	upkeep sync.Mutex
	packer *cells.Packer

	// committing is held to write a checkpoint.
	committing sync.Mutex
	checkpoint state.Checkpoints
	committed  atomic.Int64
	trimmed    int64

	// work is held to apply a record or to flush, table writes included.
	work    sync.Mutex
	next    int64 // the offset to apply next
	reached int64 // one past the last offset that was applied, or is being applied
	batch   cells.Batch
	decoded gts.Points
	dirty   dirtyRows
	placed  placedDeletes
	// salvaging says that records were lost, so only the markers know which complete deletes there were.
	salvaging bool

	// mu guards what reads and the metadata follower touch. It is never held across a call to the
	// table. Heads change only under work too, so holding either is enough to read them.
	mu        sync.RWMutex
	heads     map[keys.ID]*head
	headBytes int
	pending   pendingDeletes
	sweeps    map[sweepKey]sweep
	sweepDue  chan struct{}
}

func newSession(ctx context.Context, store *Store, partition int32) (*session, error) {
	checkpoints, err := state.LoadCheckpoints(ctx, store.Table, store.Layout)
	if err != nil {
		return nil, err
	}
	const who = "the Store"
	start := checkpoints[partition]
	s := &session{
		Store: store, partition: partition, began: time.Now(),
		applied:  log.NewProgress(who, log.Data, store.Layout.Partitions),
		followed: log.NewProgress(who, log.Metadata, store.Layout.Partitions),
		packer:   cells.NewPacker(store.Table, store.Layout),
		batch:    cells.Batch{Table: store.Table, Layout: store.Layout},

		checkpoint: start,
		next:       start[state.StoreData].Offset,
		dirty:      dirtyRows{rows: map[cells.Row]dirtyRow{}, lost: keys.Version(start[state.StoreData].Unpacked)},
		placed:     newPlacedDeletes(start[state.StoreData].Fence),
		heads:      map[keys.ID]*head{},
		pending:    pendingDeletes{series: map[keys.ID]int{}, followed: start.DeletesFrom()},
		sweeps:     map[sweepKey]sweep{},
		sweepDue:   make(chan struct{}, 1),
	}
	// Deltas from the checkpoint on are flushed again, and so noted again.
	s.dirty.complete = s.next == 0 || s.dirty.lost >= s.Layout.Delta(s.next)
	s.committed.Store(s.next)
	s.applied.Set(partition, s.next)
	s.followed.Set(partition, s.pending.followed)
	if err := s.loadSweeps(ctx); err != nil {
		return nil, err
	}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	return s, nil
}

// run returns the first error of any of the session's tasks.
func (s *session) run() error {
	follow := func(p *log.Progress, topic log.Topic, apply func(log.Record) error) func() error {
		from := map[int32]int64{s.partition: p.Applied(s.partition)}
		return func() error { return log.Follow(s.ctx, s.Log, topic, from, apply) }
	}
	var tasks sync.WaitGroup
	for _, task := range []func() error{
		follow(s.applied, log.Data, s.apply),
		follow(s.followed, log.Metadata, s.followDeletes),
		s.every(s.config.FlushAge/60, s.flushDue),
		s.every(s.config.CommitInterval, s.commit),
		s.every(nudgeAfter, s.nudge),
		s.every(s.config.SettleAfter, s.settleWhenQuiet()),
		s.keepUp,
	} {
		tasks.Go(func() { s.fail(task()) })
	}
	tasks.Wait()
	// Wait out calls from other goroutines, which see that the session has ended before they touch the table.
	for _, lock := range []*sync.Mutex{&s.upkeep, &s.committing, &s.work} {
		lock.Lock()
		defer lock.Unlock()
	}
	return context.Cause(s.ctx)
}

func (s *session) every(period time.Duration, task func() error) func() error {
	return func() error {
		for wait.Sleep(s.ctx, max(period, time.Millisecond)) {
			if err := task(); err != nil {
				return err
			}
		}
		return nil
	}
}

// locked runs do under lock, if the session is still live. An error ends the session.
func (s *session) locked(lock *sync.Mutex, do func() error) error {
	lock.Lock()
	defer lock.Unlock()
	if s.ctx.Err() != nil {
		return errSessionEnded
	}
	err := do()
	if err != nil {
		s.fail(err)
	}
	return err
}

// await returns once the session has got that far in the data and the metadata partition.
func (s *session) await(ctx context.Context, dataEnd, metadataEnd int64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	err := s.applied.Await(ctx, s.partition, dataEnd)
	if err == nil {
		err = s.followed.Await(ctx, s.partition, metadataEnd)
	}
	if err != nil && s.ctx.Err() != nil {
		return errSessionEnded
	}
	return err
}

func (s *session) appendHeads(heads []service.Head, ids []keys.ID) []service.Head {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, id := range ids {
		if s.pending.series[id] > 0 {
			heads = append(heads, service.Head{ID: id, Deleted: true})
		} else if h := s.heads[id]; h != nil {
			heads = append(heads, service.Head{ID: id, Run: h.run.Bytes, Version: s.Layout.Delta(h.last)})
		}
	}
	return heads
}

func (s *session) status() *proto.PartitionStatus {
	s.mu.RLock()
	defer s.mu.RUnlock()
	status := &proto.PartitionStatus{
		Partition: s.partition, Applied: s.applied.Applied(s.partition), Committed: s.committed.Load(),
		Series: int64(len(s.heads)), Bytes: int64(s.headBytes),
	}
	for _, sweep := range s.sweeps {
		if sweep.again.IsZero() {
			status.Sweeps += int64(sweep.series)
		}
	}
	return status
}
