package opentsdb

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/egress/internal/readtest"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// By this clock every turn is over at once, so each worker waits for the one place of long queries after every few blocks,
// while the others wait for the one scanner.
func TestLongQueriesShareOneScanner(t *testing.T) {
	const series, points = 100, 3
	var stored []readtest.Series
	var members []int
	for i := range series {
		stored = append(stored, readtest.Counting(strconv.Itoa(i), points))
		members = append(members, i)
	}
	view, listed := readtest.View(t, 1, stored...)
	slices.Reverse(members) // a query's order is not that of the rows
	var seconds atomic.Int64
	now := func() time.Time {
		runtime.Gosched() // or the first worker would be done before another has come to wait
		return time.Unix(seconds.Add(1), 0)
	}
	engine := compute.NewEngine(compute.DefaultLimits(), 4, 1, now)
	sum := &compute.Plan{Window: gts.AllTime(), Range: gts.AllTime(), Reducer: compute.Sum()}

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second) // which only a deadlock reaches
	defer cancel()
	var queries errgroup.Group
	results := make([][]compute.Result, 4)
	for i := range results {
		queries.Go(func() (err error) {
			job, ctx := engine.Begin(ctx, "app", new(memory.Lease))
			defer job.End()
			results[i], err = job.Run(ctx, sum, source{view: view, series: listed}, [][]int{members})
			return err
		})
	}
	require.NoError(t, queries.Wait())
	for _, result := range results {
		require.Equal(t, members, result[0].Members)
		require.Equal(t, []uint64{series, 2 * series, 3 * series}, result[0].Points.Values)
	}
}

func TestAQueryWaitsForAScanner(t *testing.T) {
	view, listed := readtest.View(t, 1, readtest.Counting("a", 1))
	batch := source{view: view, series: listed}.Batches([]int{0})[0]
	err := view.Read(t.Context(), record.IDs(listed), gts.AllTime(), query.Hints{}, func(int, *gts.Points) (bool, error) {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		return false, batch.Read(ctx, gts.AllTime(), func(int, *gts.Points) error { return nil })
	})
	require.ErrorIs(t, err, context.DeadlineExceeded)
}
