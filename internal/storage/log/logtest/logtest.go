// Package logtest holds a log to the contract of package log.
package logtest

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/log"
)

// Partitions is how many a log under test must have.
const Partitions = 3

// Run runs the suite. create makes a new log, and returns a function that opens it. Only one opening is in use at a time.
func Run(t *testing.T, create func(t *testing.T) (open func() log.Log)) {
	for name, test := range map[string]func(*testing.T, *opened){
		"offsets and order": offsetsAndOrder, "concurrent appends": concurrentAppends, "waiting": waiting,
		"trimming": trimming, "largest record": largestRecord, "a sole member": soleMember,
	} {
		t.Run(name, func(t *testing.T) {
			l := &opened{t: t, open: create(t)}
			l.Log = l.open()
			test(t, l)
			require.NoError(t, l.Close())
		})
	}
}

type opened struct {
	log.Log
	t    *testing.T
	open func() log.Log
}

func (l *opened) reopen() {
	id := l.ID()
	require.NoError(l.t, l.Close())
	l.Log = l.open()
	require.Equal(l.t, id, l.ID())
}

func (l *opened) append(records ...log.Record) []log.Record {
	require.NoError(l.t, l.Append(l.t.Context(), records))
	return records
}

func (l *opened) ends() log.Offsets {
	ends, err := l.Ends(l.t.Context())
	require.NoError(l.t, err)
	return ends
}

// Read returns the n records of a partition from an offset on.
func Read(ctx context.Context, l log.Log, topic log.Topic, partition int32, from int64, n int) (all []log.Record, err error) {
	reader, err := l.Read(topic, map[int32]int64{partition: from})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for len(all) < n && err == nil {
		var some []log.Record
		some, err = reader.Next(ctx)
		all = append(all, some...)
	}
	return all, err
}

func (l *opened) holds(want ...log.Record) {
	got, err := Read(l.t.Context(), l, want[0].Topic, want[0].Partition, want[0].Offset, len(want))
	require.NoError(l.t, err)
	require.Equal(l.t, want, got)
}

func rec(topic log.Topic, partition int32, value string) log.Record {
	return log.Record{Topic: topic, Partition: partition, Value: []byte(value)}
}

func offsetsAndOrder(t *testing.T, l *opened) {
	require.EqualValues(t, Partitions, l.Partitions())
	require.Equal(t, log.Offsets{{0, 0, 0}, {0, 0, 0}, {0}}, l.ends())
	r := l.append(rec(log.Data, 1, "a"), rec(log.Control, 0, "b"), rec(log.Data, 1, "c"), rec(log.Metadata, 2, "d"), rec(log.Data, 0, "e"))
	l.append()
	for i, want := range []int64{0, 0, 1, 0, 0} {
		require.Equal(t, want, r[i].Offset)
	}
	for range 2 {
		require.Equal(t, log.Offsets{{1, 2, 0}, {0, 0, 1}, {1}}, l.ends())
		l.holds(r[0], r[2])
		tips, err := l.Tips(t.Context())
		require.NoError(t, err)
		require.Equal(t, l.ends(), tips.Ends)
		termEnd, err := l.TermEnd(t.Context(), log.Data, 1, tips.Terms[log.Data][1])
		require.NoError(t, err)
		require.EqualValues(t, 2, termEnd)
		for _, last := range r[1:] {
			l.holds(last)
		}
		l.reopen()
	}
}

func concurrentAppends(t *testing.T, l *opened) {
	const writers, each = 8, 25
	byOffset := make([]log.Record, writers*each)
	var running sync.WaitGroup
	for w := range writers {
		running.Go(func() {
			for i, last := 0, int64(-1); i < each; i++ {
				r := []log.Record{rec(log.Data, 2, fmt.Sprint(w, "/", i))}
				assert.NoError(t, l.Append(t.Context(), r))
				ends, err := l.Ends(t.Context())
				if assert.NoError(t, err) && assert.Greater(t, r[0].Offset, last) && assert.Less(t, r[0].Offset, ends[log.Data][2]) {
					last, byOffset[r[0].Offset] = r[0].Offset, r[0]
				}
			}
		})
	}
	running.Wait()
	l.holds(byOffset...)
}

func waiting(t *testing.T, l *opened) {
	reader, err := l.Read(log.Data, map[int32]int64{0: 0, 1: 0})
	require.NoError(t, err)
	defer reader.Close()
	l.append(rec(log.Data, 2, "not asked for"), rec(log.Metadata, 0, "nor this"))
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = reader.Next(brief)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() { assert.NoError(t, l.Append(t.Context(), []log.Record{rec(log.Data, 1, "late")})) })
	got, err := reader.Next(t.Context())
	require.NoError(t, err)
	require.Equal(t, []log.Record{rec(log.Data, 1, "late")}, got)
}

func trimming(t *testing.T, l *opened) {
	r := l.append(rec(log.Data, 0, "a"), rec(log.Data, 0, "b"), rec(log.Data, 0, "c"), rec(log.Metadata, 0, "d"))
	require.NoError(t, l.Trim(t.Context(), log.Data, 0, 2))
	require.NoError(t, l.Trim(t.Context(), log.Data, 0, 1))
	l.holds(r[2])
	l.holds(r[3])
	for _, offset := range []int64{1, 4} {
		_, err := Read(t.Context(), l, log.Data, 0, offset, 1)
		require.ErrorIs(t, err, log.ErrOutOfRange, "offset %d", offset)
	}

	require.NoError(t, l.Cut(t.Context()))
	l.append(rec(log.Data, 1, "after the cut, and never trimmed"))
	require.NoError(t, l.Trim(t.Context(), log.Data, 0, 3))
	require.NoError(t, l.Trim(t.Context(), log.Metadata, 0, 1))
	starts, err := l.Starts(t.Context())
	require.NoError(t, err)
	require.Contains(t, []log.Offsets{{{3, 0, 0}, {1, 0, 0}, {0}}, {{2, 0, 0}, {0, 0, 0}, {0}}}, starts, "the last records may stay")
	l.reopen()
	require.Equal(t, log.Offsets{{3, 1, 0}, {1, 0, 0}, {0}}, l.ends())
	next := l.append(rec(log.Data, 0, "e"))[0]
	require.EqualValues(t, 3, next.Offset)
	require.NoError(t, l.Trim(t.Context(), log.Data, 0, 3))
	l.holds(next)
	_, err = Read(t.Context(), l, log.Data, 0, 2, 1)
	require.ErrorIs(t, err, log.ErrOutOfRange)
}

func largestRecord(_ *testing.T, l *opened) {
	value := string(gtstest.Bytes(gtstest.Rand(1), log.MaxRecordBytes))
	l.holds(l.append(rec(log.Data, 0, value), rec(log.Data, 0, "after"))...)
}

// Member records what it owns.
type Member struct {
	mu       sync.Mutex
	owned    map[int32]bool
	handOver bool
}

// Assigned implements log.Member.
func (m *Member) Assigned(partitions []int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.owned == nil {
		m.owned = map[int32]bool{}
	}
	for _, p := range partitions {
		m.owned[p] = true
	}
}

// Revoked implements log.Member.
func (m *Member) Revoked(partitions []int32, handOver bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range partitions {
		delete(m.owned, p)
		m.handOver = handOver
	}
}

// Owns returns how many partitions it has.
func (m *Member) Owns() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.owned)
}

func soleMember(t *testing.T, l *opened) {
	var m Member
	group, err := l.Join("test", log.Data, &m)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return m.Owns() == Partitions }, time.Minute, 10*time.Millisecond)
	l.append(rec(log.Data, 0, "a"))
	require.NoError(t, group.Commit(t.Context(), 0, 1))
	group.Leave()
	require.Zero(t, m.Owns())
	require.True(t, m.handOver)
}
