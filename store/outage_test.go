package store

import (
	"fmt"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/pkg/gts"
)

func TestAStoreKeepsItsHeadsWhileTheTableIsAway(t *testing.T) {
	for _, call := range []string{"put delta", "put checkpoint of data", "put checkpoint of metadata", "sync"} {
		withStore(t, func(t *testing.T, r *running) {
			r.spy.keepFailing(call)
			r.append("points a@1=10")
			advance(11 * time.Minute)
			require.ErrorContains(t, r.store.Ready(), "for the table")
			require.ErrorContains(t, r.store.Ready(), call)
			require.Equal(t, 1, r.metric("waiting_partitions"))
			require.Greater(t, r.metric("table_failures_total"), 3)

			r.append("points a@2=20")
			require.Equal(t, "a: 1=10 2=20", r.read("a"))

			r.spy.keepFailing("")
			advance(time.Minute)
			require.NoError(t, r.store.Ready())
			require.Zero(t, r.metric("waiting_partitions"))
			require.Positive(t, r.committed())
			require.Equal(t, "a: 1=10 2=20", r.read("a"))
			require.Zero(t, r.metric("rewinds_total"))
		})
	}
}

func TestOnlyTheReadsOfItsSeriesWaitForADelete(t *testing.T) {
	for _, call := range []string{"put delta", "put marker", "put to-do"} {
		withStore(t, func(t *testing.T, r *running) {
			r.spy.keepFailing(call)
			r.append("points a@1=10 a@2=20", "delete-range 1..1 a", "points a@3=30 b@3=31")
			require.NoError(t, r.store.Ready(), "one failure is no trouble")
			require.Equal(t, "b: 3=31", r.read("b"))
			_, err := r.heads()
			require.ErrorIs(t, err, fault.Unavailable)
			require.ErrorContains(t, err, call+" failed")

			time.AfterFunc(time.Second, func() { r.spy.keepFailing("") })
			require.Equal(t, "a: 2=20 3=30", r.read("a"))
			require.Zero(t, r.metric("rewinds_total"))
		})
	}
}

func TestAPutThatHangsHoldsUpNoRead(t *testing.T) {
	config := DefaultConfig()
	config.FlushSize = 1
	withConfig(t, config, nil, func(t *testing.T, r *running) {
		release := r.spy.hang()
		defer release()
		r.append("points a@1=10", "points a@2=20", "points a@1=11")
		require.Equal(t, "a: 1=11 2=20", r.read("a"))
		require.Equal(t, "a: empty", r.stored("a"))
	})
}

func TestAStoreAppliesAsFarAsMemoryAllows(t *testing.T) {
	config := DefaultConfig()
	config.HeadMemory = 4096
	withConfig(t, config, nil, func(t *testing.T, r *running) {
		const records = 20
		r.spy.keepFailing("put delta")
		for i := range records {
			r.append(fmt.Sprintf("points a@%d..%d=1", 500*i, 500*i+499))
		}
		status := r.store.Status()[0]
		require.Greater(t, status.Applied, int64(1))
		require.Less(t, status.Applied, int64(records))
		require.Less(t, status.Bytes, 2*int64(config.HeadMemory))
		require.Positive(t, r.metric("forced_flushes_total"))
		require.Contains(t, r.read("a"), "put delta failed")
		require.NoError(t, r.store.KeepsUp(t.Context(), []int64{math.MaxInt32}), "it holds no writes back")

		r.spy.keepFailing("")
		require.Equal(t, "a: 10000 points", r.read("a"))
	})
}

func TestUpkeepWaitsOutAShortOutage(t *testing.T) {
	withStore(t, func(t *testing.T, r *running) {
		r.append("points a@1=10")
		r.spy.keepFailing("put delta")
		err := r.store.Upkeep(t.Context(), service.Upkeep{Flush: true})
		require.ErrorIs(t, err, fault.Unavailable)
		require.ErrorContains(t, err, "put delta failed")

		time.AfterFunc(time.Second, func() { r.spy.keepFailing("") })
		require.NoError(t, r.store.Upkeep(t.Context(), service.Upkeep{Flush: true}))
		synctest.Wait()
		require.Equal(t, []string{"delta"}, r.cells())
		require.Zero(t, r.metric("rewinds_total"))
	})
}

func TestAReadIsGivenABoundedPartOfTheBacklog(t *testing.T) {
	var b backlog
	id := idOf("a")
	for range 4 {
		h := &head{id: id}
		h.run.Append(&gts.Point{Value: gts.Binary(make([]byte, joinedBytes/2-16))})
		b.add(change{head: h})
	}
	require.EqualValues(t, 3, b.bySeries[id].awaited)
	require.Len(t, b.bySeries[id].closed, 1)

	b.removeOldest(3)
	require.Len(t, b.bySeries[id].closed, 1)
	b.removeOldest(1)
	require.Equal(t, backlog{written: 4}, b)
}
