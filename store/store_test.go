package store

import (
	"context"
	"log/slog"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// running is a whole Store with one partition, goroutines and timers included.
type running struct {
	t        *testing.T
	parts    Parts
	registry *prometheus.Registry
	spy      *spy
	store    *Store
	stop     func()
}

// withStore runs a test on a fake clock. It fails if the Store leaves a goroutine behind.
func withStore(t *testing.T, test func(t *testing.T, r *running)) {
	withConfig(t, DefaultConfig(), nil, test)
}

func withConfig(t *testing.T, config Config, pool *memory.Pool, test func(t *testing.T, r *running)) {
	synctest.Test(t, func(t *testing.T) {
		r := &running{t: t, parts: partsOf(deploytest.New(t, 1)), registry: prometheus.NewRegistry(), spy: new(spy)}
		r.parts.Table = spiedTable{Table: r.parts.Table, spy: r.spy}
		r.parts.Logger = slog.New(slog.DiscardHandler)
		r.parts.Metrics = r.registry
		r.parts.Memory = pool
		r.store = New(config, r.parts)
		require.ErrorContains(t, r.store.Ready(), "waiting to join")
		r.stop = deploytest.Run(t, r.store.Run)
		synctest.Wait()
		test(t, r)
	})
}

// advance moves the fake clock, and lets the Store do all that is due.
func advance(by time.Duration) {
	time.Sleep(by)
	synctest.Wait()
}

func (r *running) ends() log.Offsets {
	ends, err := r.parts.Log.Ends(r.t.Context())
	require.NoError(r.t, err)
	return ends
}

// append appends records that are written as in the scripts, and lets the Store take them in.
func (r *running) append(lines ...string) {
	for _, line := range lines {
		records := []log.Record{parseRecord(r.t, r.parts.Ring, line, r.ends()[log.Metadata][0])}
		require.NoError(r.t, r.parts.Log.Append(r.t.Context(), records))
	}
	synctest.Wait()
}

// heads asks for the head of series a, as of the end of the log.
func (r *running) heads() ([]service.Head, error) { return r.headsOf("a") }

func (r *running) headsOf(name string) ([]service.Head, error) {
	ends := r.ends()
	read := service.PartitionRead{DataEnd: ends[log.Data][0], MetadataEnd: ends[log.Metadata][0], IDs: []keys.ID{idOf(name)}}
	return r.store.Heads(r.t.Context(), []service.PartitionRead{read})
}

// read returns the points of a series as an Egress finds them, or why it cannot.
func (r *running) read(name string) string {
	heads, err := r.headsOf(name)
	if err != nil {
		return err.Error()
	}
	target := cells.Target{ID: idOf(name), Span: gts.AllTime()}
	for _, h := range heads {
		target.Head = h.Run
		target.HeadVersion = h.Version
	}
	return name + ":" + readTarget(r.t.Context(), r.t, r.parts, target)
}

// stored returns the points of a series in the table, without its head.
func (r *running) stored(name string) string {
	return name + ":" + readTarget(r.t.Context(), r.t, r.parts, cells.Target{ID: idOf(name), Span: gts.AllTime()})
}

// cells returns the kind of each cell of family v.
func (r *running) cells() []string {
	var kinds []string
	scan := table.Scan{Family: table.Values, Ranges: []table.Range{table.Prefix([]byte{keys.KindValues})}}
	require.NoError(r.t, table.Each(r.t.Context(), r.parts.Table, scan, func(cell table.Cell) error {
		kinds = append(kinds, kindOfValue(cell))
		return nil
	}))
	return kinds
}

func (r *running) committed() int64 {
	all, err := state.LoadCheckpoints(r.t.Context(), r.parts.Table, r.parts.Layout)
	require.NoError(r.t, err)
	return all[0][state.StoreData].Offset
}

func (r *running) metric(name string) int { return int(metric(r.t, r.registry, name)) }

func TestAStoreFlushesCommitsAndPacksByItself(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		require.NoError(t, r.store.Ready())
		partitions, _ := r.store.Partitions()
		require.Equal(t, []int32{0}, partitions)
		require.Equal(t, 1, r.metric("partitions"))

		r.append("points a@1=10")
		heads, err := r.heads()
		require.NoError(t, err)
		require.Len(t, heads, 1)
		require.Equal(t, r.parts.Layout.Delta(0), heads[0].Version)
		require.Equal(t, []*proto.PartitionStatus{{Applied: 1, Series: 1, Bytes: headOverhead}}, r.store.Status())
		require.Equal(t, 1, r.metric("head_series"))
		require.Equal(t, 1, r.metric("uncommitted_records"))

		advance(11 * time.Minute)
		require.Equal(t, "a: 1=10", r.stored("a"))
		require.EqualValues(t, 1, r.committed())
		require.Zero(t, r.metric("head_bytes"))

		r.append("points a@2=20")
		advance(11 * time.Minute)
		require.Equal(t, []string{"delta", "delta"}, r.cells())
		advance(time.Hour)
		require.Equal(t, []string{"packed"}, r.cells())
	})
}

func TestAStoreStampsAndSweepsADeleteByItself(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		r.append("points a@1=10")
		require.NoError(t, r.store.Upkeep(t.Context(), service.Upkeep{Flush: true}))
		r.append("delete a")
		heads, err := r.heads()
		require.NoError(t, err)
		require.Equal(t, []service.Head{{ID: idOf("a"), Deleted: true}}, heads)
		require.Equal(t, []string{"delta"}, r.cells())

		advance(2 * time.Second)
		heads, err = r.heads()
		require.NoError(t, err)
		require.Empty(t, heads)
		require.Equal(t, []string{"marker"}, r.cells())
	})
}

func TestARecordWaitsForTheDeletesThatItHasSeen(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		r.append("points a@1=10", "points stamp=1 a@2=20")
		require.EqualValues(t, 1, r.store.Status()[0].Applied)
		_, err := r.heads()
		require.ErrorIs(t, err, fault.Unavailable)
		require.ErrorContains(t, err, "the Store lags: it is at offset 1 of 2 in data partition 0")

		r.append("delete a")
		r.stop()
		require.Equal(t, "a: 2=20", r.stored("a"))
	})
}

func TestAStoreHandsOverWithNothingToReplay(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		r.append("points a@1=10", "points b@1=11")
		r.stop()
		require.Equal(t, "a: 1=10", r.stored("a"))
		require.Equal(t, "b: 1=11", r.stored("b"))
		require.EqualValues(t, 2, r.committed())

		_, err := r.heads()
		require.ErrorContains(t, err, "does not own partition 0")
		require.ErrorContains(t, r.store.Upkeep(t.Context(), service.Upkeep{}), "does not own partition 0")
		require.NoError(t, r.store.KeepsUp(t.Context(), []int64{math.MaxInt32}))
	})
}

func TestAHandOverThatCannotFlushCommitsNothing(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		r.append("points a@1=10")
		r.spy.keepFailing("put delta")
		r.stop()
		require.Zero(t, r.committed())
	})
}

func TestAStoreRewindsAfterAFailureThatMayNotPass(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		r.spy.keepFailingFatally("put marker")
		r.append("points a@1=10 a@2=20", "delete-range 1..1 a")
		advance(10 * time.Second)
		require.ErrorContains(t, r.store.Ready(), "put marker failed")
		require.Equal(t, 1, r.metric("stopped_partitions"))
		require.Greater(t, r.metric("rewinds_total"), 3)
		require.NoError(t, r.store.KeepsUp(t.Context(), []int64{math.MaxInt32}), "a stopped partition holds no writes back")

		r.spy.keepFailing("")
		_, err := r.heads()
		require.NoError(t, err, "a read waits through the rewind")
		require.Equal(t, "a: 2=20", r.stored("a"))
		require.ErrorContains(t, r.store.Ready(), "has just rewound")
		advance(probation)
		require.NoError(t, r.store.Ready())
	})
}

func TestAStoreSkipsNothing(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		foreign := []log.Record{record.Stamp(keys.NewRing(), 0, 0)}
		require.NoError(t, r.parts.Log.Append(t.Context(), foreign))
		r.append("points a@1=10")
		require.ErrorContains(t, r.store.Ready(), "nothing is skipped")

		require.NoError(t, r.parts.Log.Trim(t.Context(), log.Data, 0, 1))
		advance(10 * time.Second)
		require.ErrorContains(t, r.store.Ready(), `see "A partition is stopped"`)
		require.Empty(t, r.store.Status())
		_, err := r.heads()
		require.ErrorIs(t, err, fault.Unavailable)
	})
}

func TestUpkeepCoversAllThatWasAcknowledged(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		r.append("points a@1=10 b@1=11")
		require.NoError(t, r.store.Upkeep(t.Context(), service.Upkeep{Flush: true}))
		require.EqualValues(t, 2, r.committed(), "the points, and the stamp that Upkeep sent")

		r.append("points a@2=20", "delete b")
		require.NoError(t, r.store.Upkeep(t.Context(), service.Upkeep{Pack: true}))
		require.Equal(t, []string{"packed", "marker"}, r.cells())
		require.Equal(t, "a: 1=10 2=20", r.stored("a"))
		require.Zero(t, r.metric("pending_sweeps"))
	})
}

func TestUpkeepFailsWithItsConsumerButNotTheOtherWayRound(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		r.append("points a@1=10")
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		require.Error(t, r.store.Upkeep(cancelled, service.Upkeep{Flush: true}))
		synctest.Wait()
		require.NoError(t, r.store.Ready())

		r.spy.keepFailingFatally("put delta")
		err := r.store.Upkeep(t.Context(), service.Upkeep{Flush: true})
		require.ErrorIs(t, err, errConsumerEnded)
		require.ErrorContains(t, err, "put delta failed")
	})
}

func TestAFailedSweepIsTriedAgainWithoutARewind(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		r.spy.keepFailing("remove delta")
		r.append("points a@1=10", "delete-range 0..5 a")
		require.Equal(t, 1, r.metric("upkeep_failures_total"))
		require.Equal(t, 1, r.metric("pending_sweeps"))

		r.spy.keepFailing("")
		advance(time.Minute)
		require.Equal(t, []string{"marker"}, r.cells())
		require.Zero(t, r.metric("rewinds_total"))
	})
}

func TestKeepsUpRefusesOnlyWhenFarBehind(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		require.NoError(t, r.store.KeepsUp(t.Context(), []int64{maxLagRecords}))
		err := r.store.KeepsUp(t.Context(), []int64{maxLagRecords + 1})
		require.ErrorIs(t, err, fault.Unavailable)
		require.ErrorContains(t, err, "points come faster than they can be stored")
	})
}

func TestARowThatIsFlushedWhileItIsPackedStaysDirty(t *testing.T) {
	layout := keys.Layout{Partitions: 1, Salts: 1, RowSpan: 100}
	dirty := newDirtyRows(layout, proto.Checkpoint{}, func() int { return 1 })
	dirty.note([]cells.Header{{Version: layout.Delta(3)}, {Version: layout.Delta(7)}}, 0)
	rows := dirty.all()

	dirty.notePacked(rows, layout.Packed(5))
	require.Equal(t, layout.Packed(5), dirty.lowestVersion())
	dirty.notePacked(rows, layout.Packed(7))
	require.Empty(t, dirty.all())
}

func TestValidate(t *testing.T) {
	defaults := DefaultConfig()
	require.NoError(t, defaults.Validate())
	for named, spoil := range map[string]func(*Config){
		"--flush-age":      func(c *Config) { c.FlushAge = 0 },
		"--flush-size":     func(c *Config) { c.FlushSize = 2 << 20 },
		"--pack-deltas":    func(c *Config) { c.PackDeltas = 1 },
		"--sweep-share":    func(c *Config) { c.SweepShare = math.NaN() },
		"RememberedSeries": func(c *Config) { c.RememberedSeries = 0 },
		"StampAfter":       func(c *Config) { c.StampAfter = 0 },
	} {
		config := DefaultConfig()
		spoil(&config)
		require.ErrorContains(t, config.Validate(), named)
	}
}

func FuzzParseTodo(f *testing.F) {
	d := record.Delete{IDs: []keys.ID{idOf("a"), idOf("b")}, Span: gts.Span{First: -5, Last: 7}}
	seed := todoCell(3, sweepKey{version: 9, fence: 2}, d)
	f.Add(seed.Row, seed.Value)
	f.Add(seed.Row[1:], seed.Value)
	f.Add(seed.Row, seed.Value[1:])
	f.Fuzz(func(t *testing.T, row, value []byte) {
		parsed, err := parseTodo(table.Cell{Row: row, Version: 9, Value: value})
		if err != nil {
			require.ErrorIs(t, err, fault.Corrupt)
			return
		}
		again, err := parseTodo(todoCell(0, parsed.key, parsed.deleted))
		require.NoError(t, err)
		require.Equal(t, parsed.key, again.key)
		require.Equal(t, parsed.deleted, again.deleted)
	})
}
