package locallog

import (
	"context"
	"fmt"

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
	for size := 0; c.next < s.end() && size < readBytes; {
		places := s.index[c.next-s.start:]
		all, n := stretch(places)
		data, err := r.lane.segment(all.segment).read(all)
		if err != nil {
			return records, err
		}
		for _, at := range places[:n] {
			records = append(records, log.Record{Topic: r.topic, Partition: c.partition, Offset: c.next, Value: data[at.position-all.position:][:at.size:at.size]})
			c.next++
		}
		size += len(data)
	}
	return records, nil
}

// stretch returns what to read in one call for the first places, and how many those are.
func stretch(places []location) (all location, n int) {
	for all, n = places[0], 1; n < len(places); n++ {
		next := places[n]
		if next.segment != all.segment || next.position+next.size-all.position > stretchBytes {
			break
		}
		all.size = next.position + next.size - all.position
	}
	return all, n
}

func (*reader) Close() {}
