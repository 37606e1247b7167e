package appender

import (
	"context"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Delete deletes a span of the selected series and of their annotations; with all of time it unlists them too.
// It hands deleted each page of series once their delete is durable. After an error, more may have been deleted.
func (a *Appender) Delete(
	ctx context.Context, caller *auth.Caller, selection query.Selection, span gts.Span, deleted func([]*record.Series) error,
) error {
	view := a.querier.For(caller)
	return view.Find(ctx, selection, func(page []*record.Series) error {
		ids, err := view.WithCompanions(ctx, record.IDs(page))
		if err != nil {
			return err
		}
		if err := a.deletes.Publish(ctx, ids, span); err != nil {
			return err
		}
		a.metrics.deleted.Add(float64(len(page)))
		return deleted(page)
	})
}

// DeleteAnnotations deletes those annotations of a series that start in a span. The series must be within the caller's reach.
func (a *Appender) DeleteAnnotations(ctx context.Context, series keys.ID, span gts.Span) error {
	return a.deletes.Publish(ctx, []keys.ID{series.Companion()}, span)
}
