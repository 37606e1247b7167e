package locallog

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/storage/log"
)

const (
	// readBytes is about how much one call of Next takes from one partition.
	readBytes = 1 << 20
	// Records that lie within stretchBytes are read together, with whatever lies between them.
	stretchBytes = 16 << 10
)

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
		r.lane = lane // that of every partition of the topic
		r.cursors = append(r.cursors, cursor{partition: partition, stream: stream, next: offset})
	}
	return r, nil
}

func (r *reader) Next(ctx context.Context) ([]log.Record, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var records []log.Record
	var failure error
	err := r.lane.synced.Until(ctx, func() bool {
		records, failure = r.takeAll()
		return len(records) > 0 || failure != nil
	})
	switch {
	case len(records) > 0: // a failure comes again at the next call
		return records, nil
	case failure != nil:
		return nil, failure
	default:
		return nil, err
	}
}

// takeAll returns some records of each partition that has any. With an error it returns those that it took before.
func (r *reader) takeAll() (records []log.Record, err error) {
	r.lane.mu.RLock()
	defer r.lane.mu.RUnlock()
	for i := range r.cursors {
		records, err = r.take(records, &r.cursors[i])
		if err != nil {
			break
		}
	}
	return records, err
}

// take appends about readBytes of a partition's records, and moves its cursor past them. The lane's mu must be held.
func (r *reader) take(records []log.Record, c *cursor) ([]log.Record, error) {
	s := &r.lane.streams[c.stream]
	if c.next < s.start || c.next > s.end() {
		return records, fmt.Errorf("%s partition %d holds offsets %d to %d, not %d: %w",
			r.topic, c.partition, s.start, s.end(), c.next, log.ErrOutOfRange)
	}
	size := 0
	for c.next < s.end() && size < readBytes {
		places := s.index[c.next-s.start:]
		all, n := stretch(places)
		data, err := r.lane.segment(all.segment).read(all)
		if err != nil {
			return records, err
		}
		for _, at := range places[:n] {
			value := slices.Clip(data[at.position-all.position:][:at.size])
			records = append(records, log.Record{Topic: r.topic, Partition: c.partition, Offset: c.next, Value: value})
			c.next++
		}
		size += len(data)
	}
	return records, nil
}

// stretch returns what to read in one call for the first places, and how many those are.
func stretch(places []location) (all location, n int) {
	all = places[0]
	for n = 1; n < len(places); n++ {
		next := places[n]
		size := next.position + next.size - all.position
		if next.segment != all.segment || size > stretchBytes {
			break
		}
		all.size = size
	}
	return all, n
}

func (*reader) Close() {}
