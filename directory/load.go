package directory

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// load reads the checkpoints, then family m, which is therefore at least as new as they are.
func (d *Directory) load(ctx context.Context) (*replica, error) {
	checkpoints, err := state.LoadCheckpoints(ctx, d.Table, d.Layout)
	if err != nil {
		return nil, err
	}
	s := &replica{Deployment: d.Deployment, progress: log.NewProgress("the Directory", log.Metadata, d.Layout.Partitions), index: newIndex()}
	var salts []byte
	for i, c := range checkpoints {
		offset := int64(log.Ignored)
		if d.config.Shard.Holds(int32(i)) {
			offset, salts = c[state.Directory].Offset, append(salts, d.Layout.SaltsOf(int32(i))...)
		}
		s.partitions = append(s.partitions, partition{applied: offset, committed: offset, ahead: map[keys.ID]int64{}})
	}
	group, scanning := errgroup.WithContext(ctx)
	slices.Sort(salts)
	salts = slices.Compact(salts)
	for some := range slices.Chunk(salts, 1+len(salts)/runtime.GOMAXPROCS(0)) {
		group.Go(func() error { return s.loadSalts(scanning, some) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	ends, err := d.Log.Ends(ctx)
	if err != nil {
		return nil, err
	}
	s.loadedEnds = ends[log.Metadata]
	s.retired, s.retire = context.WithCancel(ctx)
	d.loads.Inc()
	return s, nil
}

// loadSalts decrypts beside the other scans, and takes the lock only to add a page.
func (s *replica) loadSalts(ctx context.Context, salts []byte) error {
	scan := table.Scan{Family: table.Meta}
	for _, salt := range salts {
		scan.Ranges = append(scan.Ranges, table.Prefix([]byte{keys.KindSeries, salt}))
	}
	var page []loaded
	defer func() { s.addLoaded(page) }()
	return table.Each(ctx, s.Table, scan, func(c table.Cell) (err error) {
		l := loaded{version: c.Version}
		if l.id, _, err = keys.ParseRow(c.Row); err != nil || s.partitions[s.Layout.Partition(l.id)].applied == log.Ignored {
			return err
		} else if len(c.Value) > 0 {
			if l.series, err = record.OpenSeries(s.Ring, &c); err != nil {
				return err
			}
		}
		if page = append(page, l); len(page) == pageSeries {
			s.addLoaded(page)
			page = page[:0]
		}
		return nil
	})
}

type loaded struct {
	id      keys.ID
	version keys.Version
	series  *record.Series // nil if it was deleted
}

func (s *replica) addLoaded(page []loaded) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range page {
		p := &s.partitions[s.Layout.Partition(l.id)]
		if l.version >= s.Layout.Delta(p.applied) {
			p.ahead[l.id] = l.version.Offset()
		}
		if l.series != nil {
			s.index.add(l.series)
			p.series++
		}
	}
}
