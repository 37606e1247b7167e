package store

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// checkpointer records in the table from where the next consumer must replay a partition. It is safe for concurrent use.
type checkpointer struct {
	partition int32
	table     table.Table
	layout    keys.Layout
	watch     *deploy.Watch
	logger    *slog.Logger
	deadline  time.Duration
	trouble   *trouble
	// showToGroup tells the log's own monitoring tools of an offset. Nothing reads it back.
	showToGroup func(ctx context.Context, partition int32, offset int64) error

	// A checkpoint is made of what these hold between two of the applier's records.
	applier *applier
	heads   *heads
	dirty   *dirtyRows
	placer  *placer

	// committed is the data offset of written, for those who do not hold the lock.
	committed atomic.Int64

	// lock is held for a whole commit. It guards the fields below it.
	lock    fatalLock
	written state.Checkpoints
	trimmer log.Trimmer
}

// commit records the offset below which everything is in the table, and trims the log to it. The trim comes last, since until the
// checkpoint is durable the log holds the only sure copy of those records. It makes one attempt, and ctx bounds only the wait
// for another commit.
func (c *checkpointer) commit(ctx context.Context) error {
	return c.lock.do(ctx, func(ctx context.Context) error {
		next, err := c.take(ctx)
		if err != nil {
			return err
		}
		offset := next[state.StoreData].Offset
		if err := c.trouble.attempt(ctx, func() error { return c.update(ctx, next) }); err != nil {
			return err
		}
		if err := c.trim(ctx, offset); err != nil { // nothing is lost by that, and the next commit tries again
			c.logger.Warn("cannot trim the log", "partition", c.partition, "error", err)
		}
		return nil
	})
}

// take returns the checkpoints that are true now. They stay true while records go on being applied. c.lock must be held.
func (c *checkpointer) take(ctx context.Context) (state.Checkpoints, error) {
	next := c.written
	err := c.applier.betweenRecords(ctx, func(applied int64) {
		offset := c.heads.flushedBelow(applied)
		fence, metadataOffset := c.placer.commitBelow(offset)
		unpacked := min(c.dirty.lowestVersion(), c.layout.Delta(offset))
		next[state.StoreData] = proto.Checkpoint{Offset: offset, Fence: fence, Unpacked: int64(unpacked)}
		next[state.StoreMetadata] = proto.Checkpoint{Offset: metadataOffset}
	})
	return next, err
}

// update writes checkpoints, unless the table has them. c.lock must be held.
func (c *checkpointer) update(ctx context.Context, next state.Checkpoints) error {
	if next == c.written {
		return nil
	}
	offset := next[state.StoreData].Offset
	if err := c.write(ctx, next); err != nil {
		return fmt.Errorf("committing offset %d: %w", offset, err)
	}
	c.written = next
	c.committed.Store(offset)
	return nil
}

// write makes checkpoints durable, and with them every cell that was written before.
func (c *checkpointer) write(ctx context.Context, next state.Checkpoints) error {
	// Checkpoints are versioned by their offsets like any cell, so the table must first know that the log has reached those.
	if err := c.watch.Record(ctx, log.Data, c.partition, next[state.StoreData].Offset); err != nil {
		return err
	}
	if err := c.watch.Record(ctx, log.Metadata, c.partition, next.DeletesFrom()); err != nil {
		return err
	}
	// The data checkpoint goes first. With an old metadata checkpoint, its fence keeps a replay from placing a delete twice.
	// The other way round, a replay would rebuild heads and miss the deletes that removed them.
	for _, which := range []state.Consumer{state.StoreData, state.StoreMetadata} {
		if err := state.PutCheckpoint(ctx, c.table, c.layout, c.partition, which, next[which]); err != nil {
			return err
		}
	}
	return c.table.Sync(ctx)
}

// trim gives up the records below a committed offset. c.lock must be held.
func (c *checkpointer) trim(ctx context.Context, offset int64) error {
	ctx, cancel := context.WithTimeout(ctx, c.deadline)
	defer cancel()
	if offset <= c.trimmer.Trimmed() {
		return c.trimmer.Renew(ctx)
	}
	if err := c.trimmer.Trim(ctx, offset); err != nil {
		return err
	}
	if err := c.showToGroup(ctx, c.partition, offset); err != nil {
		c.logger.Debug("cannot show the offset to the consumer group", "partition", c.partition, "error", err)
	}
	return nil
}

// awaitIdle returns once the commit that is under way, if any, is over.
func (c *checkpointer) awaitIdle() { c.lock.awaitIdle() }
