package store

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// consumer consumes one partition from its checkpoint until something fails in a way that may not pass. It decides when its parts
// work, and they do the rest:
//
//	pendingDeletes  follows the metadata partition, and queues the complete deletes
//	stamper         sends the data record that a queued delete waits for, if none comes
//	applier         applies the data partition, one record at a time, with
//	  placer          which gives each queued delete its place, and finds the writes that overlapped one,
//	  heads           which holds the unflushed points, and the backlog of closed heads and deletes, and
//	  evictor         which closes heads early to keep their memory down
//	writer          writes the backlog as delta cells and markers, and notes them in dirtyRows and sweepQueue
//	flusher         closes heads before they are full, and has them written
//	checkpointer    records from where a replay must start, and trims the log to there
//	packer          merges the cells of dirtyRows
//	sweeper         removes what lies beneath the markers of sweepQueue
//	expirer         removes the markers and empty name cells that have had their life
//	resealer        encrypts cells again with the key in use
//
// Locks are taken in this order: sweeper.round, a pacer's turn, the stepLock, writer.lock or checkpointer.lock, applier.lock, and
// last one of those of heads, pendingDeletes, dirtyRows and sweepQueue. These five are never held across a call to the table, so
// neither a record nor a read waits for it. No lock is held while appending to the log, waiting for its records, or pausing
// between two attempts.
type consumer struct {
	partition int32
	config    Config
	log       log.Log
	logger    *slog.Logger
	deadline  time.Duration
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
	writer       *writer
	flusher      *flusher
	checkpointer *checkpointer
	steps        *stepLock
	packer       *packer
	sweeps       *sweepQueue
	sweeper      *sweeper
	expirer      *expirer
	resealer     *resealer
	bulkLoad     bulkLoad
	// flushedDueBy is the uptime up to which flushDue has done its work.
	flushedDueBy time.Duration
}

// run runs the consumer's tasks until one fails or the partition is given up, and returns the cause.
func (c *consumer) run() error {
	tasks := []func() error{
		c.followData,
		c.followMetadata,
		c.writeBacklog,
		c.every(c.config.FlushAge/60, c.flushDue),
		c.every(c.config.CommitInterval, c.commit),
		c.every(c.config.StampAfter, c.stampOverdue),
		c.every(c.config.SettleAfter, c.settle),
		c.packAndSweep,
		c.every(min(c.config.MarkerLife/expiryLooks, longestExpiryPause), c.expire),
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
	c.writer.awaitIdle()
	return context.Cause(c.ctx)
}

func (c *consumer) followData() error {
	return c.applier.progress.Gather(c.ctx, c.log, c.partition, c.config.GatherFor, c.applier.apply)
}

func (c *consumer) followMetadata() error {
	from := map[int32]int64{c.partition: c.pending.followed()}
	return log.Follow(c.ctx, c.log, log.Metadata, from, func(r log.Record) error { return c.pending.followWithinLimit(c.ctx, r) })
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

// persist does work until it succeeds, fails in a way that may not pass, or the consumer ends.
func (c *consumer) persist(work func() error) error { return retry(c.ctx, forever, work) }

// writeBacklog writes whatever enters the backlog, until the consumer ends.
func (c *consumer) writeBacklog() error {
	for {
		if err := c.heads.awaitBacklog(c.ctx); err != nil {
			return err
		}
		if err := c.persist(func() error { return c.writer.write(c.ctx) }); err != nil {
			return err
		}
	}
}

// flushDue flushes the heads whose time has come. One goroutine calls it.
func (c *consumer) flushDue() error {
	return c.persist(func() error {
		now := c.uptime()
		if err := c.flusher.flush(c.ctx, nil, c.heads.due(c.flushedDueBy, now)); err != nil {
			return err
		}
		c.flushedDueBy = now
		return nil
	})
}

// flushAll makes one attempt to flush every head, in the pacer's turns unless it is nil.
func (c *consumer) flushAll(ctx context.Context, pacer *pace.Pacer) error {
	return c.flusher.flush(ctx, pacer, c.heads.all())
}

func (c *consumer) commit() error {
	return c.persist(func() error { return c.checkpointer.commit(c.ctx) })
}

// flushAndCommit makes one attempt.
func (c *consumer) flushAndCommit() error {
	if err := c.flushAll(c.ctx, nil); err != nil {
		return err
	}
	return c.checkpointer.commit(c.ctx)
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
	if c.applier.progress.Applied(c.partition) >= dataEnd && c.pending.progress.Applied(c.partition) >= metadataEnd {
		return nil // as is usual, and far cheaper than making ready to wait
	}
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
	return c.explain(err)
}

// explain adds to the error of a wait what is wrong with the table, if anything.
func (c *consumer) explain(err error) error {
	if trouble := c.trouble(0); trouble != nil {
		return fmt.Errorf("%w; %w", err, trouble)
	}
	return err
}

// trouble returns an error if work on the table has been failing for so long.
func (c *consumer) trouble(long time.Duration) error {
	return cmp.Or(c.writer.trouble.lasting(long), c.placer.trouble.lasting(long), c.checkpointer.trouble.lasting(long))
}

func (c *consumer) status() *proto.PartitionStatus {
	series, open, backlog := c.heads.size()
	return &proto.PartitionStatus{
		Partition: c.partition,
		Applied:   c.applier.applied(),
		Committed: c.checkpointer.committed.Load(),
		Series:    int64(series),
		Bytes:     int64(open + backlog),
		Sweeps:    int64(c.sweeps.unsweptSeries()),
	}
}
