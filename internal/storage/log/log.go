// Package log is the seam between Weft and its write-ahead log: Kafka in a cluster (kafkalog),
// local files in standalone (locallog). The suite in logtest holds both to this contract.
//
// A topic is cut into partitions. In each, records have offsets that count up from 0, also after
// a trim. An offset is used twice only if the log loses its tail: Kafka acknowledges before it syncs,
// and a local log can be replaced by an older copy. TermEnd shows whether that has happened.
package log

import (
	"context"
	"errors"
)

// Topic names a stream of records. The numbers are part of the stored formats.
type Topic uint8

// The topics. Data and Metadata are partitioned alike; the others have one partition.
// Only a cluster has Presence.
const (
	Data Topic = iota
	Metadata
	Control
	Presence
)

func (t Topic) String() string { return [...]string{"data", "metadata", "control", "presence"}[t] }

// Partitions returns how many partitions t has in a log whose data topic has n.
func (t Topic) Partitions(n int32) int32 {
	if t >= Control {
		return 1
	}
	return n
}

// MaxRecordBytes is the size of the largest record.
const MaxRecordBytes = 7 << 20

// End stands for the end of the partition, as an offset to read from.
const End = -1

// Oldest stands for the oldest record that the presence topic still holds, as an offset to read from.
const Oldest = -2

// ErrOutOfRange means that an offset to read from was trimmed or does not exist yet.
var ErrOutOfRange = errors.New("offset out of range")

// Record is one entry of a partition.
type Record struct {
	Topic     Topic
	Partition int32
	Offset    int64
	// Term is that of the leader which took the record. Only a Reader sets it.
	Term  int64
	Value []byte
}

// Offsets holds an offset for each partition of Data, Metadata and Control.
type Offsets [Presence][]int64

// Tips is where each partition ends, and the term of the leader that says so. A term is Kafka's
// leader epoch: it goes up whenever a broker takes a partition over or starts again. A local log has one term, 0.
type Tips struct{ Ends, Terms Offsets }

// Log is safe for concurrent use.
type Log interface {
	// ID is the ids of Data, Metadata and Control, joined by +. Each changes when its topic is made anew.
	ID() string
	// Partitions returns the number of partitions of the data topic.
	Partitions() int32
	// Append returns once the records are durable, and sets their offsets. Those of one partition
	// keep their order. After an error any of them may still appear. Values must not change afterwards.
	Append(ctx context.Context, records []Record) error
	// Ends returns the offsets that come next. Every Append that returned before the call lies below them.
	// It fails if any partition is without a leader; EndsOf asks for less.
	Ends(ctx context.Context) (Offsets, error)
	// Tips is Ends with the terms, but gives Unknown for a partition without a leader.
	Tips(ctx context.Context) (Tips, error)
	// TermEnd returns the offset up to which a partition still holds the records that it held in a term.
	TermEnd(ctx context.Context, topic Topic, partition int32, term int64) (int64, error)
	// Read follows some partitions of a topic, each from its given offset.
	Read(topic Topic, from map[int32]int64) (Reader, error)
	// Trim gives up the records below an offset. It may keep the last of the partition, so append another to be rid of that.
	Trim(ctx context.Context, topic Topic, partition int32, before int64) error
	// Cut lets the records appended so far leave the disk without waiting for later ones to be trimmed.
	Cut(ctx context.Context) error
	// Starts returns offsets below which no record can be had from the log any more, by any means that it offers.
	Starts(ctx context.Context) (Offsets, error)
	// Join makes m one of the members among which the named group shares out a topic's partitions.
	Join(group string, topic Topic, m Member) (Group, error)
	Close() error
}

// Reader is for one goroutine.
type Reader interface {
	// Next waits for durable records and returns some, in order per partition. It never skips one.
	Next(ctx context.Context) ([]Record, error)
	Close()
}

// Member owns partitions. Its methods are called one at a time. A member that is cut off learns
// late that it lost a partition, so two may own it at once.
type Member interface {
	Assigned(partitions []int32)
	// Revoked takes partitions away. If handOver, their next owner waits for it to return.
	Revoked(partitions []int32, handOver bool)
}

// Group is a Member's place in its group.
type Group interface {
	// Commit shows a partition's progress to the log's own monitoring tools.
	Commit(ctx context.Context, partition int32, offset int64) error
	// Leave revokes the member's partitions and gives them to the others.
	Leave()
}
