package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/internal/storage/log/locallog"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
	"github.com/weftdb/weft/store"
)

const (
	maxPartitions = 1024
	// listenFor is how long Rebuild listens for the heartbeat of a daemon that still runs.
	listenFor = 3 * time.Second
	// kafkaPatience bounds the wait for Kafka to make or delete topics.
	kafkaPatience = time.Minute
)

// Rebuilt describes a rebuild.
type Rebuilt struct {
	Partitions int32
	// Lost is the topics that were gone, or lacked records which the table needed.
	Lost []log.Topic
}

// rebuilding is what differs between standalone and a cluster.
type rebuilding struct {
	*deploy.Deployment
	// open sets Log, making the topics that do not exist. drop deletes topics, while Log is closed.
	open func(partitions int32) error
	drop func(...log.Topic) error
}

// Rebuild replaces the data and metadata topics of a stopped deployment with empty ones of that many partitions,
// or with 0 as many as before. First it moves all that is left of them to the table, and fills a lost control
// topic from its copy. The epoch goes up, so new cells outrank old ones. If it is cut off it can be run again.
func (s *Server) Rebuild(ctx context.Context, partitions int32, replicas int16) (done Rebuilt, err error) {
	if err := s.Validate(); err != nil {
		return done, err
	} else if partitions < 0 || partitions > maxPartitions {
		return done, fmt.Errorf("--partitions must be 1 to %d", maxPartitions)
	}
	d := &deploy.Deployment{Logger: s.Logger, Deadline: s.Deadline}
	if d.Ring, err = keys.LoadRing(s.Dir); err != nil {
		return done, err
	}
	r := &rebuilding{Deployment: d}
	if s.standalone() {
		if _, err := s.disk().Stat(s.tableDir()); err != nil {
			return done, fmt.Errorf("this is no standalone server's directory, and --kafka is not set: %w", err)
		}
		unlock, err := lockDir(s.Dir)
		if err != nil {
			return done, err
		}
		defer unlock()
		r.open = func(partitions int32) error { return s.openLocalLog(d, partitions) }
		r.drop = func(topics ...log.Topic) error { return locallog.Drop(s.disk(), s.logDir(), topics...) }
		if err := s.openLocalTable(d); err != nil {
			return done, err
		}
	} else {
		d.Table = hbasetable.Open(s.Cluster.HBase, s.Cluster.Name, table.NewMetrics(nil))
		r.open = func(partitions int32) error { return s.openStopped(ctx, d, partitions, replicas) }
		r.drop = func(topics ...log.Topic) error { return kafkalog.Drop(ctx, s.Cluster.Kafka, s.Cluster.Name, topics...) }
	}
	defer func() { err = errors.Join(err, s.closeStorage(ctx, d)) }()
	d.Table = table.WithEncryption(d.Table, d.Ring, s.EncryptValues)
	return r.run(ctx, partitions)
}

// openStopped opens a cluster's log, and refuses one whose daemons run.
func (s *Server) openStopped(ctx context.Context, d *deploy.Deployment, partitions int32, replicas int16) error {
	if err := persist(ctx, kafkaPatience, func(ctx context.Context) error {
		l, err := kafkalog.Create(ctx, s.Cluster.Kafka, s.Cluster.Name, partitions, replicas)
		if err == nil {
			d.Log = l
		}
		return err
	}); err != nil {
		return err
	}
	listening, cancel := context.WithTimeout(ctx, listenFor)
	defer cancel()
	err := log.Follow(listening, d.Log, log.Presence, map[int32]int64{0: log.End}, func(log.Record) error {
		return errors.New("a daemon is running; stop them all first")
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return ctx.Err()
	}
	return err
}

func (r *rebuilding) run(ctx context.Context, partitions int32) (done Rebuilt, err error) {
	layout, err := r.Recorded(ctx)
	if err != nil {
		return done, err
	}
	r.Use(layout)
	if !layout.Rebuilding {
		if done.Lost, err = r.salvage(ctx, layout); err != nil {
			return done, err
		}
	}
	if layout.Revision++; partitions > 0 {
		layout.Partitions = partitions
	}
	for _, step := range []func() error{
		func() error { return r.Record(ctx, layout) },
		func() error { return r.drop(log.Data, log.Metadata) },
		func() error { return r.open(layout.Partitions) },
		func() error { _, err := control.Refill(ctx, r.Deployment); return err },
		func() error { return store.Rehome(ctx, r.Table, r.Layout) },
	} {
		if err := step(); err != nil {
			return done, err
		}
	}
	layout.Revision, layout.Rebuilding, layout.LogID, done.Partitions = layout.Revision+1, false, r.Log.ID(), layout.Partitions
	return done, r.Record(ctx, layout)
}

// salvage moves all that the old topics still hold to the table, closes them, and readies layout for new ones.
func (r *rebuilding) salvage(ctx context.Context, layout *proto.Layout) (lost []log.Topic, err error) {
	if err := r.open(layout.Partitions); err != nil {
		return nil, err
	}
	remains, err := r.Remains(ctx, layout.LogID)
	if err != nil {
		return nil, err
	}
	epoch := layout.Epoch + 1
	if remains.Forked() {
		epoch++
	}
	if epoch > keys.MaxEpoch {
		return nil, fault.Mismatch.Errorf("the topics have been replaced %d times, which is the limit; restore a backup into a new deployment", layout.Epoch)
	}
	if remains.Starts[log.Control][0] > 0 {
		return nil, fault.Mismatch.Errorf("records were removed from the control topic; delete that topic, so that it is filled again from the table")
	}
	controlForked, err := control.Salvage(ctx, r.Deployment, remains.Ends[log.Control][0])
	if err != nil {
		return nil, err
	}
	if lost, err = r.drain(ctx, &remains); err != nil {
		return nil, err
	}

	closing := r.Log
	r.Log = nil
	if err := closing.Close(); err != nil {
		return nil, err
	}
	if controlForked {
		if err := r.drop(log.Control); err != nil {
			return nil, err
		}
	}
	layout.Epoch, layout.Rebuilding, layout.Origin = epoch, true, new(r.Origin)
	return lost, nil
}

// drain moves what remains of the data and metadata topics to the table, and returns the topics that lacked records.
func (r *rebuilding) drain(ctx context.Context, remains *deploy.Remains) ([]log.Topic, error) {
	lost := slices.Clone(remains.Lost)
	lossy, err := directory.Drain(ctx, directory.DrainParts{
		Log: r.Log, Table: r.Table, Ring: r.Ring, Layout: r.Layout, Logger: r.Logger,
	}, remains)
	if err != nil {
		return nil, err
	}
	if lossy {
		lost = append(lost, log.Metadata)
	}
	for partition := range r.Layout.Partitions {
		lossy, err := store.Drain(ctx, storeParts(r.Deployment), partition, remains)
		if err != nil {
			return nil, err
		}
		if lossy {
			lost = append(lost, log.Data)
		}
	}
	slices.Sort(lost)
	return slices.Compact(lost), r.Table.Sync(ctx)
}
