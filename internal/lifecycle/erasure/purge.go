package erasure

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/lifecycle/receipt"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// A purge flushes every head, and so makes small cells. The next one waits restFactor times as long as it took, within limits.
	// The shorter of the last two counts, so that one which was held up by an outage does not hold up the next.
	restFactor  = 2
	longestRest = time.Hour
	// deletePolls is how often in each --purge-deletes-within the Driver looks for deletes that are due.
	deletePolls = 20
)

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

// deletes is some deletes that Stores have applied, whoever asked for them, with the cells that say they are not purged.
type deletes struct {
	spans spans
	cells []table.Cell
}

// purge takes out of the log and the table's files what some erasures have removed, and what deletes that are due have.
//
// Complete deletes are due at once if there is an erasure, and go first: their series have no names left to match, and may have been the person's.
func (d *Driver) purge(ctx context.Context, erasures []Erasure) error {
	began := time.Now()
	due, err := d.deletesAreDue(ctx)
	if err != nil || (!due && len(erasures) == 0) {
		return err
	}
	var ranges deletes
	if due {
		if ranges, err = d.gather(ctx, false); err != nil {
			return err
		}
	}
	complete, err := d.gather(ctx, true)
	if err != nil {
		return err
	}
	if err := d.catchAllStragglers(ctx, erasures); err != nil {
		return err
	}
	ends, err := d.emptyLog(ctx)
	if err != nil {
		return err
	}
	// Those that the Stores had yet to apply are purged too. Their cells stay, since the newest of them may not be swept yet.
	all, err := d.gather(ctx, true)
	if err != nil {
		return err
	}
	complete.spans = all.spans

	err = d.purgeDeletes(ctx, &complete, ends)
	for _, e := range erasures { // one that fails must not hold up the others
		err = errors.Join(err, d.purgeErasure(ctx, e, ends))
	}
	err = errors.Join(err, d.purgeDeletes(ctx, &ranges, ends))

	before := d.lastPurge
	d.lastPurge = time.Since(began)
	wait.Sleep(ctx, min(longestRest, restFactor*min(before, d.lastPurge)))
	return err
}

// deletesAreDue reports whether a delete has waited for half of its time.
func (d *Driver) deletesAreDue(ctx context.Context) (bool, error) {
	due := errors.New("one is due")
	by := time.Now().Add(-d.config.PurgeDeletesWithin / 2)
	for _, complete := range []bool{true, false} {
		err := state.EachUnpurged(ctx, d.Table, complete, by, func(table.Cell, record.Delete) error { return due })
		if errors.Is(err, due) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

// gather returns the complete deletes, or the range deletes, that are not purged.
func (d *Driver) gather(ctx context.Context, complete bool) (deletes, error) {
	all := deletes{spans: spans{}}
	err := state.EachUnpurged(ctx, d.Table, complete, time.Now(), func(cell table.Cell, deleted record.Delete) error {
		all.spans.add(deleted)
		all.cells = append(all.cells, cell)
		return nil
	})
	return all, err
}

// emptyLog has everything swept, flushed and trimmed, and returns the offsets below which the log holds nothing.
// Until then a replay could write the cells again. It flushes every partition, as standalone's share their files.
func (d *Driver) emptyLog(ctx context.Context) (log.Offsets, error) {
	ends, err := d.settle(ctx, nil, true)
	if err != nil {
		return ends, err
	}
	starts, err := d.Log.Starts(ctx)
	if err != nil {
		return ends, err
	}
	for _, topic := range []log.Topic{log.Data, log.Metadata} {
		for partition, end := range ends[topic] {
			if start := starts[topic][partition]; start < end {
				return ends, fault.Unavailable.Errorf("%s partition %d starts at offset %d, not yet at %d", topic, partition, start, end)
			}
		}
	}
	return ends, nil
}

func (d *Driver) purgeErasure(ctx context.Context, e Erasure, ends log.Offsets) error {
	if err := d.checkRemoved(ctx, &e, ends); err != nil {
		return err
	}
	erased := spans{}
	for _, t := range e.targets(d.Layout) {
		erased.add(t)
	}
	if err := d.purgeTable(ctx, erased, ends); err != nil {
		return err
	}
	_, err := d.Ledger.advance(ctx, e, receipt.Purged)
	return err
}

func (d *Driver) purgeDeletes(ctx context.Context, all *deletes, ends log.Offsets) error {
	if len(all.spans) == 0 {
		return nil
	}
	if err := d.purgeTable(ctx, all.spans, ends); err != nil {
		return err
	}
	return d.Table.Delete(ctx, table.Meta, all.cells)
}

// purgeTable compacts away the dead cells, from below ends, of some series. It finds nothing to compact
// where the same files have been compacted earlier in the pass.
func (d *Driver) purgeTable(ctx context.Context, deleted spans, ends log.Offsets) error {
	below := func(topic log.Topic) func([]byte) keys.Version {
		return func(row []byte) keys.Version {
			id, _, _ := keys.ParseRow(row) // every row of these ranges is a series'
			return d.Layout.Packed(ends[topic][d.Layout.Partition(id)] - 1)
		}
	}
	for ids := range slices.Chunk(d.Layout.Sorted(slices.Collect(maps.Keys(deleted))), checkSeries) {
		var values []table.Range
		var unlisted []keys.ID
		for _, id := range ids {
			values = append(values, cells.ValueRows(d.Layout, id, deleted[id]))
			if deleted[id] == gts.AllTime() {
				unlisted = append(unlisted, id)
			}
		}
		err := d.pacer.Do(ctx, func() error {
			if err := d.Table.Purge(ctx, table.Values, values, below(log.Data)); err != nil {
				return err
			}
			return d.Table.Purge(ctx, table.Meta, d.seriesRows(unlisted), below(log.Metadata))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
