package log

import (
	"context"
	"errors"
	"math"
	"sync/atomic"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
)

// Ignored is, for Progress.Follow, the offset of a partition that is not followed and never waited for.
const Ignored = math.MaxInt64

// Progress is how far a follower has applied each partition of a topic. Others can wait on it.
type Progress struct {
	who     string
	topic   Topic
	applied []atomic.Int64
	moved   wait.Signal
	// wanted is the highest end that Hurry has been given for each partition, and hurried is notified when one rises.
	wanted  []atomic.Int64
	hurried wait.Signal
}

// NewProgress returns the progress of a follower that has not started. Errors call it who.
func NewProgress(who string, topic Topic, partitions int32) *Progress {
	p := &Progress{who: who, topic: topic, applied: make([]atomic.Int64, partitions), wanted: make([]atomic.Int64, partitions)}
	for i := range p.applied {
		p.applied[i].Store(-1)
	}
	return p
}

// Applied returns the offset of the next record to apply, or -1 before the start.
func (p *Progress) Applied(partition int32) int64 { return p.applied[partition].Load() }

// Set records that everything below offset is applied.
func (p *Progress) Set(partition int32, offset int64) {
	p.applied[partition].Store(offset)
	p.moved.Notify()
}

// Await returns once a partition is applied up to end.
func (p *Progress) Await(ctx context.Context, partition int32, end int64) error {
	if end == Unknown && p.Applied(partition) != Ignored {
		return NoLeader(p.topic, partition)
	}
	p.Hurry(partition, end)
	if err := p.moved.Until(ctx, func() bool { return p.Applied(partition) >= end }); err != nil {
		return fault.Unavailable.Errorf("%s lags: it is at offset %d of %d in %s partition %d: %w",
			p.who, p.Applied(partition), end, p.topic, partition, err)
	}
	return nil
}

// HasApplied reports whether AwaitAll would return nil at once.
func (p *Progress) HasApplied(ends []int64) bool {
	for partition, end := range ends {
		if end == Unknown || p.Applied(int32(partition)) < end {
			return false
		}
	}
	return true
}

// AwaitAll is Await for each partition that ends lists.
func (p *Progress) AwaitAll(ctx context.Context, ends []int64) error {
	for partition, end := range ends {
		if err := p.Await(ctx, int32(partition), end); err != nil {
			return err
		}
	}
	return nil
}

// Follow hands apply every record of the topic from the given offsets on, keeping p up to date,
// until ctx ends or something fails.
func (p *Progress) Follow(ctx context.Context, l Log, from []int64, apply func(Record) error) error {
	offsets := make(map[int32]int64, len(from))
	for partition, offset := range from {
		p.Set(int32(partition), offset)
		if offset != Ignored {
			offsets[int32(partition)] = offset
		}
	}
	return Follow(ctx, l, p.topic, offsets, func(r Record) error {
		if err := apply(r); err != nil {
			return err
		}
		p.Set(r.Partition, r.Offset+1)
		return nil
	})
}

// Replay hands apply the records of one partition from an offset up to end.
func Replay(ctx context.Context, l Log, topic Topic, partition int32, from, end int64, apply func(Record) error) error {
	if from >= end {
		return nil
	}
	reached := errors.New("the end")
	err := Follow(ctx, l, topic, map[int32]int64{partition: from}, func(r Record) error {
		if err := apply(r); err != nil {
			return err
		}
		if r.Offset+1 >= end {
			return reached
		}
		return nil
	})
	if errors.Is(err, reached) {
		return nil
	}
	return err
}

// Follow hands apply every record from the given offsets on, until ctx ends or something fails.
func Follow(ctx context.Context, l Log, topic Topic, from map[int32]int64, apply func(Record) error) error {
	return FollowBatches(ctx, l, topic, from, func(records []Record) error {
		for _, r := range records {
			if err := apply(r); err != nil {
				return err
			}
		}
		return nil
	})
}

// FollowBatches is Follow with the records that came together.
func FollowBatches(ctx context.Context, l Log, topic Topic, from map[int32]int64, apply func([]Record) error) error {
	reader, err := l.Read(topic, from)
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		records, err := reader.Next(ctx)
		if err != nil {
			return err
		}
		if err := apply(records); err != nil {
			return err
		}
	}
}
