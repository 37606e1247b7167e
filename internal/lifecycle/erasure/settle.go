package erasure

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
)

// parallelPartitions is how many partitions are asked for upkeep at once.
const parallelPartitions = 4

// settler has the Stores and the Directories bring the table up to the log's end.
type settler struct {
	topic     *control.Topic
	log       log.Log
	layout    keys.Layout
	store     service.Store
	directory service.Directory
	// sharedFiles says that the log's partitions leave the disk only together.
	sharedFiles bool
}

// partitionSet says of each partition whether it is concerned.
type partitionSet []bool

// partitionsOf returns the partitions of the series of some erasures, and of some plain deletes.
func (s *settler) partitionsOf(erasures []Erasure, deleted ...spans) partitionSet {
	concerned := make(partitionSet, s.layout.Partitions)
	for _, e := range erasures {
		for _, target := range e.targets(s.layout) {
			for _, id := range target.IDs {
				concerned[s.layout.Partition(id)] = true
			}
		}
	}
	for _, some := range deleted {
		for id := range some {
			concerned[s.layout.Partition(id)] = true
		}
	}
	return concerned
}

func (s *settler) allPartitions() partitionSet {
	return slices.Repeat(partitionSet{true}, int(s.layout.Partitions))
}

// each calls do for a few of the partitions at a time, until one fails.
func (set partitionSet) each(ctx context.Context, do func(ctx context.Context, partition int32) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelPartitions)
	for partition, concerned := range set {
		if concerned {
			group.Go(func() error { return do(ctx, int32(partition)) })
		}
	}
	return group.Wait()
}

// sweep has the deletes of some erasures applied to the table, and returns end offsets that their partitions have passed.
func (s *settler) sweep(ctx context.Context, erasures []Erasure) (log.Offsets, error) {
	ends, err := s.topic.CatchUp(ctx)
	if err != nil {
		return ends, err
	}
	return ends, s.settle(ctx, s.partitionsOf(erasures), false)
}

// applyDeletes has every Store apply the deletes that are in the log. It flushes no other series' head.
func (s *settler) applyDeletes(ctx context.Context) error {
	return s.allPartitions().each(ctx, func(ctx context.Context, partition int32) error {
		return s.upkeep(ctx, service.Upkeep{Partition: partition})
	})
}

// emptyLog has some partitions swept, flushed and trimmed, and returns the offsets below which they hold nothing.
// Until then a replay could write the cells again. The records of a series are all in its own partition.
func (s *settler) emptyLog(ctx context.Context, concerned partitionSet) (log.Offsets, error) {
	ends, err := s.topic.CatchUp(ctx)
	if err != nil || !slices.Contains(concerned, true) {
		return ends, err
	}
	if s.sharedFiles {
		concerned = s.allPartitions()
	}
	if err := s.log.Cut(ctx); err != nil {
		return ends, fmt.Errorf("cutting the log: %w", err)
	}
	if err := s.settle(ctx, concerned, true); err != nil {
		return ends, err
	}
	return ends, s.checkTrimmed(ctx, concerned, ends)
}

// checkTrimmed asks the log itself whether it starts at ends or later, rather than take the word of those who trim it.
func (s *settler) checkTrimmed(ctx context.Context, concerned partitionSet, ends log.Offsets) error {
	starts, err := s.log.Starts(ctx)
	if err != nil {
		return fmt.Errorf("asking where the log starts: %w", err)
	}
	for _, topic := range []log.Topic{log.Data, log.Metadata} {
		for partition, end := range ends[topic] {
			if start := starts[topic][partition]; concerned[partition] && start < end {
				return fault.Unavailable.Errorf("%s partition %d starts at offset %d, not yet at %d", topic, partition, start, end)
			}
		}
	}
	return nil
}

// settle has some partitions swept and their names written. With flush their heads are written too, and the log is trimmed.
func (s *settler) settle(ctx context.Context, concerned partitionSet, flush bool) error {
	return concerned.each(ctx, func(ctx context.Context, partition int32) error {
		// The Store first: the metadata topic is trimmed only behind its commit.
		if err := s.upkeep(ctx, service.Upkeep{Partition: partition, Flush: flush}); err != nil {
			return err
		}
		if err := s.directory.Checkpoint(ctx, partition); err != nil {
			return fmt.Errorf("writing the names of partition %d: %w", partition, err)
		}
		return nil
	})
}

func (s *settler) upkeep(ctx context.Context, u service.Upkeep) error {
	if err := s.store.Upkeep(ctx, u); err != nil {
		return fmt.Errorf("sweeping partition %d: %w", u.Partition, err)
	}
	return nil
}
