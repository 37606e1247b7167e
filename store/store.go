// Package store moves points from the log to the table.
//
// A Store owns some partitions. For each, a worker keeps a consumer running. The consumer starts at the checkpoint in the
// table, keeps every series' unflushed points (its head) in memory, flushes them as delta cells, applies deletes as
// markers, and packs, sweeps and removes old markers in the background. It commits an offset only when everything before it is in
// the table.
//
// What is to be written waits in a backlog, so records are applied and reads answered while the table is slow or away, as far
// as memory allows. An error that may pass is tried again. After any other the consumer is thrown away, and a new one starts
// from the checkpoint: that is a rewind. Cells are versioned by offset, so neither changes anything.
//
// consumer.go lists the parts of a consumer and the order of their locks. The scripts in testdata/scripts show them at work.
//
// Call Run once. The other methods are safe for concurrent use.
package store

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	// maxLagRecords is how far a partition may fall behind before KeepsUp holds writes back.
	maxLagRecords = 512
	// packShare is the fraction of the time that packing may take. It has to keep up with the writes.
	packShare = 0.5
)

// Parts is what a Store works with.
type Parts struct {
	Log    log.Log
	Table  table.Table
	Ring   *keys.Ring
	Layout keys.Layout
	// Format is the one that is written.
	Format *format.InUse
	// Watch records how far the log has reached, so that a lost tail is noticed. It may be nil.
	Watch  *deploy.Watch
	Logger *slog.Logger
	// Metrics and Memory may be nil.
	Metrics prometheus.Registerer
	Memory  *memory.Pool
	// Deadline bounds each wait for the log, and a read's wait for a partition to catch up.
	Deadline time.Duration
	// Now decides what is due. The intervals at which that is checked are on the real clock.
	Now func() time.Time
	// ShortOfSpace, which may be nil, puts packing off while it reports true: until a compaction, packing takes more space than it frees.
	ShortOfSpace func() bool
	// ErasuresFrom returns the lowest version of a marker in a partition that an erasure may yet look for. It is nil only where
	// there are no erasures.
	ErasuresFrom func(ctx context.Context, partition int32) (keys.Version, error)
}

// Store implements service.Store for the partitions it owns.
type Store struct {
	config   Config
	parts    Parts
	counters *counters
	workers  *log.Owned[*worker]

	// The partitions share the pacers, which hold background work back while arrivals keeps growing.
	sweepPacer *pace.Pacer
	packPacer  *pace.Pacer
	// arrivals counts the records with points.
	arrivals *atomic.Int64
}

// New returns a Store that owns nothing yet.
func New(config Config, parts Parts) *Store {
	arrivals := new(atomic.Int64)
	s := &Store{
		config:     config,
		parts:      parts,
		counters:   newCounters(parts.Metrics),
		sweepPacer: pace.New(config.SweepShare, arrivals.Load),
		packPacer:  pace.New(packShare, arrivals.Load),
		arrivals:   arrivals,
	}
	s.workers = log.NewOwned(s.startWorker)
	registerGauges(parts.Metrics, s.workers, s.Status)
	return s
}

// Run takes a share of the partitions until ctx ends, then flushes them and hands them over.
// Every goroutine that it started has ended when it returns.
func (s *Store) Run(ctx context.Context) error {
	if least := 2 * (state.PutTime + s.parts.Deadline); s.config.MarkerLife < least {
		s.parts.Logger.Warn("--marker-life is so short that a slow write could bring deleted points back", "least", least)
	}
	// The count goes on through the hand-over.
	counted, stopCounting := context.WithCancel(context.WithoutCancel(ctx))
	var counting sync.WaitGroup
	counting.Go(func() { s.countMemory(counted) })
	defer counting.Wait()
	defer stopCounting()
	return s.workers.Run(ctx, s.parts.Log, "store", log.Data)
}

// Pacer returns the pacer of its sweeps, for other work that must leave room for writes.
func (s *Store) Pacer() *pace.Pacer { return s.sweepPacer }

// Partitions returns the partitions it owns, and a channel that closes when they change.
func (s *Store) Partitions() ([]int32, <-chan struct{}) { return s.workers.Partitions() }

// Ready returns nil if every partition it owns is being consumed, and the table takes its writes.
func (s *Store) Ready() error {
	if err := s.workers.Ready(); err != nil {
		return err
	}
	for _, w := range s.workers.All() {
		if err := w.ready(); err != nil {
			return err
		}
		if err := w.trouble(probation); err != nil {
			return err
		}
	}
	return nil
}

// Status describes the partitions that are being consumed.
func (s *Store) Status() []*proto.PartitionStatus {
	var all []*proto.PartitionStatus
	for _, w := range s.workers.All() {
		if c, err := w.current(); err == nil {
			all = append(all, c.status())
		}
	}
	return all
}

// Heads implements service.Store.
func (s *Store) Heads(ctx context.Context, reads []service.PartitionRead) ([]service.Head, error) {
	ctx, cancel := context.WithTimeout(ctx, s.parts.Deadline)
	defer cancel()
	for _, read := range reads { // so that the partitions catch up side by side
		s.hurry(read)
	}
	var heads []service.Head
	for _, read := range reads {
		var err error
		heads, err = s.appendHeads(ctx, heads, read)
		if err != nil {
			return heads, err
		}
	}
	return heads, nil
}

// hurry has the partition of a read applied up to its end without a pause, if a consumer is running.
func (s *Store) hurry(read service.PartitionRead) {
	w, err := s.workers.Get(read.Partition)
	if err != nil {
		return
	}
	if c, err := w.current(); err == nil {
		c.applier.progress.Hurry(read.Partition, read.DataEnd)
	}
}

// appendHeads is consumer.read, but waits through rewinds.
func (s *Store) appendHeads(ctx context.Context, dst []service.Head, read service.PartitionRead) ([]service.Head, error) {
	for {
		c, err := s.consumerOf(ctx, read.Partition)
		if err != nil {
			return dst, err
		}
		heads, err := c.read(ctx, dst, read)
		if !errors.Is(err, errConsumerEnded) {
			return heads, err
		}
	}
}

// consumerOf returns the running consumer of a partition, waiting for one if need be.
func (s *Store) consumerOf(ctx context.Context, partition int32) (*consumer, error) {
	w, err := s.workers.Get(partition)
	if err != nil {
		return nil, err
	}
	return w.awaitConsumer(ctx)
}

// Upkeep implements service.Store.
func (s *Store) Upkeep(ctx context.Context, u service.Upkeep) error {
	starting, cancel := context.WithTimeout(ctx, s.parts.Deadline)
	defer cancel()
	c, err := s.consumerOf(starting, u.Partition)
	if err != nil {
		return err
	}
	return c.upkeep(ctx, u)
}

// KeepsUp returns once no partition that it consumes is far behind those end offsets of the data topic.
func (s *Store) KeepsUp(ctx context.Context, ends []int64) error {
	for partition, end := range ends {
		if err := s.awaitApplied(ctx, int32(partition), end-maxLagRecords); err != nil {
			return fault.Unavailable.Errorf("points come faster than they can be stored; try again shortly: %w", err)
		}
	}
	return nil
}

// awaitApplied waits briefly for a partition to be applied up to an offset. It does not wait for one that another Store owns,
// nor for one that is stopped or waits for the table, which must not keep the others' points out.
func (s *Store) awaitApplied(ctx context.Context, partition int32, offset int64) error {
	w, err := s.workers.Get(partition)
	if err != nil {
		return nil
	}
	c, err := w.current()
	if err != nil || c.applier.applied() >= offset {
		return nil
	}
	if w.ready() != nil || w.trouble(0) != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.parts.Deadline/10)
	defer cancel()
	return c.await(ctx, offset, 0)
}
