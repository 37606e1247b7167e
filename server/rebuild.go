package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/lifecycle/reseal"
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
	// Replicas is the recorded replication factor, which is 0 in standalone.
	Replicas int16
	// Lost is the topics that were gone, or lacked records which the table needed.
	Lost []log.Topic
}

// rebuilding is a rebuild in progress.
type rebuilding struct {
	deployment *deploy.Deployment
	// These differ between standalone and a cluster. open sets the deployment's Log, and makes the topics that do not exist.
	// drop deletes topics, while the Log is closed.
	open func(partitions int32) error
	drop func(...log.Topic) error
	// kafka is the Log of a cluster. replicas is the factor of the topics that open makes, or 0 while that is to be that of the others.
	kafka    *kafkalog.Log
	replicas int16
}

// Rebuild replaces the data and metadata topics of a stopped deployment with empty ones of that many partitions,
// or with 0 as many as before. Likewise for their replicas. First it moves all that is left of them to the table, and fills a lost control
// topic from its copy. The epoch goes up, so new cells outrank old ones. If it is cut off it can be run again.
func (s *Server) Rebuild(ctx context.Context, partitions int32, replicas int16) (_ Rebuilt, err error) {
	if err := s.Validate(); err != nil {
		return Rebuilt{}, err
	}
	if partitions < 0 || partitions > maxPartitions {
		return Rebuilt{}, fmt.Errorf("--partitions must be 1 to %d", maxPartitions)
	}
	if replicas < 0 {
		return Rebuilt{}, errors.New("--replicas must not be negative")
	}
	ring, err := keys.LoadRing(s.Dir)
	if err != nil {
		return Rebuilt{}, err
	}
	d := &deploy.Deployment{Ring: ring, Logger: s.Logger, Deadline: s.Deadline}
	r := &rebuilding{deployment: d}
	if s.standalone() {
		if _, err := s.files().Stat(s.tableDir()); err != nil {
			return Rebuilt{}, fmt.Errorf("this is no standalone server's directory, and --kafka is not set: %w", err)
		}
		unlock, err := lockDir(s.Dir)
		if err != nil {
			return Rebuilt{}, err
		}
		defer unlock()
		s.disk = s.newDisk()
		s.disk.Open()
		if err := s.openLocalTable(d, table.NewMetrics(nil)); err != nil {
			return Rebuilt{}, err
		}
		r.open = func(partitions int32) error { return s.openLocalLog(d, partitions) }
		r.drop = func(topics ...log.Topic) error { return locallog.Drop(s.files(), s.logDir(), topics...) }
	} else {
		d.Table = hbasetable.Open(s.Cluster.HBase, s.Cluster.Name, table.NewMetrics(nil))
		r.replicas = replicas
		r.open = func(partitions int32) error { return s.openStopped(ctx, r, partitions) }
		r.drop = func(topics ...log.Topic) error { return kafkalog.Drop(ctx, s.Cluster.Kafka, s.Cluster.Name, topics...) }
	}
	defer func() { err = errors.Join(err, s.closeStorage(ctx, d)) }()
	d.Encrypt(s.EncryptValues)
	return r.run(ctx, partitions)
}

// openStopped opens a cluster's log, and refuses one whose daemons run.
func (s *Server) openStopped(ctx context.Context, r *rebuilding, partitions int32) error {
	l, err := createTopics(ctx, kafkaPatience, s.Cluster, partitions, cmp.Or(r.replicas, r.deployment.Replicas))
	if err != nil {
		return err
	}
	r.deployment.Log = l
	r.kafka = l

	listening, cancel := context.WithTimeout(ctx, listenFor)
	defer cancel()
	err = log.Follow(listening, l, log.Presence, map[int32]int64{0: log.End}, func(log.Record) error {
		return errors.New("a daemon is running; stop them all first")
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return ctx.Err()
	}
	return err
}

// run records in the layout that the old topics are no longer needed, and only then replaces them. No server starts meanwhile.
func (r *rebuilding) run(ctx context.Context, partitions int32) (Rebuilt, error) {
	d := r.deployment
	layout, err := d.Recorded(ctx)
	if err != nil {
		return Rebuilt{}, err
	}
	d.Use(layout)
	var lost []log.Topic
	if !layout.Rebuilding { // or else a run that was cut off has done this
		lost, err = r.salvage(ctx, layout)
		if err != nil {
			return Rebuilt{}, err
		}
	}
	layout.Revision++
	if partitions > 0 {
		layout.Partitions = partitions
	}
	if err := d.Record(ctx, layout); err != nil {
		return Rebuilt{}, err
	}

	if err := r.replaceTopics(ctx, layout.Partitions); err != nil {
		return Rebuilt{}, err
	}
	layout.Revision++
	layout.Rebuilding = false
	layout.LogID = d.Log.ID()
	if err := r.noteReplicas(ctx, layout); err != nil {
		return Rebuilt{}, err
	}
	return Rebuilt{Partitions: layout.Partitions, Replicas: layout.GetReplicas(), Lost: lost}, d.Record(ctx, layout)
}

// chooseReplicas sets r.replicas, and makes sure that Kafka will make the new topics before the old ones are given up.
func (r *rebuilding) chooseReplicas(ctx context.Context) error {
	if r.kafka == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, kafkaPatience)
	defer cancel()
	have, err := r.kafka.Replicas(ctx)
	if err != nil {
		return err
	}
	r.replicas = cmp.Or(r.replicas, replicasToKeep(r.deployment.Replicas, have))
	return r.kafka.CanReplace(ctx, r.replicas)
}

// noteReplicas sets the layout's replication factor to what all topics have now, but lowers it only on request.
func (r *rebuilding) noteReplicas(ctx context.Context, layout *proto.Layout) error {
	if r.kafka == nil {
		return nil
	}
	var have kafkalog.Replicas
	err := retryFor(ctx, kafkaPatience, func(ctx context.Context) (err error) {
		have, err = r.kafka.Replicas(ctx)
		return err
	})
	if err != nil {
		return err
	}
	wanted := cmp.Or(r.replicas, layout.GetReplicas())
	layout.Replicas = new(max(have.Fewest(), min(wanted, layout.GetReplicas())))
	return nil
}

func (r *rebuilding) replaceTopics(ctx context.Context, partitions int32) error {
	if err := r.drop(log.Data, log.Metadata); err != nil {
		return err
	}
	if err := r.open(partitions); err != nil {
		return err
	}
	d := r.deployment
	if _, err := controlCopy(d).Refill(ctx); err != nil {
		return err
	}
	return store.Rehome(ctx, d.Table, d.Layout)
}

// salvage moves all that the old topics still hold to the table, closes them, and readies layout for new ones.
// It returns the topics that lacked records.
func (r *rebuilding) salvage(ctx context.Context, layout *proto.Layout) ([]log.Topic, error) {
	d := r.deployment
	if err := r.open(layout.Partitions); err != nil {
		return nil, err
	}
	if err := r.chooseReplicas(ctx); err != nil {
		return nil, err
	}
	remains, err := d.Remains(ctx, layout.LogID)
	if err != nil {
		return nil, err
	}
	epoch := layout.Epoch + 1
	if remains.Forked() { // what came after the fork takes an epoch of its own
		epoch++
	}
	if epoch > keys.MaxEpoch {
		const exhausted = "the topics have been replaced %d times, which is the limit; restore a backup into a new deployment"
		return nil, fault.Mismatch.Errorf(exhausted, layout.Epoch)
	}
	controlForked, err := controlCopy(d).Salvage(ctx, remains.Starts[log.Control][0], remains.Ends[log.Control][0])
	if err != nil {
		return nil, err
	}
	if err := reseal.Settle(ctx, controlCopy(d), d.Ring); err != nil {
		return nil, err
	}
	lost, err := r.drain(ctx, &remains)
	if err != nil {
		return nil, err
	}

	closing := d.Log
	d.Log = nil
	if err := closing.Close(); err != nil {
		return nil, err
	}
	if controlForked {
		if err := r.drop(log.Control); err != nil {
			return nil, err
		}
	}
	layout.Epoch = epoch
	layout.Rebuilding = true
	layout.Origin = new(d.Origin)
	return lost, nil
}

// drain moves what remains of the data and metadata topics to the table, and returns the topics that lacked records.
func (r *rebuilding) drain(ctx context.Context, remains *deploy.Remains) ([]log.Topic, error) {
	d := r.deployment
	lost := slices.Clone(remains.Lost)
	for partition := range d.Layout.Partitions {
		lossy, err := store.Drain(ctx, storeParts(d, nil), partition, remains)
		if err != nil {
			return nil, err
		}
		if lossy {
			lost = append(lost, log.Data)
		}
	}
	parts := directory.DrainParts{Log: d.Log, Table: d.Table, Ring: d.Ring, Layout: d.Layout, Logger: d.Logger}
	lossy, err := directory.Drain(ctx, parts, remains)
	if err != nil {
		return nil, err
	}
	if lossy {
		lost = append(lost, log.Metadata)
	}
	slices.Sort(lost)
	return slices.Compact(lost), d.Table.Sync(ctx)
}
