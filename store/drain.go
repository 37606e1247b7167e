package store

import (
	"context"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// beyondAnyOffset is where a complete delete goes that no surviving record has seen.
const beyondAnyOffset = 1 << 50

// Drain writes to the table all that remains of a partition, while no daemon runs and before its topics are replaced. What came
// after a fork goes into the next epoch. It reports whether data records that the table lacked may be gone.
// It uses neither parts.Watch nor parts.Metrics.
func Drain(ctx context.Context, parts Parts, partition int32, remains *deploy.Remains) (lossy bool, err error) {
	parts.Watch = nil
	parts.Metrics = nil
	c, err := New(DefaultConfig(), parts).openConsumer(ctx, partition)
	if err != nil {
		return false, err
	}
	defer c.fail(nil)
	c.placer.patience = c.deadline

	needed := c.applier.applied()
	data := remnantOf(remains, log.Data, partition, needed)
	metadata := remnantOf(remains, log.Metadata, partition, c.pending.followed())

	// Every delete is queued before any point is applied. A stamp may lie beyond what is left, and must not be waited for.
	if err := log.Replay(ctx, parts.Log, log.Metadata, partition, metadata.from, metadata.end, c.pending.follow); err != nil {
		return false, err
	}
	c.pending.progress.Set(partition, math.MaxInt64)
	if data.hasGaps || metadata.hasGaps {
		c.placer.recent.hasGaps = true
		if err := c.pending.forgetMarked(ctx, parts.Table, parts.Layout); err != nil {
			return false, err
		}
	}

	if err := c.replay(data.from, min(data.fork, data.end)); err != nil {
		return false, err
	}
	if data.fork < data.end {
		// These records took the offsets of lost ones, and must outrank the cells of those. No head is left from before.
		c.layout.Epoch++
		if err := c.replay(data.fork, data.end); err != nil {
			return false, err
		}
	}
	lossy = data.from != needed || data.end < needed
	return lossy, c.placeTheRest()
}

// remnant is what is left to replay of one partition of a topic.
type remnant struct {
	// The records from from up to fork are those that the table's offsets speak of. Those from fork up to end were written after
	// a tail was lost.
	from, fork, end int64
	// hasGaps says that the topic has lost records, of this partition or another.
	hasGaps bool
}

// remnantOf returns what is left for a consumer that needs the records from an offset on.
func remnantOf(remains *deploy.Remains, topic log.Topic, partition int32, needed int64) remnant {
	start := remains.Starts[topic][partition]
	fork := remains.Forks[topic][partition]
	return remnant{
		from:    max(start, min(needed, fork)),
		fork:    max(start, fork),
		end:     remains.Ends[topic][partition],
		hasGaps: needed < start || needed > fork || slices.Contains(remains.Lost, topic),
	}
}

// replay applies some records of the data partition, and flushes them. The consumer must not be running.
func (c *consumer) replay(from, end int64) error {
	err := log.Replay(c.ctx, c.log, log.Data, c.partition, from, end, func(r log.Record) error {
		if err := c.applier.apply(r); err != nil {
			return err
		}
		return c.drainBacklog()
	})
	if err != nil {
		return err
	}
	return retry(c.ctx, c.deadline, func() error { return c.flushAll(c.ctx, nil) })
}

// placeTheRest puts the deletes that are still queued after every point.
func (c *consumer) placeTheRest() error {
	err := c.applier.betweenRecords(c.ctx, func(int64) { c.placer.placeBefore(beyondAnyOffset, math.MaxInt64) })
	if err != nil {
		return err
	}
	return c.drainBacklog()
}

// drainBacklog writes the backlog of a consumer that is not running. It gives up on a table that stays away, since someone waits.
func (c *consumer) drainBacklog() error {
	return retry(c.ctx, c.deadline, func() error { return c.writer.write(c.ctx) })
}

// forgetMarked takes out of each queued delete the series that have its marker already. Placed again, without the record that
// gave it its place, the delete would come too late and hide points that were written after it.
// Nothing else may use p meanwhile, and no read afterwards.
func (p *pendingDeletes) forgetMarked(ctx context.Context, t table.Table, layout keys.Layout) error {
	for i := range p.queue {
		d := &p.queue[i]
		marked, err := markedFences(ctx, t, layout, d.ids)
		if err != nil {
			return err
		}
		d.ids = slices.DeleteFunc(d.ids, func(id keys.ID) bool { return marked[id] >= d.fence })
	}
	return nil
}
