package scripts

import (
	"context"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// Update implements warpscript.Storage.
func (s *storage) Update(ctx context.Context, token string, series []*warpscript.Encoder) error {
	writes := make([]service.SeriesPoints, len(series))
	for i, e := range series {
		writes[i] = service.SeriesPoints{Class: e.Class, Labels: e.Labels, Points: &e.Points}
	}
	return s.ingress.Update(ctx, token, writes)
}

// Meta implements warpscript.Storage.
func (s *storage) Meta(ctx context.Context, token string, series []warpscript.Metadata, merge bool) error {
	changes := make([]service.SeriesAttributes, len(series))
	for i, m := range series {
		changes[i] = service.SeriesAttributes{Class: m.Class, Labels: m.Labels, Attributes: m.Attributes}
	}
	return s.ingress.SetAttributes(ctx, token, changes, merge)
}

// Deletable implements warpscript.Storage.
func (s *storage) Deletable(ctx context.Context, token, selector string, visit func(warpscript.Metadata) error) error {
	view, err := s.viewOf(ctx, token, auth.Delete)
	if err != nil {
		return err
	}
	parsed, err := gts.ParseStrictSelector(selector, "")
	if err != nil {
		return err
	}
	return eachMatch(ctx, view, query.Matching(parsed), func(found *record.Series) error {
		return visit(warpscript.MetadataOf(&found.Series))
	})
}

// Delete implements warpscript.Storage.
func (s *storage) Delete(ctx context.Context, token, selector string, span gts.Span) (int, error) {
	return s.ingress.Delete(ctx, token, selector, span)
}
