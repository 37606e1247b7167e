package directory

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// loader makes replicas of one shard from the table.
type loader struct {
	log    log.Log
	table  table.Table
	ring   *keys.Ring
	layout keys.Layout
	logger *slog.Logger
	shard  service.Shard
	// holders and unwrittenLimit are for the replicas.
	holders        holders
	unwrittenLimit int
}

// load returns a replica that has yet to replay the topic from the checkpoints on.
func (l *loader) load(ctx context.Context) (*replica, error) {
	r, err := l.newReplica(ctx)
	if err != nil {
		return nil, err
	}
	if err := l.fill(ctx, r); err != nil {
		r.retire()
		return nil, err
	}
	return r, nil
}

// newReplica returns a replica without series that stands at the checkpoints. It is retired when ctx ends, if not before.
func (l *loader) newReplica(ctx context.Context) (*replica, error) {
	checkpoints, err := state.LoadCheckpoints(ctx, l.table, l.layout)
	if err != nil {
		return nil, fmt.Errorf("reading the checkpoints: %w", err)
	}
	retired, retire := context.WithCancel(ctx)
	return &replica{
		ring:           l.ring,
		logger:         l.logger,
		progress:       log.NewProgress("the Directory", log.Metadata, l.layout.Partitions),
		retired:        retired,
		retire:         retire,
		unwrittenLimit: l.unwrittenLimit,
		holders:        l.holders,
		index:          index.New(),
		partitions:     l.partitionsAt(checkpoints),
	}, nil
}

// fill reads family m, which is at least as new as the checkpoints, into a new replica that nobody else uses yet.
func (l *loader) fill(ctx context.Context, r *replica) error {
	if err := l.scanShard(ctx, r); err != nil {
		return fmt.Errorf("reading the series: %w", err)
	}
	ends, err := log.EndsOf(ctx, l.log, log.Metadata)
	if err != nil {
		return fmt.Errorf("asking where the metadata topic ends: %w", err)
	}
	r.loadedEnds = ends[log.Metadata]
	return nil
}

// partitionsAt returns empty partitions that stand at their checkpoints.
func (l *loader) partitionsAt(checkpoints []state.Checkpoints) []partitionState {
	partitions := make([]partitionState, len(checkpoints))
	for i := range partitions {
		offset := int64(log.Ignored)
		if l.shard.Holds(int32(i)) {
			offset = checkpoints[i][state.Directory].Offset
		}
		partitions[i] = partitionState{applied: offset, committed: offset, ahead: map[keys.ID]int64{}}
	}
	return partitions
}

// scanShard reads the shard's series, in about as many scans as there are cores to decrypt them.
func (l *loader) scanShard(ctx context.Context, into *replica) error {
	var salts []byte
	for partition := range l.layout.Partitions {
		if l.shard.Holds(partition) {
			salts = append(salts, l.layout.SaltsOf(partition)...)
		}
	}
	slices.Sort(salts)
	salts = slices.Compact(salts)

	scans, ctx := errgroup.WithContext(ctx)
	for some := range slices.Chunk(salts, 1+len(salts)/runtime.GOMAXPROCS(0)) {
		scans.Go(func() error { return l.scanSalts(ctx, some, into) })
	}
	return scans.Wait()
}

// scanSalts reads those series of some salts that are in the shard.
func (l *loader) scanSalts(ctx context.Context, salts []byte, into *replica) error {
	scan := table.Scan{Family: table.Meta}
	for _, salt := range salts {
		scan.Ranges = append(scan.Ranges, table.Prefix([]byte{keys.KindSeries, salt}))
	}
	var page []storedSeries
	err := table.Each(ctx, l.table, scan, func(c table.Cell) error {
		id, _, err := keys.ParseRow(c.Row)
		if err != nil {
			return err
		}
		if !l.shard.Holds(l.layout.Partition(id)) {
			return nil
		}
		stored := storedSeries{id: id, version: c.Version}
		if len(c.Value) > 0 {
			stored.series, err = record.OpenSeries(l.ring, &c)
			if err != nil {
				return err
			}
		}
		page = append(page, stored)
		if len(page) == pageSeries {
			into.addStored(l.layout, page)
			page = page[:0]
		}
		return nil
	})
	if err != nil {
		return err
	}
	into.addStored(l.layout, page)
	return nil
}

// storedSeries is a decrypted cell of family m.
type storedSeries struct {
	id      keys.ID
	version keys.Version
	series  *record.Series // nil if it was deleted
}

// addStored takes in what a scan has read.
func (r *replica) addStored(layout keys.Layout, page []storedSeries) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, stored := range page {
		p := &r.partitions[layout.Partition(stored.id)]
		if stored.version >= layout.Delta(p.applied) {
			p.ahead[stored.id] = stored.version.Offset()
		}
		if stored.series != nil {
			r.index.Add(stored.id, &stored.series.Series)
			p.series++
		}
	}
	r.countMemory()
}
