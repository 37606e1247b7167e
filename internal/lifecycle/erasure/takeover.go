package erasure

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/lifecycle/receipt"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// longestActivityLag is the most that a series' last activity can lag behind its last write.
const longestActivityLag = time.Hour

// found is a series that an erasure reaches.
type found struct {
	id           keys.ID
	lastActivity time.Time
}

// takeOver hides the erasures that came in a backup, and those whose Eraser has not.
func (d *Driver) takeOver(ctx context.Context, all []Erasure) error {
	due := slices.DeleteFunc(all, func(e Erasure) bool { return !e.Restored && time.Since(e.seen) < takeOverDeadlines*d.Deadline })
	if len(due) == 0 {
		brief, cancel := context.WithTimeout(ctx, d.Deadline/10)
		defer cancel()
		_ = d.Ledger.changed.Until(brief, func() bool { // the time is up sooner or later
			return slices.ContainsFunc(d.Ledger.Waiting(receipt.Requested), func(e Erasure) bool { return e.Restored })
		})
		return nil
	}
	if err := awaitFrames(ctx, d.Deployment); err != nil {
		return err
	}
	ends, err := d.Guard.CatchUp(ctx)
	if err != nil {
		return err
	}
	matches, brought, err := d.search(ctx, due, ends)
	if err != nil {
		return err
	}
	for _, e := range due { // one that fails must not hold up the others
		if e.Restored {
			err = errors.Join(err, d.reapply(ctx, e, ends, matches[e.ID], brought))
			continue
		}
		ids := make([]keys.ID, len(matches[e.ID]))
		for i, s := range matches[e.ID] {
			ids[i] = s.id
		}
		_, failure := d.hideWith(ctx, e, ends, ids)
		err = errors.Join(err, failure)
	}
	return err
}

// search returns the listed series that each erasure reaches, in row order, and what restores have brought of those.
func (d *Driver) search(ctx context.Context, erasures []Erasure, ends log.Offsets) (map[string][]found, map[keys.ID]restored, error) {
	filter, err := newFilter(d.Ring, erasures)
	if err != nil {
		return nil, nil, err
	}
	apps := map[string]bool{}
	for _, e := range erasures {
		apps[e.App] = true
	}
	matches, reached := map[string][]found{}, map[keys.ID]bool{}
	for app := range apps {
		err := d.eachSeries(ctx, app, ends, func(s *record.Series) {
			for _, e := range filter.reaching(&s.Series) {
				matches[e.ID] = append(matches[e.ID], found{s.ID, time.UnixMilli(s.LastActivity)})
				reached[s.ID] = true
			}
		})
		if err != nil {
			return nil, nil, err
		}
	}
	if len(reached) == 0 {
		return nil, nil, nil
	}
	brought, err := restoredOf(ctx, d.Deployment, reached)
	return matches, brought, err
}

// reapply hides what an erasure that came in a backup has erased, as far as this deployment holds it.
// If it holds none, the erasure is as far here as it was there.
func (d *Driver) reapply(ctx context.Context, e Erasure, ends log.Offsets, matches []found, brought map[keys.ID]restored) error {
	targets, err := d.olderThan(ctx, &e, ends, matches, brought)
	if err != nil {
		return err
	}
	for span, ids := range targets {
		for some := range slices.Chunk(ids, loggedSeries) {
			target := record.Delete{IDs: some, Span: span}
			if err := d.checkOutranked(ctx, target); err != nil {
				return err
			}
			if err := d.Guard.Publish(ctx, &proto.Control{Reapplied: &proto.Reapplied{Erasure: e.ID, Target: target.Proto()}}); err != nil {
				return err
			}
			e.reapplied = append(slices.Clip(e.reapplied), target)
		}
		if e.Span() == gts.AllTime() && span != gts.AllTime() {
			if err := d.clearAttributes(ctx, ids, brought); err != nil {
				return err
			}
		}
	}
	if len(e.reapplied) > 0 || e.original.State == receipt.Requested {
		_, err := d.hide(ctx, e)
		return err
	}
	e.State, e.Hidden, e.Removed, e.Purged = e.original.State, e.original.Hidden, e.original.Removed, e.original.Purged
	e.Earlier = nil
	_, err = d.Ledger.enter(ctx, e)
	return err
}

// olderThan returns, by span, the series in which that span is to be deleted: what is older than the erasure, and no
// more. A series that has been written to here since keeps those points.
func (d *Driver) olderThan(ctx context.Context, e *Erasure, ends log.Offsets, matches []found, brought map[keys.ID]restored) (map[gts.Span][]keys.ID, error) {
	var ids []keys.ID
	older := map[keys.ID]gts.Span{}
	for _, s := range matches {
		span := e.writtenBefore(s)
		r, wasRestored := brought[s.id]
		if wasRestored {
			span = span.Join(r.span)
		}
		if wasRestored || !span.Empty() {
			ids, older[s.id] = append(ids, s.id), span.Intersect(e.Span())
		}
	}

	targets := map[gts.Span][]keys.ID{}
	return targets, d.EachBatch(ctx, ends, ids, e.Span(), func(reader *cells.Reader, batch []cells.Target) error {
		counts, err := reader.Count(ctx, batch)
		for i, has := range counts {
			span := older[batch[i].ID]
			switch {
			case has.Points == 0 && e.Span() != gts.AllTime():
				continue
			case has.Points == 0 || span.Covers(has.Span):
				span = e.Span()
			case !span.Overlaps(has.Span):
				continue
			}
			targets[span] = append(targets[span], batch[i].ID)
		}
		return err
	})
}

// writtenBefore returns the times of the points that a series was given here before an erasure was made elsewhere.
// When a point was written is not recorded, so where the series may have been written to since, its own time stands for that.
func (e *Erasure) writtenBefore(s found) gts.Span {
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
func (d *Driver) clearAttributes(ctx context.Context, ids []keys.ID, brought map[keys.ID]restored) error {
	var records []log.Record
	for _, id := range ids {
		if brought[id].hasAttributes {
			change := record.Metadata{Changes: []record.Change{{ID: id}}}
			records = append(records, change.Seal(d.Ring, d.Layout.Partition(id)))
		}
	}
	ctx, cancel := d.Within(ctx)
	defer cancel()
	return d.Log.Append(ctx, records)
}
