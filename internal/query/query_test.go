package query

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/memory"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// site is a table, and a Store and a Directory that say what a test has them say.
type site struct {
	service.Directory
	service.Store
	t      *testing.T
	table  table.Table
	layout keys.Layout
	ids    []keys.ID
	offset int64
	// want holds the value of each series at each time.
	want map[keys.ID]map[int64]int64

	heads map[keys.ID]service.Head
	// beforeHeads, if set, may fail a call for heads.
	beforeHeads func(ctx context.Context, reads []service.PartitionRead) error
	questions   []service.Query
}

func newSite(t *testing.T, series int) *site {
	s := &site{
		t: t, table: memory.NewTable(), layout: keys.Layout{Partitions: 2, Salts: 4, RowSpan: 1 << 20},
		want: map[keys.ID]map[int64]int64{}, heads: map[keys.ID]service.Head{},
	}
	for i := range uint64(series) {
		id := keys.ID{Class: 2, Labels: i}
		s.ids = append(s.ids, id)
		s.want[id] = map[int64]int64{}
	}
	s.ids = s.layout.Sorted(s.ids)
	return s
}

func (s *site) Heads(ctx context.Context, reads []service.PartitionRead) ([]service.Head, error) {
	if s.beforeHeads != nil {
		if err := s.beforeHeads(ctx, reads); err != nil {
			return nil, err
		}
	}
	var heads []service.Head
	for _, read := range reads {
		for _, id := range read.IDs {
			if head, ok := s.heads[id]; ok {
				var err error
				head.Run, err = read.Wanted.Trim(head.Run)
				require.NoError(s.t, err)
				heads = append(heads, head)
			}
		}
	}
	return heads, nil
}

// Find lists every series that is asked for by id.
func (s *site) Find(_ context.Context, q *service.Query, page func([]*record.Series) error) error {
	s.questions = append(s.questions, *q)
	var series []*record.Series
	for _, id := range s.layout.Sorted(slices.Clone(q.IDs)) {
		series = append(series, &record.Series{ID: id})
	}
	return page(series)
}

// points returns a new write of count points, a step apart.
func (s *site) points(id keys.ID, first, step, count int64) *gts.Points {
	s.offset++
	ps := new(gts.Points)
	for i := range count {
		ps.Append(&gts.Point{Time: first + i*step, Value: gts.Long(s.offset)})
		s.want[id][first+i*step] = s.offset
	}
	return ps
}

func (s *site) flush(id keys.ID, ps *gts.Points) {
	batch := cells.Batch{Table: s.table, Layout: s.layout}
	require.NoError(s.t, batch.AddPoints(s.t.Context(), cells.Header{ID: id, Version: s.layout.Delta(s.offset)}, *ps, nil))
	require.NoError(s.t, batch.Write(s.t.Context()))
}

func (s *site) hold(id keys.ID, ps *gts.Points) {
	var run encoder.RunWriter
	for _, p := range gtstest.Rows(ps) {
		run.Append(&p)
	}
	s.heads[id] = service.Head{ID: id, Run: run.Run(), Version: s.layout.Delta(s.offset)}
}

func (s *site) delete(id keys.ID, span gts.Span) {
	s.offset++
	batch := cells.Batch{Table: s.table, Layout: s.layout}
	require.NoError(s.t, batch.AddMarker(s.t.Context(), cells.Header{ID: id, Span: span, Version: s.layout.Packed(s.offset)}))
	require.NoError(s.t, batch.Write(s.t.Context()))
	maps.DeleteFunc(s.want[id], func(at, _ int64) bool { return span.Contains(at) })
}

func (s *site) querier(scanners int) *Querier {
	return New(scanners, Parts{Directory: s, Store: s, Table: s.table, Layout: s.layout})
}

func (s *site) view(scanners int) View {
	return s.querier(scanners).ForAllApps(log.Offsets{{5, 6}, {7, 8}, {0}})
}

type point struct{ time, value int64 }

// wanted returns a series' points in a span, the oldest first.
func (s *site) wanted(id keys.ID, span gts.Span) []point {
	var all []point
	for _, at := range slices.Sorted(maps.Keys(s.want[id])) {
		if span.Contains(at) {
			all = append(all, point{at, s.want[id][at]})
		}
	}
	return all
}

// read returns each series' points in the order of the visits, and leaves a series once it has had most.
func (s *site) read(view View, span gts.Span, hints Hints, most int) [][]point {
	got := make([][]point, len(s.ids))
	err := view.Read(s.t.Context(), s.ids, span, hints, func(series int, block *gts.Points) (bool, error) {
		require.Less(s.t, len(got[series]), most, "the visitor had declined")
		var some []point
		for i, at := range block.Times {
			some = append(some, point{at, int64(block.Values[i])})
		}
		if !hints.OldestFirst {
			slices.Reverse(some)
		}
		got[series] = append(got[series], some...)
		return len(got[series]) < most, nil
	})
	require.NoError(s.t, err)
	return got
}

func TestEveryWayOfReadingGivesThePointsThatStand(t *testing.T) {
	for seed := range 12 {
		r := gtstest.Rand(seed)
		s := newSite(t, 1+r.IntN(40))
		for i, id := range s.ids {
			size := int64(200)
			if i == 0 && seed%4 == 0 {
				size = 60_000 // several windows, for a read from the oldest
			}
			write := func() *gts.Points { return s.points(id, r.Int64N(3<<20)-1<<20, 1+r.Int64N(40), 1+r.Int64N(size)) }
			for range r.IntN(6) {
				s.flush(id, write())
				if first := r.Int64N(2 << 20); r.IntN(4) == 0 {
					s.delete(id, gts.Span{First: first, Last: first + r.Int64N(1<<19)})
				}
			}
			if r.IntN(2) == 0 {
				s.hold(id, write())
			}
		}
		span := gtstest.Pick(r, gts.AllTime(), gts.Span{First: -1000, Last: 3 << 19})

		for _, hints := range []Hints{{}, {Parallel: true}, {Lazy: true}, {OldestFirst: true}, {OldestFirst: true, Lazy: true}} {
			most := 1 << 30
			if hints.Lazy {
				most = 1 + r.IntN(1500)
			}
			for i, got := range s.read(s.view(2), span, hints, most) {
				want := s.wanted(s.ids[i], span)
				if !hints.OldestFirst {
					slices.Reverse(want)
				}
				require.True(t, slices.Equal(want[:min(most, len(want))], got[:min(most, len(got))]), "seed %d, series %d, %+v", seed, i, hints)
			}
		}

		var want Tally
		for _, id := range s.ids {
			if points := s.wanted(id, span); len(points) > 0 {
				want.Series = append(want.Series, id)
				want.Points += int64(len(points))
			}
		}
		tally, err := s.view(1).Tally(t.Context(), s.ids, span)
		require.NoError(t, err)
		require.Equal(t, want.Series, tally.Series)
		require.Equal(t, want.Points, tally.Points)
		occupied, err := s.view(1).Occupied(t.Context(), s.ids, span)
		require.NoError(t, err)
		require.Equal(t, want.Series, occupied)
	}
}

func TestAFlushDuringAReadShowsEachPointOnce(t *testing.T) {
	for _, headIsDropped := range []bool{false, true} {
		s := newSite(t, 1)
		id := s.ids[0]
		ps := s.points(id, 0, 1, 3)
		s.hold(id, ps)
		s.beforeHeads = func(_ context.Context, reads []service.PartitionRead) error {
			wanted := &service.Wanted{Span: gts.AllTime()}
			require.Equal(t, []service.PartitionRead{{Partition: 0, DataEnd: 5, MetadataEnd: 7, IDs: s.ids, Wanted: wanted}}, reads)
			s.flush(id, ps)
			if headIsDropped {
				clear(s.heads)
			}
			return nil
		}
		require.Equal(t, s.wanted(id, gts.AllTime()), s.read(s.view(1), gts.AllTime(), Hints{OldestFirst: true}, 9)[0])
	}
}

func TestABatchAsksForTheWholeHeadsOnceItWantsMore(t *testing.T) {
	s := newSite(t, 1)
	s.hold(s.ids[0], s.points(s.ids[0], 0, 1, 2000))
	asked := 0
	s.beforeHeads = func(context.Context, []service.PartitionRead) error {
		asked++
		return nil
	}
	batch := Batch{IDs: s.ids, view: s.view(1)}
	count := func(span gts.Span, hints Hints) (points int) {
		require.NoError(t, batch.Read(t.Context(), span, hints, func(_ int, block *gts.Points) (bool, error) {
			points += block.Len()
			return true, nil
		}))
		return points
	}
	require.Equal(t, 3, count(gts.AllTime(), Hints{Newest: 3}))
	require.Equal(t, 10, count(gts.Span{First: 0, Last: 9}, Hints{}))
	require.Equal(t, 2000, count(gts.AllTime(), Hints{}))
	require.Equal(t, 2, asked)
}

func TestASeriesWhoseDeleteHasNoPlaceYetIsEmpty(t *testing.T) {
	s := newSite(t, 1)
	s.flush(s.ids[0], s.points(s.ids[0], 0, 1, 3))
	s.heads[s.ids[0]] = service.Head{ID: s.ids[0], Deleted: true}
	require.Empty(t, s.read(s.view(1), gts.AllTime(), Hints{}, 9)[0])
}

func TestOnlyAReadOfWhatIsAtHandGoesWithoutHeads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, 1)
		s.flush(s.ids[0], s.points(s.ids[0], 0, 1, 3))
		s.beforeHeads = func(ctx context.Context, _ []service.PartitionRead) error {
			if _, bounded := ctx.Deadline(); bounded {
				<-ctx.Done()
			}
			return fault.Unavailable
		}
		require.Len(t, s.read(s.querier(1).ForAllApps(log.Offsets{}), gts.AllTime(), Hints{}, 9)[0], 3)
		_, err := s.view(1).Tally(t.Context(), s.ids, gts.AllTime())
		require.ErrorIs(t, err, fault.Unavailable)
	})
}

func TestReadsShareTheScannersAndOneThatPausesHoldsNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, 1)
		s.flush(s.ids[0], s.points(s.ids[0], 0, 1, 1))
		view := s.view(2)
		var visiting atomic.Int32
		mayPause, mayEnd := make(chan struct{}), make(chan struct{})
		var reads sync.WaitGroup
		for range 5 {
			reads.Go(func() {
				b := view.Batches(s.ids, Hints{})[0]
				require.NoError(t, b.Read(t.Context(), gts.AllTime(), Hints{}, func(int, *gts.Points) (bool, error) {
					visiting.Add(1)
					<-mayPause
					return true, b.Pause(t.Context(), func() error { <-mayEnd; return nil })
				}))
			})
		}
		synctest.Wait()
		require.EqualValues(t, 2, visiting.Load())
		close(mayPause)
		synctest.Wait()
		require.EqualValues(t, 5, visiting.Load())
		close(mayEnd)
		reads.Wait()
		require.Zero(t, view.querier.scanners.Taken(view.app), "every scanner is given back")
	})
}

func TestAReadStopsAtItsFirstError(t *testing.T) {
	s := newSite(t, 3*LargestBatch)
	failure := errors.New("the first")
	visits := 0
	err := s.view(1).EachBatch(t.Context(), s.ids, Hints{}, func(context.Context, *Batch) error {
		visits++
		return failure
	})
	require.ErrorIs(t, err, failure)
	require.Equal(t, 1, visits)
}

func TestIDsAreAskedForInBoundedQuestions(t *testing.T) {
	s := newSite(t, idsPerQuestion+10)
	none, err := s.view(1).IDs(t.Context(), Among(nil))
	require.NoError(t, err)
	require.Empty(t, none)
	require.Empty(t, s.questions, "a question without ids would be one for every series")

	backwards := slices.Clone(s.ids)
	slices.Reverse(backwards)
	found, err := s.view(1).IDs(t.Context(), Among(backwards))
	require.NoError(t, err)
	require.True(t, slices.Equal(s.ids, found))
	require.Len(t, s.questions, 2)
	require.Equal(t, []int64{7, 8}, s.questions[1].MetadataEnds)
}
