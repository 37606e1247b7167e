package erasure

import (
	"context"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// longestActivityLag is the most that a series' last activity can lag behind its last write.
const longestActivityLag = time.Hour

// reapplier applies an erasure that came in a backup to what this deployment holds from before it.
type reapplier struct {
	topic    *control.Topic
	ledger   *Ledger
	hider    *Hider
	querier  *query.Querier
	log      log.Log
	ring     *keys.Ring
	layout   keys.Layout
	deadline time.Duration
}

// reapply hides what an erasure has erased elsewhere, as far as this deployment holds it.
// If it holds none, the erasure is as far here as it was there.
func (r *reapplier) reapply(ctx context.Context, e Erasure, found *findings) error {
	for part := range e.parts {
		if err := r.choose(ctx, &e, part, found); err != nil {
			return err
		}
	}
	// e.reapplied also holds the targets of an earlier pass that was cut off, whose series may be gone by now.
	if len(e.reapplied) > 0 || e.original.State == receipt.Requested {
		_, err := r.hider.hide(ctx, e)
		return err
	}

	e.State = e.original.State
	e.Hidden = e.original.Hidden
	e.Removed = e.original.Removed
	e.Purged = e.original.Purged
	e.Earlier = nil
	_, err := r.ledger.enter(ctx, e)
	return err
}

// choose adds to e what one of its parts deletes here.
func (r *reapplier) choose(ctx context.Context, e *Erasure, part int, found *findings) error {
	targets, err := r.olderThan(ctx, e, part, found)
	if err != nil {
		return err
	}
	for span, ids := range targets {
		if err := r.addTargets(ctx, e, ids, span); err != nil {
			return err
		}
		staysListed := span != gts.AllTime()
		if e.parts[part].span == gts.AllTime() && staysListed {
			if err := r.clearAttributes(ctx, ids, found); err != nil {
				return err
			}
		}
	}
	return nil
}

// addTargets logs that an erasure deletes a span of some series here, and adds that to e. It is logged before it is
// deleted, so that whichever Driver comes next checks it.
func (r *reapplier) addTargets(ctx context.Context, e *Erasure, ids []keys.ID, span gts.Span) error {
	for some := range slices.Chunk(ids, loggedSeries) {
		target := record.Delete{IDs: some, Span: span}
		if err := r.hider.checkOutranked(ctx, target); err != nil {
			return err
		}
		reapplied := &proto.Reapplied{Erasure: e.ID, Target: target.Proto()}
		if err := r.topic.Publish(ctx, &proto.Control{Reapplied: reapplied}); err != nil {
			return err
		}
		e.reapplied = append(slices.Clip(e.reapplied), target) // a new slice, since e shares the old one with the ledger
	}
	return nil
}

// olderThan returns, by span, the series in which that span is to be deleted for a part: what is older than the erasure, and no
// more. A series that has been written to here since keeps those points.
func (r *reapplier) olderThan(ctx context.Context, e *Erasure, part int, found *findings) (map[gts.Span][]keys.ID, error) {
	erased := e.parts[part].span
	var ids []keys.ID
	older := map[keys.ID]gts.Span{}
	for _, s := range found.byPart[partKey{erasure: e.ID, index: part}] {
		span := e.writtenBefore(s)
		restored, wasRestored := found.restored[s.id]
		if wasRestored {
			span = span.Join(restored.Span)
		}
		if wasRestored || !span.Empty() {
			ids = append(ids, s.id)
			older[s.id] = span.Intersect(erased)
		}
	}

	targets := map[gts.Span][]keys.ID{}
	err := r.querier.ForAllApps(found.ends).EachBatch(ctx, ids, query.Hints{}, func(ctx context.Context, batch *query.Batch) error {
		counts, err := batch.Count(ctx, erased)
		if err != nil {
			return err
		}
		for i, id := range batch.IDs {
			if span, needed := spanToDelete(erased, older[id], counts[i]); needed {
				targets[span] = append(targets[span], id)
			}
		}
		return nil
	})
	return targets, err
}

// spanToDelete returns what to delete of a series, if anything. has is its points within the erased span, and older
// the part of that span in which they predate the erasure.
func spanToDelete(erased, older gts.Span, has cells.Count) (span gts.Span, needed bool) {
	switch {
	case has.Points == 0: // only a name can be left, and only a complete erasure takes that
		return erased, erased == gts.AllTime()
	case older.Covers(has.Span):
		return erased, true
	default:
		return older, older.Overlaps(has.Span)
	}
}

// writtenBefore returns the times of the points that a series was given here before an erasure was made elsewhere.
// When a point was written is not recorded, so where the series may have been written to since, its own time stands for that.
func (e *Erasure) writtenBefore(s reached) gts.Span {
	switch {
	case s.lastActivity.Add(longestActivityLag).Before(e.Requested):
		return gts.AllTime()
	case e.rolledBack || s.lastActivity.Before(e.Requested):
		return gts.AllTime().Before(e.Requested.Add(time.Millisecond).UnixMicro())
	default:
		return gts.Nothing()
	}
}

// clearAttributes takes from series that stay listed the attributes that a restore gave them.
func (r *reapplier) clearAttributes(ctx context.Context, ids []keys.ID, found *findings) error {
	var records []log.Record
	for _, id := range ids {
		if found.restored[id].HasAttributes {
			change := record.Metadata{Changes: []record.Change{{ID: id}}}
			records = append(records, change.Seal(r.ring, r.layout.Partition(id)))
		}
	}
	ctx, cancel := context.WithTimeout(ctx, r.deadline)
	defer cancel()
	return r.log.Append(ctx, records)
}
