package directory

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// cellBytes is about what the series of a row of names take in memory, if they are as many as those of a device can be.
const cellBytes = 1600

// loader makes replicas of one shard from the table.
type loader struct {
	log    log.Log
	table  table.Table
	ring   *keys.Ring
	layout keys.Layout
	logger *slog.Logger
	shard  service.Shard
	// fewCells is how many rows of names and postings it reads whole.
	fewCells int
	// These are for the replicas.
	holders holders
	metrics metrics
	now     func() time.Time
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
		table:      l.table,
		ring:       l.ring,
		layout:     l.layout,
		salts:      l.salts(),
		shard:      l.shard,
		logger:     l.logger,
		progress:   log.NewProgress("the Directory", log.Metadata, l.layout.Partitions),
		retired:    retired,
		retire:     retire,
		metrics:    l.metrics,
		residency:  newResidency(l.now),
		recalls:    map[*[]int64]bool{},
		holders:    l.holders,
		index:      index.New(),
		partitions: l.partitionsAt(checkpoints),
	}, nil
}

// fill reads the series that are apart and the recent ones into a new replica that nobody else uses yet. The table is at least as
// new as the checkpoints.
func (l *loader) fill(ctx context.Context, r *replica) error {
	if err := l.scanShard(ctx, r); err != nil {
		return fmt.Errorf("reading the series: %w", err)
	}
	needs, err := l.firstNeeds(ctx, r)
	if err != nil {
		return fmt.Errorf("counting the series: %w", err)
	}
	for _, n := range needs {
		release, err := r.recall(ctx, n, false)
		if err != nil {
			return err
		}
		release()
	}
	ends, err := log.EndsOf(ctx, l.log, log.Metadata)
	if err != nil {
		return fmt.Errorf("asking where the metadata topic ends: %w", err)
	}
	r.loadedEnds = ends[log.Metadata]
	return nil
}

// firstNeeds returns the series to start with: the recent ones, or all if they are few. No query then waits for the table.
func (l *loader) firstNeeds(ctx context.Context, r *replica) ([]need, error) {
	scan := table.Scan{Family: table.Meta, KeysOnly: true}
	for _, salt := range r.salts {
		scan.Ranges = append(scan.Ranges, table.Prefix(keys.NamesPrefix(salt)), table.Prefix(keys.PeriodsPrefix(salt)))
	}
	many := errors.New("many cells")
	cells := 0
	err := table.Each(ctx, l.table, scan, func(table.Cell) error {
		cells++
		if cells > l.fewCells {
			return many
		}
		return nil
	})
	if errors.Is(err, many) {
		return []need{recently(l.now())}, nil
	}
	return []need{everySeries(), {during: gts.AllTime()}}, err
}

// partitionsAt returns empty partitions that stand at their checkpoints.
func (l *loader) partitionsAt(checkpoints []state.Checkpoints) []partitionState {
	partitions := make([]partitionState, len(checkpoints))
	for i := range partitions {
		c := proto.Checkpoint{Offset: log.Ignored, Written: log.Ignored}
		if l.shard.Holds(int32(i)) {
			c = checkpoints[i][state.Directory]
		}
		partitions[i] = partitionState{applied: c.Offset, written: writtenBelow(c), committed: c.Offset, ahead: map[keys.ID]int64{}}
	}
	return partitions
}

// salts returns those that the shard's series can have, in order.
func (l *loader) salts() []byte {
	var salts []byte
	for partition := range l.layout.Partitions {
		if l.shard.Holds(partition) {
			salts = append(salts, l.layout.SaltsOf(partition)...)
		}
	}
	slices.Sort(salts)
	return slices.Compact(salts)
}

// scanShard reads the own cells of the shard's series, in about as many scans as there are cores to decrypt them.
func (l *loader) scanShard(ctx context.Context, into *replica) error {
	salts := into.salts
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
			stored.Apart, err = record.OpenSeries(l.ring, &c)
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

// storedSeries is a series' own cell, decrypted. Its series is nil if it is empty.
type storedSeries struct {
	id      keys.ID
	version keys.Version
	record.Apart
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
		if stored.Series == nil {
			continue
		}
		ref := r.index.Add(stored.id, &stored.Series.Series)
		p.series++
		r.index.State(ref).Listed = stored.version
		r.apart.Add(uint32(ref))
		if !stored.Dated {
			r.index.Undated().Add(uint32(ref))
		}
	}
	r.countMemory()
}
