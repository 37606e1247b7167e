package store

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// consumer consumes one partition from its checkpoint until something fails. It decides when its parts work, and they do the rest:
//
//	pendingDeletes  follows the metadata partition, and queues the complete deletes
//	stamper         sends the data record that a queued delete waits for, if none comes
//	applier         applies the data partition, one record at a time, with
//	  placer          which gives each queued delete its place, and finds the writes that overlapped one,
//	  heads           which holds the unflushed points,
//	  flusher         which writes heads as delta cells, and notes their rows in dirtyRows, and
//	  markerWriter    which writes deletes as markers, and notes them in sweepQueue
//	checkpointer    records from where a replay must start, and trims the log to there
//	packer          merges the cells of dirtyRows
//	sweeper         removes what lies beneath the markers of sweepQueue
//	resealer        encrypts cells again with the key in use
//
// Locks are taken in this order: sweeper.round, a pacer's turn, the stepLock, checkpointer.lock, applier.lock, and last one
// of those of heads, pendingDeletes, dirtyRows and sweepQueue. These four are never held across a call to the table, so a
// read does not wait for it. No lock is held while appending to the log or waiting for its records.
type consumer struct {
	partition int32
	config    Config
	log       log.Log
	logger    *slog.Logger
	// uptime returns the time since the consumer was opened.
	uptime         func() time.Duration
	sweepPacer     *pace.Pacer
	packPacer      *pace.Pacer
	upkeepFailures prometheus.Counter

	// ctx ends with the first failure, which fail reports, or when the Store gives the partition up.
	ctx  context.Context
	fail context.CancelCauseFunc

	// layout is shared with the parts. Only Drain changes it, while nothing else runs.
	layout       *keys.Layout
	heads        *heads
	pending      *pendingDeletes
	stamper      *stamper
	placer       *placer
	applier      *applier
	checkpointer *checkpointer
	steps        *stepLock
	packer       *packer
	sweeps       *sweepQueue
	sweeper      *sweeper
	resealer     *resealer
	bulkLoad     bulkLoad
}

// run runs the consumer's tasks until one fails or the partition is given up, and returns the cause.
func (c *consumer) run() error {
	tasks := []func() error{
		c.follow(log.Data, c.applier.applied(), c.applier.apply),
		c.follow(log.Metadata, c.pending.followed(), c.pending.follow),
		c.every(c.config.FlushAge/60, c.flushDue),
		c.every(c.config.CommitInterval, c.checkpointer.commit),
		c.every(c.config.StampAfter, c.stampOverdue),
		c.every(c.config.SettleAfter, c.settle),
		c.packAndSweep,
	}
	var running sync.WaitGroup
	for _, task := range tasks {
		running.Go(func() { c.fail(task()) })
	}
	running.Wait()

	// Requests and a hand-over work on goroutines of their own. Wait for what they are writing, so that it does not run into
	// the next consumer's work. When they next take a lock they find that this one has ended.
	c.steps.awaitIdle()
	c.checkpointer.awaitIdle()
	c.applier.awaitIdle()
	return context.Cause(c.ctx)
}

// follow returns a task that hands apply the partition's records in a topic, from an offset on.
func (c *consumer) follow(topic log.Topic, from int64, apply func(log.Record) error) func() error {
	return func() error {
		return log.Follow(c.ctx, c.log, topic, map[int32]int64{c.partition: from}, apply)
	}
}

// every returns a task that calls do, with a pause of period before each call, until it fails.
func (c *consumer) every(period time.Duration, do func() error) func() error {
	return func() error {
		for wait.Sleep(c.ctx, max(period, time.Millisecond)) {
			if err := do(); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c *consumer) ended() bool { return c.ctx.Err() != nil }

// flushDue flushes the heads whose time has come.
func (c *consumer) flushDue() error {
	return c.applier.flush(c.ctx, nil, c.heads.due())
}

// flushAll flushes every head, in the pacer's turns unless it is nil.
func (c *consumer) flushAll(ctx context.Context, pacer *pace.Pacer) error {
	return c.applier.flush(ctx, pacer, c.heads.all())
}

func (c *consumer) flushAndCommit() error {
	if err := c.flushAll(c.ctx, nil); err != nil {
		return err
	}
	return c.checkpointer.commit()
}

// stampOverdue only logs a failure, since the delete already reads as done and the next call tries again.
func (c *consumer) stampOverdue() error {
	err := c.stamper.stampOverdue(c.ctx)
	if err != nil && !c.ended() {
		c.logger.Warn("cannot give a delete its place yet", "partition", c.partition, "error", err)
	}
	return nil
}

// await returns once the consumer has got that far in the data and the metadata partition.
// It returns errConsumerEnded if the consumer ends first.
func (c *consumer) await(ctx context.Context, dataEnd, metadataEnd int64) error {
	ctx, cancel := wait.AlsoEndedBy(ctx, c.ctx)
	defer cancel()
	if err := c.applier.await(ctx, dataEnd); err != nil {
		return c.endedOr(err)
	}
	if err := c.pending.await(ctx, metadataEnd); err != nil {
		return c.endedOr(err)
	}
	return nil
}

func (c *consumer) endedOr(err error) error {
	if c.ended() {
		return errConsumerEnded
	}
	return err
}

// appendHeads appends what the table does not show yet of some series. One whose complete delete has no place yet reads as
// empty (listing rule 4).
//
// The queue is asked before the heads. The placer removes a head before it takes the delete off the queue, so a series that is
// no longer queued has no deleted points in its head.
func (c *consumer) appendHeads(dst []service.Head, ids []keys.ID) []service.Head {
	deleted, others := c.pending.split(ids)
	for _, id := range deleted {
		dst = append(dst, service.Head{ID: id, Deleted: true})
	}
	return c.heads.appendTo(dst, others)
}

func (c *consumer) status() *proto.PartitionStatus {
	series, bytes := c.heads.size()
	return &proto.PartitionStatus{
		Partition: c.partition,
		Applied:   c.applier.applied(),
		Committed: c.checkpointer.committed.Load(),
		Series:    int64(series),
		Bytes:     int64(bytes),
		Sweeps:    int64(c.sweeps.unsweptSeries()),
	}
}
