package directory

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/labelsets"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

var seeds = flag.Int("seeds", 6, "how many histories TestWhatIsRecalledAgreesWithAModel runs")

// day returns the times of the n-th day after 1970.
func day(n int) gts.Span {
	const length = 24 * 60 * 60 * 1_000_000
	return gts.Span{First: int64(n) * length, Last: int64(n+1)*length - 1}
}

// startForgetful is startWith for a Directory that keeps as few series in memory as it may.
func (f fixture) startForgetful(c Config, p Parts) (*Directory, func()) {
	c.IndexCache = 0
	return f.startWith(c, p)
}

// during returns the series that a search for a span gives, by id.
func (f fixture) during(d *Directory, span *gts.Span) map[keys.ID]*record.Series {
	q := everything(f.ends())
	q.During = span
	return f.answer(d, q)
}

func (f fixture) answer(d *Directory, q *service.Query) map[keys.ID]*record.Series {
	found := map[keys.ID]*record.Series{}
	require.NoError(f, d.Find(f.Context(), q, func(page []*record.Series) error {
		for _, s := range page {
			found[s.ID] = s
		}
		return nil
	}))
	return found
}

// modelled is a listed series, and the days on which it has points.
type modelled struct {
	*record.Series
	days    []int
	undated bool
}

// history makes random changes, and holds a Directory to what they add up to.
type history struct {
	fixture
	r      *rand.Rand
	listed map[keys.ID]*modelled
	all    []*record.Series
	clock  int64
	// stale is the replica of a Directory that has lost its partition, and does not know.
	stale *replica
}

const historyDays = 12

func (h *history) seal(m *record.Metadata) {
	h.clock++
	m.Time = h.clock
	h.publish(m.Seal(h.Ring, 0))
}

func (h *history) changeSomething() {
	s := gtstest.Pick(h.r, h.all...)
	known := h.listed[s.ID]
	switch action := h.r.IntN(10); {
	case action < 5:
		if known == nil {
			known = &modelled{Series: new(*s)}
			h.listed[s.ID] = known
		}
		known.days = append(known.days, h.r.IntN(historyDays))
		m := announcing(day(known.days[len(known.days)-1]), s)
		if action == 0 {
			m.Announced[0].Undated = true
			known.undated = true
		}
		h.seal(m)
		known.LastActivity = h.clock
	case action < 7:
		delete(h.listed, s.ID)
		h.publish(h.remove(s))
	case action < 8:
		change := record.Change{ID: s.ID, Merge: h.r.IntN(2) == 0}
		change.Attributes = gts.FromFlat(gtstest.Pick(h.r, nil, []string{"x", "1"}, []string{"y", "2"}))
		h.seal(&record.Metadata{Changes: []record.Change{change}})
		if known != nil {
			known.Attributes = change.Applied(known.Attributes)
			known.LastActivity = h.clock
		}
	case known != nil && known.undated:
		span := day(slices.Min(known.days)).Join(day(slices.Max(known.days)))
		h.seal(&record.Metadata{Datings: []record.Dating{{ID: s.ID, Span: span}}})
		known.undated = false
	}
}

// check asks one question. Whatever the answer has must be right, and it must have every series that is wanted.
func (h *history) check(d *Directory) {
	q := everything(h.ends())
	wanted := func(*modelled) bool { return true }
	switch kind := h.r.IntN(8); kind {
	case 0:
	case 1, 2:
		q.IDs = []keys.ID{gtstest.Pick(h.r, h.all...).ID}
		wanted = func(s *modelled) bool { return s.ID == q.IDs[0] }
	case 3:
		q.AnyApp, q.Undated = true, true
		wanted = func(s *modelled) bool { return s.undated }
	default:
		n := h.r.IntN(historyDays)
		q.During = new(day(n))
		wanted = func(s *modelled) bool { return slices.Contains(s.days, n) }
	}
	found := h.answer(d, q)
	for id, s := range found {
		known := h.listed[id]
		require.NotNil(h, known, "%s is back", s.AppendText(nil, true))
		require.Equal(h, string(known.AppendText(nil, true)), string(s.AppendText(nil, true)))
		require.Equal(h, known.LastActivity, s.LastActivity, "of %s", s.AppendText(nil, true))
	}
	for id, s := range h.listed {
		require.True(h, found[id] != nil || !wanted(s), "%s is missing from %+v", s.AppendText(nil, true), q)
	}
}

// purge does what an erasure does once the table is written, and checks that no deleted name is left.
func (h *history) purge() {
	emptyAt := periods.Gone{}
	ranges := labelsets.Ranges(h.Layout, h.Layout.SortedSets(keys.LabelsIDs(record.IDs(h.all))))
	require.NoError(h, labelsets.Each(h.Context(), h.Table, h.Ring, ranges, func(row *labelsets.Row) error {
		row.EachSeries(h.Ring, func(id keys.ID, _ *labelsets.Set, _ *labelsets.Class) { require.Contains(h, h.listed, id) })
		if len(row.Sets) == 0 {
			emptyAt[row.LabelsID] = row.Version
		}
		return nil
	}))
	anyUndated := false
	for _, s := range h.all {
		known := h.listed[s.ID]
		anyUndated = anyUndated || (known != nil && known.undated)
		scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Row(h.Layout.SeriesRow(s.ID))}}
		require.NoError(h, table.Each(h.Context(), h.Table, scan, func(c table.Cell) error {
			require.True(h, known != nil || len(c.Value) == 0, "the own cell of %s is left", s.AppendText(nil, true))
			return nil
		}))
	}
	if !anyUndated {
		require.NoError(h, emptyAt.Remove(h.Context(), h.Table, h.Layout))
	}
}

// writeStale has the stale replica apply some records, write, and forget.
func (h *history) writeStale(d *Directory) {
	end := h.ends()[0]
	if h.stale == nil {
		var err error
		l := d.follower.loader
		l.table = h.Table
		h.stale, err = l.load(h.Context())
		require.NoError(h, err)
	} else {
		end = min(end, h.stale.offsets()[0]+h.r.Int64N(8))
	}
	err := log.Replay(h.Context(), h.Log, log.Metadata, 0, h.stale.offsets()[0], end, func(next log.Record) error {
		return h.stale.apply(h.Context(), next)
	})
	if errors.Is(err, log.ErrOutOfRange) {
		h.stale = nil
		return
	}
	require.NoError(h, err)
	w := writer{table: &failingTable{Table: h.Table, puts: h.r.IntN(8)}, ring: h.Ring}
	_ = w.writeRest(h.Context(), h.stale, 0, h.r.Int64N(end+1)) // the table may fail
	require.NoError(h, h.stale.evict(h.Context(), 0, 0))
}

// runDirectory starts a Directory, has it write, fail and forget in turn, and stops it as a crash would.
func (h *history) runDirectory() {
	faulty := &failingTable{Table: h.Table}
	parts := h.parts()
	parts.Table = faulty
	parts.Logger = slog.New(slog.DiscardHandler)
	config := wholeConfig()
	config.CheckpointInterval = math.MaxInt64
	config.ActivityDelay = time.Duration(h.r.IntN(3)) * time.Minute
	d, stop := h.startForgetful(config, parts)
	defer stop()
	defer faulty.allow(0)
	for range h.r.IntN(40) {
		for range h.r.IntN(4) {
			h.changeSomething()
		}
		time.Sleep(20 * time.Second)
		faulty.allow(gtstest.Pick(h.r, math.MaxInt, h.r.IntN(6)))
		switch h.r.IntN(6) {
		case 0, 1:
			h.storeReaches(h.ends()[0])
			_ = d.checkpointer.checkpointAll(h.Context()) // the table may fail
		case 2:
			if d.Checkpoint(h.Context(), 0) == nil {
				h.purge()
			}
		case 3:
			h.check(d)
		case 4:
			h.writeStale(d)
		}
		require.NoError(h, d.checkpointer.evict(h.Context()))
	}
	h.check(d)
}

func TestWhatIsRecalledAgreesWithAModel(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := &history{fixture: newFixture(t), r: gtstest.Rand(seed), listed: map[keys.ID]*modelled{}}
				h.Layout.Salts = 2 // a recall scans each
				for i := range 3 * (1 + seed%4) {
					h.all = append(h.all, h.series(fmt.Sprintf("c%d{host=%d}", i%3, i/3)))
				}
				for range 12 {
					h.runDirectory()
				}
			})
		})
	}
}

func TestOnlyTheSeriesThatAreAskedForAreInMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		for n := range 10 {
			m := announcing(day(10*n), f.series(fmt.Sprintf("a{day=%d}", 10*n)), f.series(fmt.Sprintf("b{day=%d}", 10*n)))
			f.publish(m.Seal(f.Ring, 0))
		}
		now := time.Now().UnixMicro()
		f.publish(announcing(gts.Span{First: now, Last: now + 2*time.Hour.Microseconds()}, f.series("a{day=today}")).Seal(f.Ring, 0))
		_, stop := f.start()
		stop()

		config := wholeConfig()
		config.IndexIdle = time.Minute
		d, _ := f.startForgetful(config, f.parts())
		require.InDelta(t, 1, d.countSeries(), 0, "a start reads only the recent")
		require.Len(t, f.during(d, &gts.Span{First: now - 1, Last: now}), 1)
		require.Len(t, f.during(d, new(day(30))), 2)
		require.Len(t, f.during(d, new(day(30))), 2)
		require.Empty(t, f.during(d, new(day(35))))
		require.InDelta(t, 2, testutil.ToFloat64(d.follower.loader.metrics.recalled), 0)

		require.Len(t, f.during(d, nil), 21)
		require.NoError(t, d.checkpointer.evict(t.Context()))
		require.InDelta(t, 21, d.countSeries(), 0)
		time.Sleep(config.IndexIdle)
		require.NoError(t, d.checkpointer.evict(t.Context()))
		require.InDelta(t, 1, d.countSeries(), 0)
	})
}

func TestAnActiveSeriesIsWrittenOnlyOnceItIsIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		counting := &slowTable{Table: f.Table}
		d, _ := f.startWith(DefaultConfig(), f.parts())
		d.checkpointer.writer.table = namesOnly{Table: f.Table, names: counting}
		started := gts.Span{First: time.Now().UnixMicro(), Last: time.Now().UnixMicro()}
		for range 6 {
			f.publish(announcing(started, f.series("c{}")).Seal(f.Ring, 0))
			time.Sleep(10 * time.Minute)
		}
		require.EqualValues(t, 2, counting.cells.Load(), "its row and its posting")
		time.Sleep(15 * time.Minute)
		require.EqualValues(t, 3, counting.cells.Load())
		require.Equal(t, f.ends()[0], d.Status()[0].Committed)
	})
}

// namesOnly puts all but the checkpoints in another table.
type namesOnly struct {
	table.Table
	names table.Table
}

func (n namesOnly) Put(ctx context.Context, family table.Family, cells []table.Cell) error {
	if cells[0].Row[0] == keys.KindState {
		return n.Table.Put(ctx, family, cells)
	}
	return n.names.Put(ctx, family, cells)
}

func TestPointsWhoseAnnouncementWasLostAreFoundAfterADrain(t *testing.T) {
	f := newFixture(t)
	s := f.series("c{}")
	f.publish(f.announce(s))
	_, stop := f.start()
	stop()
	header := cells.Header{ID: s.ID, Span: day(50), Version: f.Layout.Delta(0), Points: 2}
	require.NoError(t, f.Table.Put(t.Context(), table.Values, []table.Cell{header.Cell(f.Layout)}))

	remains := deploy.Remains{Lost: []log.Topic{log.Metadata}}
	remains.Starts[log.Metadata] = []int64{0}
	remains.Forks[log.Metadata] = []int64{1}
	remains.Ends[log.Metadata] = []int64{1}
	_, err := Drain(t.Context(), DrainParts{Log: f.Log, Table: f.Table, Ring: f.Ring, Layout: f.Layout, Logger: f.Logger}, &remains)
	require.NoError(t, err)
	d, _ := f.startForgetful(wholeConfig(), f.parts())
	require.Len(t, f.during(d, new(day(50))), 1)
}
