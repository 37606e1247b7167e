package directory

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

const loadTime = 11 * time.Second

// slowTable takes loadTime over a scan of the series, whose cells are those of its start. It counts the cells that it is given.
type slowTable struct {
	table.Table
	cells atomic.Int64
}

func (s *slowTable) Scan(ctx context.Context, scan table.Scan) table.Scanner {
	if scan.Ranges[0].Start[0] != keys.KindSeries {
		return s.Table.Scan(ctx, scan)
	}
	return &slowScanner{Scanner: s.Table.Scan(ctx, scan), ctx: ctx}
}

func (s *slowTable) Put(ctx context.Context, family table.Family, cells []table.Cell) error {
	s.cells.Add(int64(len(cells)))
	return s.Table.Put(ctx, family, cells)
}

type slowScanner struct {
	table.Scanner
	ctx context.Context
}

func (s *slowScanner) Next() (table.Cell, error) {
	cell, err := s.Scanner.Next()
	if err == nil {
		return cell, nil
	}
	select {
	case <-time.After(loadTime):
		return cell, err
	case <-s.ctx.Done():
		return cell, s.ctx.Err()
	}
}

// newSlow returns a Directory that takes loadTime to load, and is not running yet.
func (f fixture) newSlow() *Directory {
	parts := f.parts()
	parts.Table = &slowTable{Table: f.Table}
	parts.Logger = slog.New(slog.DiscardHandler)
	return New(wholeConfig(), parts)
}

// erase does to the metadata topic what an erasure does, and checks that nothing of the series is left there.
func (f fixture) erase(owner *Directory, s *record.Series) {
	f.publish(f.remove(s))
	synctest.Wait() // whoever is reading has read it
	end := f.ends()[0]
	f.storeReaches(end)
	require.NoError(f, owner.Checkpoint(f.Context(), 0))
	require.Equal(f, end, f.firstOffset())
}

func TestLoadsEndDespiteErasures(t *testing.T) {
	for _, c := range []struct {
		name      string
		feedBytes int
		loads     int
	}{
		{name: "at the first try", feedBytes: feedBytes, loads: 1},
		{name: "once the feed has grown enough", feedBytes: 500, loads: 5},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFixture(t)
				kept, doomed := f.series("kept{}"), f.series("doomed{n=first}")
				f.publish(f.announce(kept, doomed))
				owner, _ := f.start()
				require.NoError(t, owner.Checkpoint(t.Context(), 0))

				loaders := []*Directory{f.newSlow(), f.newSlow()}
				for _, d := range loaders {
					d.follower.feedBytes = c.feedBytes
					deploytest.Run(t, d.Run)
				}
				began := time.Now()
				for n := 0; loaders[0].Ready() != nil || loaders[1].Ready() != nil; n++ {
					require.Less(t, time.Since(began), time.Duration(c.loads)*(loadTime+2*time.Second), "the loads do not end")
					next := f.series(fmt.Sprintf("doomed{n=%d}", n))
					f.publish(f.announce(next), f.change(kept, true, "n", fmt.Sprint(n)))
					f.erase(owner, doomed)
					doomed = next
					time.Sleep(time.Second)
				}
				for _, d := range loaders {
					require.Len(t, f.find(d, "~.*{}"), 2)
					require.Equal(t, f.find(owner, "~.*{}"), f.find(d, "~.*{}"))
				}
			})
		})
	}
}

func TestADirectoryTakesPartitionsOnlyOnceItHasLoaded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.publish(f.announce(f.series("a{}")))
		d := f.newSlow()
		deploytest.Run(t, d.Run)
		time.Sleep(loadTime - time.Second)
		owned, _ := d.Partitions()
		require.Empty(t, owned)
		require.NoError(t, d.Checkpoint(t.Context(), 0), "a checkpoint waits for it")
		require.EqualValues(t, 1, d.Status()[0].Committed)
	})
}

func TestAReplicaThatLagsDoesNotPutBackAnErasedName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		owner, _ := f.start()
		laggard, err := owner.follower.loader.load(t.Context())
		require.NoError(t, err)
		erased := f.series("erased{}")
		f.publish(f.announce(erased))
		require.NoError(t, log.Replay(t.Context(), f.Log, log.Metadata, 0, 0, 1, func(next log.Record) error {
			return laggard.apply(t.Context(), next)
		}))
		f.erase(owner, erased)

		counting := &slowTable{Table: f.Table}
		w := writer{table: counting, ring: f.Ring}
		require.NoError(t, w.writeRest(t.Context(), laggard, 0, allActivity))
		require.Zero(t, counting.cells.Load())
	})
}
