package directory

import (
	"fmt"
	"log/slog"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/record"
)

func TestUnwrittenChangesAreBoundedAndNoneIsLost(t *testing.T) {
	const classes = 25
	f, r := newFixture(t), gtstest.Rand(3)
	pool := memory.NewPool(size.GiB, time.Minute)
	outage := &failingTable{Table: f.Table}
	parts := f.parts()
	parts.Table = outage
	parts.Memory = pool
	parts.Logger = slog.New(slog.DiscardHandler)

	for round := range 6 {
		outage.allow(0)
		d := New(wholeConfig(), parts)
		stop := deploytest.Run(t, d.Run)
		for range 8 {
			for range 8 {
				s := f.series(fmt.Sprintf("c%d{}", r.IntN(classes)))
				merge := f.change(s, true, gtstest.Pick(r, "a", "b"), fmt.Sprint(r.IntN(100)))
				f.publish(gtstest.Pick(r, f.announce(s), f.announce(s), merge, merge, f.remove(s)))
			}
			outage.allow(r.IntN(2)) // some series may reach the table, but no checkpoint
			require.Error(t, d.Checkpoint(t.Context(), 0))
			require.LessOrEqual(t, pool.Holder("unwritten_series").Bytes(), int64(changedSetBytes+classes*deleteBytes))
		}
		require.Positive(t, pool.Holder("index").Bytes())
		want := f.find(d, "~.*{}")

		// In every other round the next Directory replays over what this one has half written.
		if round%2 == 1 {
			outage.allow(math.MaxInt)
			f.storeReaches(f.ends()[0])
			require.NoError(t, d.Checkpoint(t.Context(), 0))
			require.Equal(t, f.ends()[0], f.firstOffset())
			loaded, stopLoaded := f.start()
			require.Equal(t, want, f.find(loaded, "~.*{}"), "round %d", round)
			stopLoaded()
		}
		outage.allow(0)
		stop()
		require.Zero(t, pool.Holder("index").Bytes()+pool.Holder("unwritten_series").Bytes())
	}
}

// allow lets that many more calls of Put through.
func (f *failingTable) allow(puts int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.puts = puts
}

func TestASeriesThatChangesOftenIsWrittenOnce(t *testing.T) {
	f := newFixture(t)
	all := []*record.Series{f.series("a{}"), f.series("b{}")}
	for range 20 {
		f.publish(f.announce(all...))
	}
	counting := &slowTable{Table: f.Table}
	d, _ := f.start()
	d.checkpointer.writer.table = counting
	require.NoError(t, d.Checkpoint(t.Context(), 0))
	require.EqualValues(t, 3, counting.cells.Load(), "their row, its posting and the checkpoint")
}
