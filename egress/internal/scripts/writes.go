package scripts

import (
	"context"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// Update implements warpscript.Storage.
func (s *Storage) Update(ctx context.Context, token string, series []*warpscript.Encoder) error {
	writes := make([]service.SeriesPoints, len(series))
	for i, e := range series {
		writes[i] = service.SeriesPoints{Class: e.Class, Labels: e.Labels, Points: &e.Points}
	}
	return s.Ingress.Update(ctx, token, writes)
}

// Meta implements warpscript.Storage.
func (s *Storage) Meta(ctx context.Context, token string, series []warpscript.Metadata, merge bool) error {
	changes := make([]service.SeriesAttributes, len(series))
	for i, m := range series {
		changes[i] = service.SeriesAttributes{Class: m.Class, Labels: m.Labels, Attributes: m.Attributes}
	}
	return s.Ingress.SetAttributes(ctx, token, changes, merge)
}

// Deletable implements warpscript.Storage.
func (s *Storage) Deletable(ctx context.Context, token, selector string, visit func(warpscript.Metadata) error) error {
	caller, err := s.Guard.Admit(ctx, token, auth.Delete)
	if err != nil {
		return err
	}
	q := query.QueryOf(caller)
	if q.Selector, err = gts.ParseStrictSelector(selector, ""); err != nil {
		return err
	}
	return s.find(ctx, &q, visit)
}

// Delete implements warpscript.Storage.
func (s *Storage) Delete(ctx context.Context, token, selector string, span gts.Span) (int, error) {
	return s.Ingress.Delete(ctx, token, selector, span)
}
