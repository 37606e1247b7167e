package ingress

import (
	"context"
	"iter"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/pkg/gts"
)

// Update implements service.Ingress.
func (in *Ingress) Update(ctx context.Context, token string, series []service.SeriesPoints) error {
	return in.UpdateFrom(ctx, token, each(series))
}

// UpdateFrom implements service.StreamingIngress.
func (in *Ingress) UpdateFrom(ctx context.Context, token string, all iter.Seq2[service.SeriesPoints, error]) error {
	return in.warp10.UpdateFrom(ctx, token, all)
}

// SetAttributes implements service.Ingress.
func (in *Ingress) SetAttributes(ctx context.Context, token string, series []service.SeriesAttributes, merge bool) error {
	return in.SetAttributesFrom(ctx, token, each(series), merge)
}

// SetAttributesFrom implements service.StreamingIngress.
func (in *Ingress) SetAttributesFrom(ctx context.Context, token string, all iter.Seq2[service.SeriesAttributes, error], merge bool) error {
	return in.warp10.SetAttributesFrom(ctx, token, all, merge)
}

// Delete implements service.Ingress.
func (in *Ingress) Delete(ctx context.Context, token, selector string, span gts.Span) (int, error) {
	return in.warp10.Delete(ctx, token, selector, span)
}

// UpdateLines implements service.Ingress.
func (in *Ingress) UpdateLines(ctx context.Context, token string, lines []byte, merge bool) error {
	return in.warp10.UpdateLines(ctx, token, lines, merge)
}

// PutLines implements service.Ingress.
func (in *Ingress) PutLines(ctx context.Context, token string, lines []byte) (service.PutOutcome, error) {
	return in.openTSDB.PutLines(ctx, token, lines)
}

// each returns a sequence that cannot fail.
func each[T any](all []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, one := range all {
			if !yield(one, nil) {
				return
			}
		}
	}
}
