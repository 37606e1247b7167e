package log

import (
	"context"
	"time"
)

// largeBatchBytes is the size of a batch beside which a request costs little. More records are likely to be waiting behind it.
const largeBatchBytes = 256 << 10

// Gather hands apply the records of one partition from where p stands, until ctx ends or something fails. apply must move p.
//
// After a small batch it lets records gather for a pause, which ends as soon as anybody awaits p. Otherwise a follower that keeps
// up makes a request for each record, and those of all partitions cost Kafka more than the writes do.
func (p *Progress) Gather(ctx context.Context, l Log, partition int32, pause time.Duration, apply func(Record) error) error {
	from := map[int32]int64{partition: p.Applied(partition)}
	return FollowBatches(ctx, l, p.topic, from, func(records []Record) error {
		size := 0
		for _, r := range records {
			size += len(r.Value)
			if err := apply(r); err != nil {
				return err
			}
		}
		if pause > 0 && size < largeBatchBytes {
			p.pauseUnlessAwaited(ctx, pause)
		}
		return nil
	})
}

func (p *Progress) pauseUnlessAwaited(ctx context.Context, pause time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, pause)
	defer cancel()
	_ = p.awaited.Until(ctx, func() bool { return p.waiters.Load() > 0 }) // it fails when the pause is over
}
