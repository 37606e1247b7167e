package directory

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/storage/labelsets"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// recallSets is how many label sets are read with one scan by their ids, and how many are added under one lock.
const recallSets = 1024

// recall returns once the series of a need are in memory, where they stay at least until release is called.
func (r *replica) recall(ctx context.Context, n need, forQuery bool) (release func(), err error) {
	s := r.residency.begin(n)
	release = func() { r.residency.end(s, forQuery) }
	if r.residency.isMet(s) {
		return release, nil
	}
	if err := r.meet(ctx, n, s); err != nil {
		release()
		return nil, fmt.Errorf("reading series from the table: %w", err)
	}
	return release, nil
}

// meet reads the series of a need, in as many scans at once as there are cores to decrypt them.
func (r *replica) meet(ctx context.Context, n need, s *stay) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	scans, ctx := errgroup.WithContext(ctx)
	scans.SetLimit(runtime.GOMAXPROCS(0))
	for _, salt := range r.salts {
		if s.recalledSalts[salt] {
			continue
		}
		scans.Go(func() error {
			err := r.recallSalt(ctx, n, salt)
			s.recalledSalts[salt] = err == nil
			return err
		})
	}
	if err := scans.Wait(); err != nil {
		return err
	}
	r.residency.setMet(s)
	return nil
}

func (r *replica) recallSalt(ctx context.Context, n need, salt byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if n.every {
		return r.readRows(ctx, []table.Range{table.Prefix(keys.NamesPrefix(salt))}, nil)
	}

	dates := datesBySet{}
	err := periods.Each(ctx, r.table, salt, n.during, func(p periods.Posting, _ *table.Cell) error {
		dates.add(p.LabelsID, p.Period.Span())
		return nil
	})
	if err != nil {
		return err
	}
	for some := range slices.Chunk(slices.Sorted(maps.Keys(dates)), recallSets) {
		if err := r.recallDated(ctx, some, dates); err != nil {
			return err
		}
	}
	return nil
}

// datesBySet holds, by labels id, a span within which a label set has points.
type datesBySet map[uint64]gts.Span

func (d datesBySet) add(labelsID uint64, span gts.Span) {
	if earlier, known := d[labelsID]; known {
		span = span.Join(earlier)
	}
	d[labelsID] = span
}

// recallDated reads some label sets, which are in row order, and adds to their dates. The dates are what keeps them in memory.
func (r *replica) recallDated(ctx context.Context, labelsIDs []uint64, dates datesBySet) error {
	defer r.residency.pin(labelsIDs)()
	if err := r.readRows(ctx, labelsets.Ranges(r.layout, r.partial(labelsIDs)), nil); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, labelsID := range labelsIDs {
		for ref := range r.index.Sets(labelsID) {
			set := r.index.SetOf(ref)
			set.Dates = set.Dates.Join(dates[labelsID])
		}
	}
	return nil
}

// recallSeries returns once those of some series that are listed are in memory, where they stay at least until release is called.
func (r *replica) recallSeries(ctx context.Context, ids []keys.ID) (release func(), err error) {
	if len(ids) == 0 {
		return func() {}, nil
	}
	release = r.residency.pin(keys.LabelsIDs(ids))
	absent := r.partial(r.layout.SortedSets(r.absent(ids)))
	for some := range slices.Chunk(absent, recallSets) {
		if err := r.readRows(ctx, labelsets.Ranges(r.layout, some), nil); err != nil {
			release()
			return nil, fmt.Errorf("reading series from the table: %w", err)
		}
	}
	return release, nil
}

// absent returns the labels id of each of some series that is not in memory.
func (r *replica) absent(ids []keys.ID) (labelsIDs []uint64) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, id := range ids {
		if r.index.Get(id) == index.None {
			labelsIDs = append(labelsIDs, id.Labels)
		}
	}
	return labelsIDs
}

// partial returns those of some pinned label sets that are in the shard, and of which the table may have series that memory lacks.
func (r *replica) partial(labelsIDs []uint64) (partial []uint64) {
	if r.residency.hasEvery() {
		return nil
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, labelsID := range labelsIDs {
		if r.holds(labelsID) && !r.isWhole(labelsID) {
			partial = append(partial, labelsID)
		}
	}
	return partial
}

func (r *replica) holds(labelsID uint64) bool {
	return r.shard.Holds(r.layout.Partition(keys.ID{Labels: labelsID}))
}

// isWhole reports whether a label set's row has been read since the set came into memory. r.mu must be held.
func (r *replica) isWhole(labelsID uint64) bool {
	whole := false
	for ref := range r.index.Sets(labelsID) {
		if !r.index.SetOf(ref).Whole {
			return false
		}
		whole = true
	}
	return whole
}

// rowsToWrite returns those of some pinned sets of a backlog whose rows are to be written, as the keys of a map, and those
// among them that must be read first. One that has shrunk is read in any case, since it may have pages to empty.
func (r *replica) rowsToWrite(b *backlog, labelsIDs []uint64) (rows map[uint64]bool, unread []uint64) {
	hasEvery := r.residency.hasEvery()
	rows = map[uint64]bool{}
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, labelsID := range labelsIDs {
		if !r.needsRow(b, labelsID) {
			continue
		}
		rows[labelsID] = false
		changed := r.partitionOf(labelsID).unwritten[labelsID]
		shrunk := changed != nil && changed.shrunk
		isKnown := hasEvery || r.isWhole(labelsID)
		if shrunk || !isKnown {
			unread = append(unread, labelsID)
		}
	}
	return rows, unread
}

// readRows adds to memory the series of the shard in some rows of names, which a need or a pin must keep there. saw may be nil.
func (r *replica) readRows(ctx context.Context, ranges []table.Range, saw func(*labelsets.Row)) error {
	if len(ranges) == 0 {
		return nil
	}
	defer r.keepDeletes()()
	var page []*labelsets.Row
	err := labelsets.Each(ctx, r.table, r.ring, ranges, func(row *labelsets.Row) error {
		if !r.holds(row.LabelsID) {
			return nil
		}
		if saw != nil {
			saw(row)
		}
		page = append(page, row)
		if len(page) == recallSets {
			r.addRows(page)
			page = page[:0]
		}
		return nil
	})
	if err != nil {
		return err
	}
	r.addRows(page)
	return nil
}

// keepDeletes has the replica remember, until the result is called, every delete that the table may lack now.
// A scan may yet give such a series, however long the table has been without it by then.
func (r *replica) keepDeletes() (done func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	written := make([]int64, len(r.partitions))
	for i := range r.partitions {
		written[i] = r.partitions[i].written
	}
	r.recalls[&written] = true
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.recalls, &written)
	}
}

// addRows merges rows of names into the index, less the series that have been deleted since.
func (r *replica) addRows(rows []*labelsets.Row) {
	r.metrics.recalled.Add(float64(len(rows)))
	var ids []keys.ID // hashed before the lock is taken
	for _, row := range rows {
		row.EachSeries(r.ring, func(id keys.ID, _ *labelsets.Set, _ *labelsets.Class) { ids = append(ids, id) })
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, row := range rows {
		for i := range row.Sets {
			set := &row.Sets[i]
			r.addSet(set, ids[:len(set.Classes)])
			ids = ids[len(set.Classes):]
		}
		for ref := range r.index.Sets(row.LabelsID) {
			r.index.SetOf(ref).Whole = true
		}
	}
	r.countMemory()
}

// addSet merges a stored set, whose series have those ids, into the index. r.mu must be held.
func (r *replica) addSet(set *labelsets.Set, ids []keys.ID) {
	added := index.None
	for i, class := range set.Classes {
		id := ids[i]
		p := r.partitionOf(id.Labels)
		if p.deleted[id] >= class.Listed {
			continue
		}
		if ref := r.index.Get(id); ref != index.None {
			state := r.index.State(ref)
			state.Activity = max(state.Activity, class.Activity)
			state.Listed = min(state.Listed, class.Listed)
			continue
		}
		if added == index.None {
			added = r.index.Add(id, &gts.Series{App: set.App, Class: class.Name, Labels: set.Labels})
		} else {
			added = r.index.AddBeside(added, id.Class, class.Name)
		}
		*r.index.State(added) = index.State{Activity: class.Activity, Listed: class.Listed}
		p.series++
	}
}
