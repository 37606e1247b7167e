package erasure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// verifier checks that the table holds nothing of an erasure. It scans the cells themselves, since a read shows only
// that they are hidden.
type verifier struct {
	ledger  *Ledger
	table   table.Table
	layout  keys.Layout
	names   storedNames
	store   service.Store
	deletes *deletes.Publisher
	pacer   *pace.Pacer
}

// leftovers is the series of an erasure that the table is not done with.
type leftovers struct {
	// undeleted have not had its delete: the records that held it were lost.
	undeleted []keys.ID
	// unswept have a cell beneath its marker.
	unswept []keys.ID
	// named have a name from before it.
	named []keys.ID
}

// checkRemoved fails if the table holds anything of an erasure, whose deletes lie below ends and have been applied.
// Points written since are above its marker, and do not count. It has what it finds deleted or swept, for the next pass to see gone.
func (v *verifier) checkRemoved(ctx context.Context, e *Erasure, ends log.Offsets) error {
	var failures []error
	for _, target := range e.targets(v.layout) {
		var left leftovers
		for ids := range slices.Chunk(target.IDs, checkSeries) {
			some := record.Delete{IDs: ids, Span: target.Span}
			if err := v.pacer.Do(ctx, func() error { return v.findLeftovers(ctx, e, some, ends, &left) }); err != nil {
				return fmt.Errorf("scanning for what is left of erasure %s: %w", e.ID, err)
			}
		}
		failures = append(failures, left.failure(e.ID), v.clear(ctx, e, &left, target.Span))
	}
	return errors.Join(failures...)
}

// failure says what is left of an erasure, and is nil only if nothing is.
func (l *leftovers) failure(erasure string) error {
	var undeleted, held error
	if len(l.undeleted) > 0 {
		undeleted = fault.Unavailable.Errorf("erasure %s: %d series have not had its delete", erasure, len(l.undeleted))
	}
	if len(l.unswept) > 0 || len(l.named) > 0 {
		held = fault.Unavailable.Errorf("erasure %s: the table still holds cells of %d series and the names of %d",
			erasure, len(l.unswept), len(l.named))
	}
	return errors.Join(undeleted, held)
}

// clear publishes the lost deletes again, and has the Stores sweep again. Names go with the Directories' next checkpoint.
func (v *verifier) clear(ctx context.Context, e *Erasure, left *leftovers, span gts.Span) error {
	var failures []error
	if err := v.deleteAgain(ctx, e, left.undeleted, span); err != nil {
		failures = append(failures, fmt.Errorf("publishing deletes again: %w", err))
	}
	for partition, ids := range v.layout.ByPartition(left.unswept) {
		some := ids[:min(len(ids), loggedSeries)] // the next pass finds the rest
		if err := v.store.Upkeep(ctx, service.Upkeep{Partition: partition, Resweep: some}); err != nil {
			failures = append(failures, fmt.Errorf("sweeping partition %d again: %w", partition, err))
		}
	}
	return errors.Join(failures...)
}

// deleteAgain publishes an erasure's delete for some series that lack its marker, unless another Driver has purged it by now.
// Its markers may then have expired, and the delete would take later writes.
func (v *verifier) deleteAgain(ctx context.Context, e *Erasure, ids []keys.ID, span gts.Span) error {
	if len(ids) == 0 {
		return nil
	}
	if purged, err := v.ledger.isPurged(ctx, e.ID); err != nil || purged {
		return err
	}
	return v.deletes.Publish(ctx, ids, span)
}

// findLeftovers adds to left what remains of a part of an erasure.
func (v *verifier) findLeftovers(ctx context.Context, e *Erasure, target record.Delete, ends log.Offsets, left *leftovers) error {
	// A series' markers are in the row before its values, so the erasure's is known by the time that they come.
	markers := map[keys.ID]*cells.Header{}
	err := cells.EachHeader(ctx, v.table, markerAndValueRows(v.layout, target.IDs, target.Span), 0, func(h cells.Header) error {
		marker := markers[h.ID]
		switch {
		case !h.IsMarker():
			if marker != nil && h.Beneath(marker, target.Span) {
				left.unswept = append(left.unswept, h.ID)
			}
		case h.Span.Covers(target.Span) && h.Version >= e.floor(h.ID):
			highest := v.layout.Packed(ends[log.Data][v.layout.Partition(h.ID)] - 1)
			markers[h.ID] = ownMarker(marker, &h, highest)
		}
		return nil
	})
	if err != nil {
		return err
	}
	left.unswept = slices.Compact(left.unswept)
	for _, id := range target.IDs {
		if markers[id] == nil {
			left.undeleted = append(left.undeleted, id)
		}
	}
	if target.Span != gts.AllTime() {
		return nil
	}
	return v.findNames(ctx, target.IDs, markers, left)
}

// findNames adds to left those of some series that have a name from before the marker of their complete delete.
func (v *verifier) findNames(ctx context.Context, ids []keys.ID, markers map[keys.ID]*cells.Header, left *leftovers) error {
	listed, err := v.names.oldest(ctx, ids)
	if err != nil {
		return err
	}
	for _, id := range ids {
		marker := markers[id]
		version, isListed := listed[id]
		switch {
		case marker == nil: // counted as undeleted already
		case !isListed, version >= marker.ListedAfter():
		case marker.Version.Epoch() < v.layout.Epoch:
			// A Store saw the delete before its topic was lost, and no Directory did or now will.
			left.undeleted = append(left.undeleted, id)
		default:
			left.named = append(left.named, id)
		}
	}
	return nil
}

// ownMarker chooses between two markers that cover an erasure's span, of which the first may be nil. highest is the
// highest version that the erasure's own can have. The newest up to there is the erasure's own or covers it. If there
// is none, the oldest of the later ones has replaced it.
func ownMarker(a, b *cells.Header, highest keys.Version) *cells.Header {
	if a == nil {
		return b
	}
	older, newer := a, b
	if a.Version > b.Version {
		older, newer = b, a
	}
	if newer.Version <= highest {
		return newer
	}
	return older
}
