package store

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func (r *running) consumer() *consumer {
	c, err := r.store.consumerOf(r.t.Context(), 0)
	require.NoError(r.t, err)
	return c
}

func TestHeadsDrawOnTheServersMemory(t *testing.T) {
	const headBytes = headOverhead
	config := DefaultConfig()
	config.HeadMemory = 4 * headBytes
	pool := memory.NewPool(size.MiB, time.Second)
	withConfig(t, config, pool, func(t *testing.T, r *running) {
		r.append("points a@1=10 b@1=11")
		advance(countInterval)
		require.EqualValues(t, 2*headBytes, pool.Holder("heads").Bytes())
		require.Zero(t, r.metric("forced_flushes_total"))

		pool.Holder("index").Set(int64(size.MiB))
		r.append("points a@2=20")
		advance(countInterval)
		require.Equal(t, 1, r.metric("forced_flushes_total"))
		require.EqualValues(t, headBytes, pool.Holder("heads").Bytes())
		require.Positive(t, pool.Holder("store_upkeep").Bytes())

		r.stop()
		require.Zero(t, pool.Holder("heads").Bytes())
		require.Zero(t, pool.Holder("store_upkeep").Bytes())
	})
}

func TestRowsThatFindNoRoomArePackedAllTheSame(t *testing.T) {
	const rows = leastEntries + surplusRows + 10
	const firstRow = 1 << 20 // too far ahead for the sparse row
	config := DefaultConfig()
	config.HeadMemory = 1
	config.SettleAfter = 1000 * time.Hour
	withConfig(t, config, nil, func(t *testing.T, r *running) {
		for pass := range int64(2) {
			var line strings.Builder
			line.WriteString("points")
			for row := range int64(rows) {
				fmt.Fprintf(&line, " a@%d=1", (firstRow+row)*r.parts.Layout.RowSpan+pass)
			}
			r.append(line.String())
		}
		dirty := r.consumer().packer.dirty
		require.Equal(t, leastEntries, dirty.len())
		require.Len(t, r.cells(), 2*rows)

		require.NoError(t, r.consumer().packer.packDirty(t.Context(), nil))
		require.Len(t, r.cells(), rows)
		require.Equal(t, noVersion, dirty.lowestVersion())
		require.Equal(t, fmt.Sprintf("a: %d points", 2*rows), r.stored("a"))
	})
}

func TestCompleteDeletesWaitInTheLogWhileTheTableIsAway(t *testing.T) {
	const deletes, seriesEach = 6, leastEntries / 2
	config := DefaultConfig()
	config.HeadMemory = 1
	withConfig(t, config, nil, func(t *testing.T, r *running) {
		r.append("points a@1=10")
		r.spy.keepFailing("put marker")
		others := record.Delete{IDs: make([]keys.ID, seriesEach), Span: gts.AllTime()}
		for i := range others.IDs {
			others.IDs[i].Class = 1 << 40
		}
		for range deletes {
			records := []log.Record{record.SealMessage(r.parts.Ring, record.CompleteDelete, 0, others.Proto())}
			require.NoError(t, r.parts.Log.Append(t.Context(), records))
		}
		synctest.Wait()
		require.Equal(t, leastEntries, r.consumer().pending.len())

		// This record has seen more deletes than the queue holds.
		r.append("delete a", "points a@2=20")
		require.Equal(t, leastEntries, r.consumer().pending.len())
		require.EqualValues(t, 4, r.consumer().pending.followed(), "two are in the backlog, and two in the queue")

		r.spy.keepFailing("")
		require.Equal(t, "a: 2=20", r.read("a"))
		require.Zero(t, r.consumer().pending.len())
	})
}
