package directory

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// storeReaches records that the Store needs no metadata below an offset.
func (f fixture) storeReaches(offset int64) {
	require.NoError(f, state.PutCheckpoint(f.Context(), f.Table, f.Layout, 0, state.StoreMetadata, proto.Checkpoint{Offset: offset}))
}

// firstOffset returns the lowest offset from which partition 0 can be read.
func (f fixture) firstOffset() int64 {
	end := f.ends()[0]
	for offset := range end {
		err := log.Replay(f.Context(), f.Log, log.Metadata, 0, offset, offset+1, func(log.Record) error { return nil })
		if !errors.Is(err, log.ErrOutOfRange) {
			require.NoError(f, err)
			return offset
		}
	}
	return end
}

// stalledLog has readers that get nothing until resumed is closed.
type stalledLog struct {
	log.Log
	resumed chan struct{}
}

func (l stalledLog) Read(topic log.Topic, from map[int32]int64) (log.Reader, error) {
	reader, err := l.Log.Read(topic, from)
	return stalledReader{Reader: reader, resumed: l.resumed}, err
}

type stalledReader struct {
	log.Reader
	resumed chan struct{}
}

func (r stalledReader) Next(ctx context.Context) ([]log.Record, error) {
	select {
	case <-r.resumed:
		return r.Reader.Next(ctx)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func everything(ends []int64) *service.Query {
	return &service.Query{App: "app", Selector: gts.Everything(), Active: gts.AllTime(), Count: -1, MetadataEnds: ends}
}

func TestADirectoryThatATrimOvertakesLoadsAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		kept, gone, added := f.series("kept{}"), f.series("gone{}"), f.series("added{}")
		f.publish(f.announce(kept, gone))
		leader, _ := f.start()
		require.NoError(t, leader.Checkpoint(t.Context(), 0))

		stalled := stalledLog{Log: f.Log, resumed: make(chan struct{})}
		parts := f.parts()
		parts.Log = stalled
		parts.Logger = slog.New(slog.DiscardHandler)
		laggard, _ := f.startWith(wholeConfig(), parts)
		require.Equal(t, []string{"gone{.app=app}{}", "kept{.app=app}{}"}, f.find(laggard, "~.*{}"))

		f.publish(f.remove(gone), f.announce(added), f.change(kept, false, "a", "1"))
		f.storeReaches(4)
		require.NoError(t, leader.Checkpoint(t.Context(), 0))
		require.EqualValues(t, 4, f.firstOffset())
		f.publish(f.change(kept, true, "b", "2"))

		_, err := laggard.Count(t.Context(), everything(f.ends()))
		require.ErrorIs(t, err, fault.Unavailable, "it must not answer from what it has")

		// A query that is waiting when the Directory finds out is answered from the new series.
		began := time.Now()
		time.AfterFunc(time.Second, func() { close(stalled.resumed) })
		require.Equal(t, []string{"added{.app=app}{}", "kept{.app=app}{a=1,b=2}"}, f.find(laggard, "~.*{}"))
		require.Less(t, time.Since(began), parts.Deadline)
		require.InDelta(t, 2, testutil.ToFloat64(laggard.follower.loader.metrics.loads), 0)
		require.NoError(t, laggard.Ready())
	})
}

func TestAStoppedDirectoryRefusesWhatItCannotCatchUpWith(t *testing.T) {
	f := newFixture(t)
	d, stop := f.start()
	stop()
	f.publish(f.announce(f.series("late{}")))
	_, err := d.Count(t.Context(), everything(f.ends()))
	require.ErrorIs(t, err, fault.Unavailable)
	require.ErrorContains(t, d.Ready(), "stopped")
}

// failingTable lets some calls of Put through, and fails the rest. Of the first that fails it writes half.
type failingTable struct {
	table.Table
	mu   sync.Mutex
	puts int
}

func (f *failingTable) Put(ctx context.Context, family table.Family, cells []table.Cell) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.puts--
	if f.puts >= 0 {
		return f.Table.Put(ctx, family, cells)
	}
	if f.puts == -1 && len(cells) > 1 {
		if err := f.Table.Put(ctx, family, cells[:len(cells)/2]); err != nil {
			return err
		}
	}
	return fault.Unavailable.Errorf("the writer has crashed")
}

func TestCrashesWhileWritingLoseNothing(t *testing.T) {
	f := newFixture(t)
	r := gtstest.Rand(2)
	model := map[string]*record.Series{}
	for round := range 60 {
		for range 1 + r.IntN(12) {
			name := fmt.Sprintf("c%d{}", r.IntN(5))
			s := model[name]
			key, value := gtstest.Pick(r, "a", "b", "c"), fmt.Sprint(r.IntN(100))
			switch action := r.IntN(4); {
			case s == nil:
				model[name] = f.series(name)
				f.publish(f.announce(model[name]))
			case action == 0:
				delete(model, name)
				f.publish(f.remove(s))
			case action == 1:
				s.Attributes = gts.Labels{{Key: key, Value: value}}
				f.publish(f.change(s, false, key, value))
			default:
				s.Attributes = s.Attributes.With(gts.Label{Key: key, Value: value})
				f.publish(f.change(s, true, key, value))
			}
		}
		var want []string
		for _, s := range model {
			want = append(want, string(s.AppendText(nil, true)))
		}
		slices.Sort(want)

		// The Puts are of own cells, rows, postings and the checkpoint, as far as there are any.
		puts := r.IntN(5)
		parts := f.parts()
		parts.Table = &failingTable{Table: f.Table, puts: puts}
		parts.Logger = slog.New(slog.DiscardHandler)
		d, stop := f.startWith(wholeConfig(), parts)
		require.Equal(t, want, f.find(d, "~.*{}"), "round %d", round)
		require.EqualValues(t, len(want), d.Status()[0].Series)

		f.storeReaches(f.ends()[0])
		first := f.firstOffset()
		if err := d.Checkpoint(t.Context(), 0); err != nil {
			require.Less(t, puts, 4)
			require.Equal(t, first, f.firstOffset(), "nothing is trimmed without a checkpoint")
		}
		stop()
	}
}

func TestAReplayLeavesAloneTheSeriesWhoseCellsAreNewer(t *testing.T) {
	f := newFixture(t)
	kept, gone := f.series("kept{}"), f.series("gone{}")
	f.publish(f.announce(kept, gone), f.change(kept, false, "a", "old"), f.change(kept, false, "a", "new"),
		f.change(gone, false, "a", "old"), f.remove(gone))
	parts := f.parts()
	parts.Table = &failingTable{Table: f.Table, puts: 3}
	parts.Logger = slog.New(slog.DiscardHandler)
	crashing, _ := f.startWith(wholeConfig(), parts)
	require.ErrorContains(t, crashing.Checkpoint(t.Context(), 0), "writing the checkpoint of partition 0")

	r, err := crashing.follower.loader.load(t.Context())
	require.NoError(t, err)
	require.Equal(t, []int64{0}, r.offsets())
	require.NoError(t, log.Replay(t.Context(), f.Log, log.Metadata, 0, 0, 5, func(next log.Record) error {
		require.NoError(t, r.apply(t.Context(), next))
		listed := described(r, kept.ID, gone.ID)
		require.Len(t, listed, 1, "at offset %d", next.Offset)
		require.Equal(t, "kept{.app=app}{a=new}", string(listed[0].AppendText(nil, true)), "at offset %d", next.Offset)
		return nil
	}))
}

// described returns those of some series that a replica has in memory.
func described(r *replica, ids ...keys.ID) []*record.Series {
	var matches []index.Match
	for _, id := range ids {
		if ref := r.index.Get(id); ref != index.None {
			matches = append(matches, index.Match{ID: id, Ref: ref})
		}
	}
	return r.describe(matches, new(pageRoom))
}

func TestADirectoryThatOutlastsTheEmptyCellsBringsNoNameBack(t *testing.T) {
	f := newFixture(t)
	gone := f.series("gone{}")
	f.publish(f.announce(gone), f.change(gone, false, "a", "1"))
	d, _ := f.start()
	replay := func(r *replica, end int64) {
		apply := func(next log.Record) error { return r.apply(t.Context(), next) }
		require.NoError(t, log.Replay(t.Context(), f.Log, log.Metadata, 0, r.offsets()[0], end, apply))
	}
	// One freezes when it is about to write, and one when it has read the checkpoints.
	writing, err := d.follower.loader.load(t.Context())
	require.NoError(t, err)
	replay(writing, 2)
	loading, err := d.follower.loader.newReplica(t.Context())
	require.NoError(t, err)

	f.publish(f.remove(gone))
	require.NoError(t, d.Checkpoint(t.Context(), 0))
	require.NoError(t, state.PutCutoffs(t.Context(), f.Table, f.Layout, 0, &proto.ExpiryRound{MetadataOffset: 3}))
	stored := func() (cells []table.Cell) {
		rows := []table.Range{table.Row(f.Layout.SeriesRow(gone.ID)), table.Row(f.Layout.NamesRow(gone.ID.Labels))}
		require.NoError(t, table.Each(t.Context(), f.Table, table.Scan{Family: table.Meta, Ranges: rows}, func(c table.Cell) error {
			cells = append(cells, c)
			return nil
		}))
		return cells
	}
	require.NoError(t, f.Table.Delete(t.Context(), table.Meta, stored()))

	require.ErrorIs(t, d.checkpointer.writer.write(t.Context(), writing, 0, allActivity), state.ErrStale)
	require.NoError(t, d.follower.loader.fill(t.Context(), loading))
	replay(loading, 3)
	require.Empty(t, described(loading, gone.ID))
	require.NoError(t, d.checkpointer.writer.writeRest(t.Context(), loading, 0, allActivity))
	require.Empty(t, stored())

	f.publish(f.announce(gone))
	require.NoError(t, d.Checkpoint(t.Context(), 0))
	require.Len(t, stored(), 1, "the writer that is up to date goes on")
}

func TestTrimsWaitForTheDelay(t *testing.T) {
	f := newFixture(t)
	now := time.Unix(1e9, 0)
	parts := f.parts()
	parts.Now = func() time.Time { return now }
	config := wholeConfig()
	config.TrimDelay = 15 * time.Minute
	d, _ := f.startWith(config, parts)

	publish := func(name string) {
		f.publish(f.announce(f.series(name)))
		f.storeReaches(f.ends()[0])
		require.Len(t, f.find(d, name), 1)
	}
	firstOffsetAfter := func(passed time.Duration) int64 {
		now = now.Add(passed)
		require.NoError(t, d.checkpointer.checkpointAll(t.Context()))
		return f.firstOffset()
	}

	publish("a{}")
	require.EqualValues(t, 0, firstOffsetAfter(time.Hour), "the delay counts from the checkpoint")
	publish("b{}")
	require.EqualValues(t, 0, firstOffsetAfter(config.TrimDelay-1))
	require.EqualValues(t, 1, firstOffsetAfter(1), "only what was written a delay ago goes")
	require.EqualValues(t, 1, firstOffsetAfter(0))
	require.EqualValues(t, 1, firstOffsetAfter(config.TrimDelay-1))
	require.EqualValues(t, 2, firstOffsetAfter(1))

	publish("c{}")
	require.EqualValues(t, 2, firstOffsetAfter(0))
	require.NoError(t, d.Checkpoint(t.Context(), 0))
	require.EqualValues(t, 3, f.firstOffset(), "an erasure does not wait")
}

func TestEachShardHoldsAndWritesItsOwnPartitions(t *testing.T) {
	f := newFixtureOf(t, 3) // which share their salts
	var want [2][]string
	for i := range 100 {
		s := f.series(fmt.Sprintf("c{i=%d}", i))
		f.publish(f.announce(s))
		shard := f.Layout.Partition(s.ID) % 2
		want[shard] = append(want[shard], string(s.AppendText(nil, true)))
	}
	for range 2 { // from the log, and then from the table
		for shard, partitions := range [][]int32{{0, 2}, {1}} {
			config := wholeConfig()
			config.Shard = service.Shard{Index: int32(shard), Of: 2}
			d, stop := f.startWith(config, f.parts())
			require.ElementsMatch(t, want[shard], f.find(d, "c{}"))
			require.InDelta(t, len(want[shard]), d.countSeries(), 0)
			owned, _ := d.Partitions()
			require.Equal(t, partitions, owned)
			require.Len(t, d.Status(), len(partitions))
			require.ErrorContains(t, d.Checkpoint(t.Context(), int32(1-shard)), "does not own")
			stop()
		}
		checkpoints, err := state.LoadCheckpoints(t.Context(), f.Table, f.Layout)
		require.NoError(t, err)
		for partition, end := range f.ends() {
			require.Equal(t, end, checkpoints[partition][state.Directory].Offset)
		}
	}

	config := wholeConfig()
	config.Shard.Of = 4
	require.ErrorIs(t, New(config, f.parts()).Run(t.Context()), fault.Mismatch)
	require.Equal(t, "directory-2-of-3", groupOf(service.Shard{Index: 1, Of: 3}))
	require.Equal(t, "directory", groupOf(service.Shard{Of: 1}))
}

func TestDrainPutsWhatFollowsAForkInTheNextEpoch(t *testing.T) {
	f := newFixture(t)
	before, after := f.series("before{a=1}"), f.series("after{a=2}")
	f.publish(f.announce(before), f.announce(after))
	drain := func(start, fork, end int64) bool {
		var remains deploy.Remains
		remains.Starts[log.Metadata] = []int64{start}
		remains.Forks[log.Metadata] = []int64{fork}
		remains.Ends[log.Metadata] = []int64{end}
		lossy, err := Drain(t.Context(), DrainParts{Log: f.Log, Table: f.Table, Ring: f.Ring, Layout: f.Layout, Logger: f.Logger}, &remains)
		require.NoError(t, err)
		return lossy
	}
	require.True(t, drain(1, 1, 1), "the log starts after the checkpoint")
	require.False(t, drain(0, 1, 2))

	nextEpoch := f.Layout
	nextEpoch.Epoch++
	versions := map[string]keys.Version{}
	for _, s := range []*record.Series{before, after} {
		scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Row(f.Layout.NamesRow(s.ID.Labels))}}
		require.NoError(t, table.Each(t.Context(), f.Table, scan, func(c table.Cell) error {
			versions[s.Class] = c.Version
			return nil
		}))
	}
	require.Equal(t, map[string]keys.Version{"before": f.Layout.Delta(0), "after": nextEpoch.Delta(1)}, versions)
}
