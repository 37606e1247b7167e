package erasure

import (
	"context"
	"fmt"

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
}

// sweep has the deletes of some erasures applied to the table, and returns end offsets that their partitions have passed.
func (s *settler) sweep(ctx context.Context, erasures []Erasure) (log.Offsets, error) {
	ends, err := s.topic.CatchUp(ctx)
	if err != nil {
		return ends, err
	}
	concerned := make([]bool, s.layout.Partitions)
	for _, e := range erasures {
		for _, target := range e.targets(s.layout) {
			for _, id := range target.IDs {
				concerned[s.layout.Partition(id)] = true
			}
		}
	}
	var work []service.Upkeep
	for partition := range s.layout.Partitions {
		if concerned[partition] {
			work = append(work, service.Upkeep{Partition: partition})
		}
	}
	return ends, s.do(ctx, work)
}

// emptyLog has everything swept, flushed and trimmed, and returns the offsets below which the log holds nothing.
// Until then a replay could write the cells again. It flushes every partition, as standalone's share their files.
func (s *settler) emptyLog(ctx context.Context) (log.Offsets, error) {
	ends, err := s.topic.CatchUp(ctx)
	if err != nil {
		return ends, err
	}
	if err := s.log.Cut(ctx); err != nil {
		return ends, fmt.Errorf("cutting the log: %w", err)
	}
	var work []service.Upkeep
	for partition := range s.layout.Partitions {
		work = append(work, service.Upkeep{Partition: partition, Flush: true})
	}
	if err := s.do(ctx, work); err != nil {
		return ends, err
	}
	return ends, s.checkTrimmed(ctx, ends)
}

// checkTrimmed asks the log itself whether it starts at ends or later, rather than take the word of those who trim it.
func (s *settler) checkTrimmed(ctx context.Context, ends log.Offsets) error {
	starts, err := s.log.Starts(ctx)
	if err != nil {
		return fmt.Errorf("asking where the log starts: %w", err)
	}
	for _, topic := range []log.Topic{log.Data, log.Metadata} {
		for partition, end := range ends[topic] {
			if start := starts[topic][partition]; start < end {
				return fault.Unavailable.Errorf("%s partition %d starts at offset %d, not yet at %d", topic, partition, start, end)
			}
		}
	}
	return nil
}

func (s *settler) do(ctx context.Context, work []service.Upkeep) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelPartitions)
	for _, upkeep := range work {
		group.Go(func() error {
			// The Store first: the metadata topic is trimmed only behind its commit.
			if err := s.store.Upkeep(ctx, upkeep); err != nil {
				return fmt.Errorf("sweeping partition %d: %w", upkeep.Partition, err)
			}
			if err := s.directory.Checkpoint(ctx, upkeep.Partition); err != nil {
				return fmt.Errorf("writing the names of partition %d: %w", upkeep.Partition, err)
			}
			return nil
		})
	}
	return group.Wait()
}
