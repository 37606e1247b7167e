// Package store moves points from the log to the table.
//
// A Store owns some partitions. For each it runs a session, which starts at the checkpoint in the
// table, keeps every series' unflushed points (its head) in memory, flushes them as delta cells,
// applies deletes as markers, and packs and sweeps in the background. It commits an offset only
// when everything before it is in the table. When a session fails it is thrown away and a new one
// starts from the checkpoint; cells are versioned by offset, so the replay changes nothing.
//
// Call Run once. The other methods are safe for concurrent use.
package store

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/proto"
)

// Store implements service.Store for the partitions it owns.
type Store struct {
	*deploy.Deployment
	config  Config
	metrics *metrics
	owned   *log.Owned[*owner]
	// The pacers are shared by the partitions. arrived counts the records with points.
	sweeping, packing *pace.Pacer
	arrived           atomic.Int64
}

// New returns a Store that owns nothing yet.
func New(d *deploy.Deployment, c Config) *Store {
	s := &Store{Deployment: d, config: c}
	s.sweeping, s.packing = pace.New(c.SweepShare, s.arrived.Load), pace.New(packShare, s.arrived.Load)
	s.owned = log.NewOwned(s.own)
	s.metrics = newMetrics(s)
	return s
}

// Run takes a share of the partitions until ctx ends, then flushes them and hands them over.
func (s *Store) Run(ctx context.Context) error { return s.owned.Run(ctx, s.Log, "store", log.Data) }

// Pacer returns the pacer of its sweeps, for other work that must leave room for writes.
func (s *Store) Pacer() *pace.Pacer { return s.sweeping }

// Partitions returns the partitions it owns, and a channel that closes when they change.
func (s *Store) Partitions() ([]int32, <-chan struct{}) { return s.owned.Partitions() }

// Ready returns nil if every partition it owns is being consumed.
func (s *Store) Ready() error {
	if err := s.owned.Ready(); err != nil {
		return err
	}
	for _, o := range s.owned.All() {
		if err := o.ready(); err != nil {
			return err
		}
	}
	return nil
}

// session returns the running session of a partition, waiting for one if need be.
func (s *Store) session(ctx context.Context, partition int32) (*session, error) {
	o, err := s.owned.Get(partition)
	if err != nil {
		return nil, err
	}
	var running *session
	_ = o.changed.Until(ctx, func() bool { // on a timeout err says why
		running, err = o.current()
		return err == nil || o.ctx.Err() != nil
	})
	return running, err
}

// Heads implements service.Store.
func (s *Store) Heads(ctx context.Context, reads []service.PartitionRead) (heads []service.Head, err error) {
	ctx, cancel := s.Within(ctx)
	defer cancel()
	for _, read := range reads {
		var running *session
		for err = errSessionEnded; errors.Is(err, errSessionEnded); {
			if running, err = s.session(ctx, read.Partition); err == nil {
				err = running.await(ctx, read.DataEnd, read.MetadataEnd)
			}
		}
		if err != nil {
			return heads, err
		}
		heads = running.appendHeads(heads, read.IDs)
	}
	return heads, nil
}

// Upkeep implements service.Store.
func (s *Store) Upkeep(ctx context.Context, u service.Upkeep) error {
	starting, cancel := s.Within(ctx)
	defer cancel()
	running, err := s.session(starting, u.Partition)
	if err != nil {
		return err
	}
	return running.tend(ctx, u)
}

// Status describes the partitions that are being consumed.
func (s *Store) Status() (all []*proto.PartitionStatus) {
	for _, o := range s.owned.All() {
		if running, err := o.current(); err == nil {
			all = append(all, running.status())
		}
	}
	return all
}
