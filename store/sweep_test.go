package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func TestDeletesThatFollowOneAnotherAreSweptTogether(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		const deletes = 200
		r.append("points a@0..999=1")
		for i := range deletes {
			r.append(fmt.Sprintf("delete-range %d..%d a", 5*i, 5*i+1))
			advance(restPerMarker)
		}
		require.Positive(t, r.metric("pending_sweeps"))
		advance(deletes * restPerMarker)
		require.Zero(t, r.metric("pending_sweeps"))
		require.Less(t, r.metric("packed_cells_total"), 15, "the row is packed once a round, and the rests grow")
		require.Equal(t, "a: 600 points", r.stored("a"))
	})
}

func TestManySmallCompleteDeletesAreSweptEachAtItsVersion(t *testing.T) {
	f := deploytest.New(t, 1)
	s := &sweeper{table: f.Table, layout: f.Layout, steps: &stepLock{lock: newLock()}}
	var todos []todo
	for i := range manyDeletes {
		id := keys.ID{Class: uint64(2 * i), Labels: 1}
		version := keys.Version(10 * (i + 1))
		todos = append(todos, todo{key: sweepKey{version: version}, deleted: record.Delete{IDs: []keys.ID{id}, Span: gts.AllTime()}})
		cellAt := func(v keys.Version) table.Cell {
			return (&cells.Header{ID: id, Span: gts.Span{First: 1, Last: 1}, Version: v, Points: 1}).Cell(f.Layout)
		}
		require.NoError(t, f.Table.Put(t.Context(), table.Values, []table.Cell{cellAt(version - 2), cellAt(version + 2)}))
	}
	require.NoError(t, s.sweepWholeRows(t.Context(), nil, todos))

	var left []keys.Version
	scan := table.Scan{Family: table.Values, Ranges: []table.Range{table.Prefix([]byte{keys.KindValues})}}
	require.NoError(t, table.Each(t.Context(), f.Table, scan, func(c table.Cell) error {
		left = append(left, c.Version)
		return nil
	}))
	require.Equal(t, []keys.Version{12, 22, 32, 42}, left)
}

func TestUpkeepDoesNotWaitForTheSweepersRest(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		r.append("points a@0..9=1", "delete-range 1..1 a")
		r.append("delete-range 3..3 a")
		r.append("delete-range 5..5 a")
		require.Equal(t, 1, r.metric("pending_sweeps"))
		require.NoError(t, r.store.Upkeep(t.Context(), service.Upkeep{}))
		require.Zero(t, r.metric("pending_sweeps"))
	})
}

func TestTheSweepQueueStaysShort(t *testing.T) {
	now := time.Unix(1e9, 0)
	q := newSweepQueue(nil, 0, time.Hour, func() time.Time { return now })
	swept := map[bool]int{}
	round := func() {
		for _, due := range q.takeDue() {
			swept[due.second] += due.series
			q.noteSwept(due)
		}
	}
	const deletes = 800
	for i := range deletes {
		q.enqueue(sweepKey{version: keys.Version(i)}, 1)
		round()
		now = now.Add(10 * time.Second)
		require.LessOrEqual(t, len(q.batches), resweepSlots+3)
	}
	now = now.Add(time.Hour)
	round()
	require.Empty(t, q.batches)
	require.Equal(t, map[bool]int{false: deletes, true: deletes}, swept)
}

func TestADeleteThatIsReplayedDuringItsSweepStaysDue(t *testing.T) {
	q := newSweepQueue(nil, 0, time.Hour, time.Now)
	q.enqueue(sweepKey{version: 3, fence: 1}, 2)
	q.enqueue(sweepKey{version: 3, fence: 2}, 1)
	due := q.takeDue()
	require.Len(t, due, 1)

	q.enqueue(sweepKey{version: 3, fence: 1}, 2)
	q.noteSwept(due[0])
	require.Equal(t, 3, q.unsweptSeries())
}
