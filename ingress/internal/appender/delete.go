package appender

import (
	"context"
	"fmt"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Delete deletes a span of the selected series and of their annotations; with all of time it unlists them too.
// It hands deleted each page of series once their delete is durable. After an error, more may have been deleted.
// If a legal hold is on any of it, nothing is.
func (a *Appender) Delete(
	ctx context.Context, caller *auth.Caller, selection query.Selection, span gts.Span, deleted func([]*record.Series) error,
) error {
	if err := a.checkOn(limits.Delete); err != nil {
		return err
	}
	if err := a.holds.CheckSelected(ctx, caller, selection, span); err != nil {
		return fmt.Errorf("nothing was deleted: %w", err)
	}
	view := a.querier.For(caller)
	return view.Find(ctx, selection, func(page []*record.Series) error {
		ids, err := view.WithCompanions(ctx, record.IDs(page))
		if err != nil {
			return err
		}
		// A hold, or a series under one, may have come since the delete began.
		if err := a.holds.Check(ctx, caller, ids, span); err != nil {
			return err
		}
		view.Access().Did(ctx, audit.Delete, "", 0)
		if err := a.deletes.Publish(ctx, ids, span); err != nil {
			return err
		}
		a.metrics.deleted.Add(float64(len(page)))
		return deleted(page)
	})
}

// DeleteAnnotations deletes those annotations of some series that start in a span, or none if a legal hold is on any.
// The series must be within the caller's reach.
func (a *Appender) DeleteAnnotations(ctx context.Context, caller *auth.Caller, series []keys.ID, span gts.Span) error {
	if err := a.checkOn(limits.Delete); err != nil {
		return err
	}
	var ids []keys.ID
	for _, id := range series {
		ids = append(ids, id.Companion())
	}
	if err := a.holds.Check(ctx, caller, ids, span); err != nil {
		return fmt.Errorf("nothing was deleted: %w", err)
	}
	view := a.querier.For(caller)
	if _, err := view.IDs(ctx, query.Among(view.Sorted(ids))); err != nil { // which tells the audit trail whose they are
		return err
	}
	view.Access().Did(ctx, audit.Delete, "", 0)
	return a.deletes.Publish(ctx, ids, span)
}
