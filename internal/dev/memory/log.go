// Package memory is a log and a table that have no goroutines, timers or files, for tests that control time and order themselves.
// They are held to the contracts of the two seams.
package memory

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

// Log implements log.Log, with a presence topic.
type Log struct {
	appended wait.Signal
	// mu guards topics, which holds the partitions of each.
	mu     sync.Mutex
	topics [log.Presence + 1][]partition
}

type partition struct {
	// values holds every record, the trimmed ones below start too.
	values [][]byte
	start  int64
}

func (p *partition) end() int64 { return int64(len(p.values)) }

// NewLog returns an empty log whose data topic has that many partitions.
func NewLog(partitions int32) *Log {
	l := new(Log)
	for topic := range log.Presence + 1 {
		l.topics[topic] = make([]partition, topic.Partitions(partitions))
	}
	return l
}

// ID implements log.Log.
func (*Log) ID() string { return "data+metadata+control" }

// Partitions implements log.Log.
func (l *Log) Partitions() int32 { return int32(len(l.topics[log.Data])) }

// Append implements log.Log.
func (l *Log) Append(_ context.Context, records []log.Record) error {
	defer l.appended.Notify()
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, r := range records {
		if len(r.Value) > log.MaxRecordBytes {
			return fmt.Errorf("a record of %d bytes is too large for the log", len(r.Value))
		}
		p := &l.topics[r.Topic][r.Partition]
		records[i].Offset = p.end()
		p.values = append(p.values, r.Value)
	}
	return nil
}

func (l *Log) offsets(of func(*partition) int64) log.Offsets {
	l.mu.Lock()
	defer l.mu.Unlock()
	var offsets log.Offsets
	for topic := range offsets {
		for i := range l.topics[topic] {
			offsets[topic] = append(offsets[topic], of(&l.topics[topic][i]))
		}
	}
	return offsets
}

// Ends implements log.Log.
func (l *Log) Ends(context.Context) (log.Offsets, error) { return l.offsets((*partition).end), nil }

// Starts implements log.Log.
func (l *Log) Starts(context.Context) (log.Offsets, error) {
	return l.offsets(func(p *partition) int64 { return p.start }), nil
}

// Tips implements log.Log. There is one term.
func (l *Log) Tips(context.Context) (log.Tips, error) {
	return log.Tips{Ends: l.offsets((*partition).end), Terms: l.offsets(func(*partition) int64 { return 0 })}, nil
}

// TermEnd implements log.Log.
func (l *Log) TermEnd(_ context.Context, topic log.Topic, partition int32, _ int64) (int64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.topics[topic][partition].end(), nil
}

// Trim implements log.Log.
func (l *Log) Trim(_ context.Context, topic log.Topic, partition int32, before int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := &l.topics[topic][partition]
	p.start = max(p.start, min(before, p.end()))
	return nil
}

// Cut implements log.Log.
func (*Log) Cut(context.Context) error { return nil }

// Close implements log.Log. The log can still be used.
func (*Log) Close() error { return nil }

// Read implements log.Log. The reader gives one record at a time.
func (l *Log) Read(topic log.Topic, from map[int32]int64) (log.Reader, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := &reader{log: l, topic: topic, next: maps.Clone(from)}
	for partition, offset := range from {
		switch offset {
		case log.End:
			r.next[partition] = l.topics[topic][partition].end()
		case log.Oldest:
			r.next[partition] = l.topics[topic][partition].start
		}
	}
	return r, nil
}

type reader struct {
	log   *Log
	topic log.Topic
	next  map[int32]int64
}

func (r *reader) Next(ctx context.Context) ([]log.Record, error) {
	for ctx.Err() == nil {
		appended := r.log.appended.Changed()
		records, err := r.take()
		if err != nil || len(records) > 0 {
			return records, err
		}
		select {
		case <-appended:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// take returns the next record of the first partition that has one, or none.
func (r *reader) take() ([]log.Record, error) {
	r.log.mu.Lock()
	defer r.log.mu.Unlock()
	for _, partition := range slices.Sorted(maps.Keys(r.next)) {
		p := &r.log.topics[r.topic][partition]
		offset := r.next[partition]
		if offset < p.start || offset > p.end() {
			return nil, fmt.Errorf("%s partition %d lacks offset %d: %w", r.topic, partition, offset, log.ErrOutOfRange)
		}
		if offset < p.end() {
			r.next[partition]++
			return []log.Record{{Topic: r.topic, Partition: partition, Offset: offset, Value: p.values[offset]}}, nil
		}
	}
	return nil, nil
}

func (*reader) Close() {}

// Join implements log.Log.
func (l *Log) Join(_ string, topic log.Topic, m log.Member) (log.Group, error) {
	return log.JoinAlone(m, topic.Partitions(l.Partitions())), nil
}
