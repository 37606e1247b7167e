package directory

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// handOverTime bounds the last write of a partition, for which its next owner waits.
const handOverTime = 30 * time.Second

// checkpointer decides when the partitions that this Directory owns are written and trimmed.
type checkpointer struct {
	interval  time.Duration
	trimDelay time.Duration
	indexIdle time.Duration
	// smallIndex is the size up to which nothing leaves the index.
	smallIndex   int64
	deadline     time.Duration
	log          log.Log
	logKeepsLast bool
	ring         *keys.Ring
	table        table.Table
	layout       keys.Layout
	logger       *slog.Logger
	follower     *follower
	writer       *writer
	owned        *log.Owned[*ownedPartition]
}

func newCheckpointer(c Config, p Parts, f *follower) *checkpointer {
	w := &writer{table: p.Table, ring: p.Ring, watch: p.Watch}
	owned := log.NewOwned(func(ctx context.Context, partition int32) *ownedPartition {
		return &ownedPartition{
			ctx:       ctx,
			partition: partition,
			follower:  f,
			writer:    w,
			activity:  &delay{length: c.ActivityDelay, now: p.Now},
			trimmer:   newTrimmer(p.Log, partition, p.Deadline, p.Now),
			logger:    p.Logger,
		}
	})
	owned.Only = c.Shard.Holds
	return &checkpointer{
		interval:     c.CheckpointInterval,
		trimDelay:    c.TrimDelay,
		indexIdle:    c.IndexIdle,
		smallIndex:   int64(c.IndexCache),
		deadline:     p.Deadline,
		log:          p.Log,
		logKeepsLast: p.LogKeepsLast,
		ring:         p.Ring,
		table:        p.Table,
		layout:       p.Layout,
		logger:       p.Logger,
		follower:     f,
		writer:       w,
		owned:        owned,
	}
}

// run calls checkpointAll and evict at intervals until ctx ends.
func (c *checkpointer) run(ctx context.Context) {
	for wait.Sleep(ctx, c.interval) {
		err := c.checkpointAll(ctx)
		if err != nil && ctx.Err() == nil {
			c.logger.Error("the Directory cannot write a checkpoint", "error", err)
		}
		err = c.evict(ctx)
		if err != nil && ctx.Err() == nil {
			c.logger.Warn("the Directory keeps idle series in memory for now", "error", err)
		}
	}
}

// evict takes out of memory the series that are written and no longer needed.
func (c *checkpointer) evict(ctx context.Context) error {
	r := c.follower.atHand()
	if r == nil {
		return nil
	}
	return r.evict(ctx, c.indexIdle, c.smallIndex)
}

// checkpointAll writes the owned partitions, forgets the changes that other Directories have written, and trims what is due.
func (c *checkpointer) checkpointAll(ctx context.Context) error {
	r := c.follower.atHand()
	if r == nil {
		return nil
	}
	owned := c.owned.All()
	for _, o := range owned {
		if err := o.write(ctx, r); err != nil {
			return err
		}
	}
	checkpoints, err := c.durableCheckpoints(ctx)
	if err != nil {
		return err
	}
	for partition := range checkpoints {
		r.commit(int32(partition), checkpoints[partition][state.Directory])
	}
	var failures []error
	for _, o := range owned {
		failures = append(failures, o.trimmer.trim(ctx, &checkpoints[o.partition], c.trimDelay))
	}
	return errors.Join(failures...)
}

// checkpoint writes an owned partition up to the end of the log, and trims it without delay.
func (c *checkpointer) checkpoint(ctx context.Context, partition int32) error {
	c.awaitGroup(ctx)
	o, err := c.owned.Get(partition)
	if err != nil {
		return err
	}
	ends, err := log.EndsOf(ctx, c.log, log.Metadata)
	if err != nil {
		return fmt.Errorf("asking where the metadata topic ends: %w", err)
	}
	r, err := c.follower.caughtUp(ctx, ends[log.Metadata])
	if err != nil {
		return err
	}
	if err := c.writer.writeRest(ctx, r, partition, allActivity); err != nil {
		return err
	}
	checkpoints, err := c.durableCheckpoints(ctx)
	if err != nil {
		return err
	}
	if c.logKeepsLast { // which must then be a record without names
		if err := c.log.Append(ctx, []log.Record{new(record.Metadata).Seal(c.ring, partition)}); err != nil {
			return fmt.Errorf("appending to metadata partition %d: %w", partition, err)
		}
	}
	return o.trimmer.trim(ctx, &checkpoints[partition], 0)
}

// awaitGroup waits, until the deadline, for the Directory to be in its group, which it joins once it has loaded.
func (c *checkpointer) awaitGroup(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, c.deadline)
	defer cancel()
	for ctx.Err() == nil {
		_, changed := c.owned.Partitions()
		if c.owned.Ready() == nil {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// durableCheckpoints returns checkpoints that no crash can take back, so that the log may be trimmed to them.
func (c *checkpointer) durableCheckpoints(ctx context.Context) ([]state.Checkpoints, error) {
	checkpoints, err := state.LoadCheckpoints(ctx, c.table, c.layout)
	if err != nil {
		return nil, fmt.Errorf("reading the checkpoints: %w", err)
	}
	if err := c.table.Sync(ctx); err != nil {
		return nil, fmt.Errorf("making the checkpoints durable: %w", err)
	}
	return checkpoints, nil
}

// ownedPartition is a partition that the group has given to this Directory.
type ownedPartition struct {
	ctx       context.Context
	partition int32
	follower  *follower
	writer    *writer
	activity  *delay
	trimmer   *trimmer
	logger    *slog.Logger
}

// write writes the partition's changes, and of the activity what has waited long enough.
func (o *ownedPartition) write(ctx context.Context, r *replica) error {
	return o.writer.writeRest(ctx, r, o.partition, o.activity.pass(r.offsets()[o.partition]))
}

// Stop implements log.Worker.
func (o *ownedPartition) Stop(handOver bool) {
	r := o.follower.atHand()
	if !handOver || r == nil {
		return
	}
	ctx, cancel := context.WithTimeout(o.ctx, handOverTime)
	defer cancel()
	if err := o.write(ctx, r); err != nil {
		o.logger.Warn("the next writer will write the series", "partition", o.partition, "error", err)
	}
}
