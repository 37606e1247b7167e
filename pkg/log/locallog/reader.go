package locallog

import (
	"context"
	"fmt"

	"github.com/weftdb/weft/pkg/log"
)

// readBytes is about how much one call of Next takes from one partition.
const readBytes = 1 << 20

type reader struct {
	lane    *lane
	topic   log.Topic
	cursors []cursor
}

type cursor struct {
	partition int32
	stream    int
	next      int64
}

// Read implements log.Log.
func (l *Log) Read(topic log.Topic, from map[int32]int64) (log.Reader, error) {
	r := &reader{lane: l.points, topic: topic}
	for partition, offset := range from {
		lane, stream, err := l.locate(topic, partition)
		if err != nil {
			return nil, err
		}
		if offset == log.End {
			offset = lane.ends()[stream]
		}
		r.lane, r.cursors = lane, append(r.cursors, cursor{partition, stream, offset})
	}
	return r, nil
}

func (r *reader) Next(ctx context.Context) ([]log.Record, error) {
	var records []log.Record
	var failure error
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err := r.lane.synced.Until(ctx, func() bool {
		r.lane.mu.RLock()
		defer r.lane.mu.RUnlock()
		for i := 0; i < len(r.cursors) && failure == nil; i++ {
			records, failure = r.take(records, &r.cursors[i])
		}
		return failure != nil || len(records) > 0
	})
	if len(records) > 0 { // a failure comes again at the next call
		return records, nil
	} else if failure != nil {
		return nil, failure
	}
	return nil, err
}

func (r *reader) take(records []log.Record, c *cursor) ([]log.Record, error) {
	s := &r.lane.streams[c.stream]
	if c.next < s.start || c.next > s.end() {
		return records, fmt.Errorf("%s partition %d holds offsets %d to %d, not %d: %w",
			r.topic, c.partition, s.start, s.end(), c.next, log.ErrOutOfRange)
	}
	for size := 0; c.next < s.end() && size < readBytes; c.next++ {
		at := s.index[c.next-s.start]
		value, err := r.lane.segment(at.segment).read(at)
		if err != nil {
			return records, err
		}
		records = append(records, log.Record{Topic: r.topic, Partition: c.partition, Offset: c.next, Value: value})
		size += len(value)
	}
	return records, nil
}

func (*reader) Close() {}
