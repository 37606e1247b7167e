// Package rolling keeps Kafka from holding trimmed records for good. Kafka unlinks only whole segments, never the last one, and
// begins a new one only at a write. So a partition that gets no more writes would keep its erased records on the brokers' disks.
package rolling

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// Roller appends an empty record to each partition of the data and metadata topics that has been quiet for an interval.
// The first of those that comes after segment.ms begins a new segment. A deployment should run one.
type Roller struct {
	Log      log.Log
	Ring     *keys.Ring
	Logger   *slog.Logger
	Interval time.Duration
	Deadline time.Duration
}

// Run works until ctx ends.
func (r *Roller) Run(ctx context.Context) {
	var ends log.Offsets
	for wait.Sleep(ctx, r.Interval) {
		var err error
		ends, err = r.writeToQuiet(ctx, ends)
		if err != nil && ctx.Err() == nil {
			r.Logger.Warn("quiet partitions may keep their trimmed records for longer", "error", err)
		}
	}
}

// writeToQuiet appends to the partitions that still end where they did, and returns where all end afterwards.
func (r *Roller) writeToQuiet(ctx context.Context, before log.Offsets) (log.Offsets, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Deadline)
	defer cancel()
	tips, err := r.Log.Tips(ctx)
	if err != nil {
		return before, err
	}
	var after log.Offsets
	var records []log.Record
	for _, topic := range []log.Topic{log.Data, log.Metadata} {
		after[topic] = slices.Clone(tips.Ends[topic])
		for partition, end := range before[topic] {
			metadataEnd := tips.Ends[log.Metadata][partition]
			if end > 0 && end == after[topic][partition] && metadataEnd != log.Unknown {
				records = append(records, r.emptyRecord(topic, int32(partition), metadataEnd))
				after[topic][partition]++
			}
		}
	}
	if len(records) == 0 {
		return after, nil
	}
	return after, r.Log.Append(ctx, records)
}

// emptyRecord returns one that lists no series, or has no point.
func (r *Roller) emptyRecord(topic log.Topic, partition int32, metadataEnd int64) log.Record {
	if topic == log.Metadata {
		return new(record.Metadata).Seal(r.Ring, partition)
	}
	return record.Stamp(r.Ring, partition, metadataEnd)
}
