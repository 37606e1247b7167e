package erasure

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// A purge flushes every head of its partitions, and so makes small cells.
// The next one waits restFactor times as long as it took, up to longestRest.
const (
	restFactor  = 2
	longestRest = time.Hour
)

// purgedTogether is how many erasures share the scans and compactions of a purge, and so its failure.
const purgedTogether = 1024

// The two kinds of plain delete, as state.EachUnpurged takes them.
const (
	completeDeletes = true
	rangeDeletes    = false
)

// purger is the Driver's stage from removed to purged. It purges what plain deletes have removed too. It is for one goroutine.
type purger struct {
	ledger        *Ledger
	stragglers    *stragglers
	settler       *settler
	verifier      *verifier
	names         storedNames
	querier       *query.Querier
	holds         *holds.Holds
	table         table.Table
	layout        keys.Layout
	pacer         *pace.Pacer
	deletesWithin time.Duration
	now           func() time.Time

	// lastPurge is how long the last purge took.
	lastPurge time.Duration
	// allDated says that no series was undated before this pass emptied the log.
	allDated bool
}

// spans holds what is to be purged of each series.
type spans map[keys.ID]gts.Span

func (s spans) add(d record.Delete) {
	for _, id := range d.IDs {
		span := d.Span
		if before, known := s[id]; known {
			span = span.Join(before)
		}
		s[id] = span
	}
}

// unpurged is some deletes that Stores have applied, whoever asked for them, with the cells that say they are not purged.
type unpurged struct {
	spans spans
	cells []table.Cell
}

// pass takes out of the log and the table's files what some erasures have removed, and what deletes that are due have.
//
// Complete deletes are due at once if there is an erasure, and go first: their series have no names left to match, and
// may have been the person's.
func (p *purger) pass(ctx context.Context, erasures []Erasure) error {
	began := p.now()
	due, err := p.deletesAreDue(ctx)
	if err != nil {
		return err
	}
	if !due && len(erasures) == 0 {
		return nil
	}

	if len(erasures) > 0 {
		if err := p.stragglers.catch(ctx, erasures); err != nil {
			return err
		}
		if err := p.holds.PurgeSelectors(ctx); err != nil {
			return fmt.Errorf("purging the selectors of lifted holds: %w", err)
		}
		// A complete delete has its cell only once it is applied, and may be in any partition.
		if err := p.settler.applyDeletes(ctx); err != nil {
			return err
		}
	}

	// The deletes are gathered before the log is emptied, so each of them has been swept by the time that its cell goes.
	var ranges unpurged
	if due {
		ranges, err = p.gather(ctx, rangeDeletes)
		if err != nil {
			return err
		}
	}
	complete, err := p.gather(ctx, completeDeletes)
	if err != nil {
		return err
	}
	if err := p.lookForUndated(ctx); err != nil {
		return err
	}
	ends, err := p.settler.emptyLog(ctx, p.settler.partitionsOf(erasures, complete.spans, ranges.spans))
	if err != nil {
		return err
	}

	var failures []error // one that fails must not hold up the others
	failures = append(failures, p.purgeDeletes(ctx, complete, ends))
	for some := range slices.Chunk(erasures, purgedTogether) {
		failures = append(failures, p.purgeErasures(ctx, some, ends))
	}
	failures = append(failures, p.purgeDeletes(ctx, ranges, ends))

	p.rest(ctx, p.now().Sub(began))
	return errors.Join(failures...)
}

// lookForUndated sets p.allDated.
func (p *purger) lookForUndated(ctx context.Context) error {
	ends, err := p.settler.topic.CatchUp(ctx)
	if err != nil {
		return err
	}
	undated, err := p.querier.ForAllApps(ends).Count(ctx, query.Undated())
	if err != nil {
		return fmt.Errorf("counting the undated series: %w", err)
	}
	p.allDated = undated == 0
	return nil
}

// rest waits after a purge that took that long. The shorter of the last two counts, so that one which was held up by
// an outage does not hold up the next.
func (p *purger) rest(ctx context.Context, took time.Duration) {
	usual := min(took, p.lastPurge)
	p.lastPurge = took
	wait.Sleep(ctx, min(longestRest, restFactor*usual))
}

// deletesAreDue reports whether a plain delete has waited for half of its time.
func (p *purger) deletesAreDue(ctx context.Context) (bool, error) {
	found := errors.New("one is due")
	by := p.now().Add(-p.deletesWithin / 2)
	for _, kind := range []bool{completeDeletes, rangeDeletes} {
		err := state.EachUnpurged(ctx, p.table, kind, by, func(table.Cell, record.Delete) error { return found })
		if errors.Is(err, found) {
			return true, nil
		}
		if err != nil {
			return false, fmt.Errorf("looking for deletes that are due: %w", err)
		}
	}
	return false, nil
}

// gather returns the completeDeletes, or the rangeDeletes, that are not purged, whatever the clock of their Store said.
func (p *purger) gather(ctx context.Context, kind bool) (unpurged, error) {
	all := unpurged{spans: spans{}}
	err := state.EachUnpurged(ctx, p.table, kind, time.UnixMilli(math.MaxInt64/2), func(cell table.Cell, deleted record.Delete) error {
		all.spans.add(deleted)
		all.cells = append(all.cells, cell)
		return nil
	})
	if err != nil {
		return unpurged{}, fmt.Errorf("listing the deletes to purge: %w", err)
	}
	return all, nil
}

// purgeErasures enters as purged those of some erasures of which the table's files then hold nothing. Their partitions must start
// at ends or later.
func (p *purger) purgeErasures(ctx context.Context, erasures []Erasure, ends log.Offsets) error {
	// They are checked again, since a replay may have written their cells anew after they were removed.
	removed, unremoved := p.verifier.removedOf(ctx, erasures, ends)
	erased := spans{}
	for _, e := range removed {
		for _, target := range e.targets(p.layout) {
			erased.add(target)
		}
	}
	if err := p.purgeTable(ctx, erased, ends); err != nil {
		return errors.Join(unremoved, fmt.Errorf("purging %d erasures, from %s on: %w", len(removed), removed[0].ID, err))
	}
	return errors.Join(unremoved, p.ledger.advanceAll(ctx, removed, receipt.Purged))
}

// purgeDeletes purges some plain deletes, and only then removes the cells that say they are still to do.
func (p *purger) purgeDeletes(ctx context.Context, todo unpurged, ends log.Offsets) error {
	if len(todo.spans) == 0 {
		return nil
	}
	if err := p.purgeTable(ctx, todo.spans, ends); err != nil {
		return fmt.Errorf("purging deletes: %w", err)
	}
	if err := p.table.Delete(ctx, table.Meta, todo.cells); err != nil {
		return fmt.Errorf("recording that deletes are purged: %w", err)
	}
	return nil
}

// purgeTable compacts away the dead cells, from below ends, of some series. It finds nothing to compact
// where the same files have been compacted earlier in the pass.
func (p *purger) purgeTable(ctx context.Context, deleted spans, ends log.Offsets) error {
	sorted := p.layout.Sorted(slices.Collect(maps.Keys(deleted)))
	for ids := range slices.Chunk(sorted, checkSeries) {
		var values []table.Range
		var unlisted []keys.ID
		for _, id := range ids {
			values = cells.AppendPointRows(values, p.layout, id, deleted[id])
			if deleted[id] == gts.AllTime() {
				unlisted = append(unlisted, id)
			}
		}
		if err := p.pacer.Do(ctx, func() error { return p.purgeRows(ctx, values, unlisted, ends) }); err != nil {
			return err
		}
	}
	return nil
}

// purgeRows is purgeTable for some rows of values, and for what family m has of some unlisted series.
func (p *purger) purgeRows(ctx context.Context, values []table.Range, unlisted []keys.ID, ends log.Offsets) error {
	// The postings go first, so that one compaction of a region does for all. An undated series is in no row, and may yet need them.
	var gone periods.Gone
	if p.allDated {
		var err error
		gone, err = p.names.emptied(ctx, unlisted)
		if err != nil {
			return err
		}
	}
	if err := gone.Remove(ctx, p.table, p.layout); err != nil {
		return err
	}
	if err := p.table.Purge(ctx, table.Values, values, p.highestBelow(ends[log.Data])); err != nil {
		return err
	}
	if err := p.table.Purge(ctx, table.Meta, nameRows(p.layout, unlisted), p.highestBelow(ends[log.Metadata])); err != nil {
		return err
	}
	return gone.Purge(ctx, p.table, p.layout)
}

// highestBelow returns, for a row of a series or of names, the highest version that the records below the ends of a topic can give it.
func (p *purger) highestBelow(ends []int64) func(row []byte) keys.Version {
	return func(row []byte) keys.Version {
		labelsID, _ := keys.LabelsIDOf(row) // no other rows are purged
		return p.layout.Packed(ends[p.layout.Partition(keys.ID{Labels: labelsID})] - 1)
	}
}
