// Package locallog is the log of a standalone server: files in one directory, fsynced in groups.
//
// The data and metadata topics share one sequence of files, and so one fsync. The control topic
// is never trimmed and would hold those files for good, so it has a sequence of its own.
// The caller must see to it that only one process opens a directory.
package locallog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
)

// Options says where a log lives.
type Options struct {
	FS  vfs.FS
	Dir string
	// Partitions is used only when the log is created.
	Partitions int32
	// SegmentBytes is the size at which a new file is begun. Zero means 64 MiB.
	SegmentBytes int64
}

// Log implements log.Log.
type Log struct {
	points, control *lane
	terms           log.Offsets // all 0
}

// Open opens the log, creating it if need be. It drops a torn last write and refuses other damage.
func Open(o Options) (*Log, error) {
	if o.SegmentBytes == 0 {
		o.SegmentBytes = 64 << 20
	}
	if err := makeDir(o.FS, o.Dir); err != nil {
		return nil, err
	}
	points, err := openLane(o, "points", 2*int(o.Partitions))
	if err != nil {
		return nil, err
	}
	control, err := openLane(o, "control", 1)
	if err != nil {
		return nil, errors.Join(err, points.close())
	}
	l := &Log{points: points, control: control}
	l.terms = l.offsets(func(of *lane) []int64 { return make([]int64, len(of.streams)) })
	return l, nil
}

// locate returns the lane of a partition and its stream there.
func (l *Log) locate(topic log.Topic, partition int32) (*lane, int, error) {
	switch {
	case topic > log.Control || partition < 0 || partition >= topic.Partitions(l.Partitions()):
		return nil, 0, fmt.Errorf("the local log has no %s partition %d", topic, partition)
	case topic == log.Control:
		return l.control, 0, nil
	default:
		return l.points, int(topic)*int(l.Partitions()) + int(partition), nil
	}
}

// ID implements log.Log.
func (l *Log) ID() string { return fmt.Sprintf("%x+%[1]x+%x", l.points.id, l.control.id) }

// Partitions implements log.Log.
func (l *Log) Partitions() int32 { return int32(len(l.points.streams) / 2) }

// Append implements log.Log.
func (l *Log) Append(ctx context.Context, records []log.Record) error {
	for len(records) > 0 {
		target, entries, err := l.firstInOneLane(records)
		if err != nil {
			return err
		}
		if err := target.append(ctx, entries); err != nil {
			return fault.Unavailable.Errorf("cannot write the local log: %w", err)
		}
		for i, e := range entries {
			records[i].Offset = e.offset
		}
		records = records[len(entries):]
	}
	return nil
}

// firstInOneLane returns the lane of the first record, and the records up to one that belongs to another.
func (l *Log) firstInOneLane(records []log.Record) (target *lane, entries []entry, err error) {
	for _, r := range records {
		lane, stream, err := l.locate(r.Topic, r.Partition)
		if err != nil {
			return nil, nil, err
		}
		if len(r.Value) > log.MaxRecordBytes {
			return nil, nil, fmt.Errorf("a record of %d bytes is too large for the log", len(r.Value))
		}
		if target != nil && lane != target {
			break
		}
		target = lane
		entries = append(entries, entry{stream: stream, value: r.Value})
	}
	return target, entries, nil
}

// Ends implements log.Log.
func (l *Log) Ends(context.Context) (log.Offsets, error) {
	return l.offsets((*lane).ends), nil
}

// Tips implements log.Log.
func (l *Log) Tips(context.Context) (log.Tips, error) {
	return log.Tips{Ends: l.offsets((*lane).ends), Terms: l.terms}, nil
}

// TermEnd implements log.Log.
func (l *Log) TermEnd(_ context.Context, topic log.Topic, partition int32, _ int64) (int64, error) {
	lane, stream, err := l.locate(topic, partition)
	if err != nil {
		return 0, err
	}
	return lane.ends()[stream], nil
}

// Starts implements log.Log. It gives the first records that are in a file, trimmed or not.
func (l *Log) Starts(context.Context) (log.Offsets, error) { return l.offsets((*lane).starts), nil }

func (l *Log) offsets(of func(*lane) []int64) log.Offsets {
	points := of(l.points)
	return log.Offsets{points[:l.Partitions()], points[l.Partitions():], of(l.control)}
}

// Size returns the bytes of the log's files.
func (l *Log) Size(context.Context) (int64, error) { return l.points.size() + l.control.size(), nil }

// Cut implements log.Log.
func (l *Log) Cut(context.Context) error { return l.points.cut() }

// Drop removes topics from a log that is not open. The data and metadata topics go only together.
func Drop(fs vfs.FS, dir string, topics ...log.Topic) error {
	names, err := fs.List(dir)
	if err != nil {
		return err
	}
	slices.Sort(names) // oldest first, so that what a crash leaves still opens
	for _, name := range names {
		points := strings.HasPrefix(name, "points-") && slices.Contains(topics, log.Data)
		control := strings.HasPrefix(name, "control-") && slices.Contains(topics, log.Control)
		if !points && !control {
			continue
		}
		if err := fs.Remove(fs.PathJoin(dir, name)); err != nil {
			return err
		}
	}
	return syncDir(fs, dir)
}

// Trim implements log.Log. A file goes once all its records are trimmed.
func (l *Log) Trim(_ context.Context, topic log.Topic, partition int32, before int64) error {
	lane, stream, err := l.locate(topic, partition)
	if err != nil {
		return err
	}
	return lane.trim(stream, before)
}

// Join implements log.Log. A group has one member, which owns everything.
func (l *Log) Join(_ string, topic log.Topic, m log.Member) (log.Group, error) {
	return log.JoinAlone(m, topic.Partitions(l.Partitions())), nil
}

// Close implements log.Log.
func (l *Log) Close() error { return errors.Join(l.points.close(), l.control.close()) }
