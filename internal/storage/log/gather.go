package log

import (
	"context"
	"time"
)

// largeBatchBytes is the size of a batch beside which a request costs little. More records are likely to be waiting behind it.
const largeBatchBytes = 256 << 10

// Gather hands apply the records of one partition from where p stands, until ctx ends or something fails. apply must move p.
//
// After a small batch it lets records gather for a pause, unless it is hurried or awaited. Otherwise a follower that keeps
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
			p.pauseUnlessHurried(ctx, partition, pause)
		}
		return nil
	})
}

func (p *Progress) pauseUnlessHurried(ctx context.Context, partition int32, pause time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, pause)
	defer cancel()
	isHurried := func() bool { return p.wanted[partition].Load() > p.Applied(partition) }
	_ = p.hurried.Until(ctx, isHurried) // it fails when the pause is over
}

// Hurry has Gather make no pause until a partition is applied up to end.
func (p *Progress) Hurry(partition int32, end int64) {
	if end == Unknown {
		return
	}
	wanted := &p.wanted[partition]
	for old := wanted.Load(); old < end; old = wanted.Load() {
		if wanted.CompareAndSwap(old, end) {
			p.hurried.Notify()
		}
	}
}
