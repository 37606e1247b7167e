package service

import (
	"context"

	"github.com/weftdb/weft/pkg/gts"
)

// SeriesPoints is points to write to a series.
type SeriesPoints struct {
	Class  string
	Labels gts.Labels
	Points *gts.Points
}

// SeriesAttributes is attributes to give a series.
type SeriesAttributes struct {
	Class              string
	Labels, Attributes gts.Labels
}

// Ingress takes the writes that a server makes for a client. Each meets every check and limit that the client's own
// request would, under its token. Nothing that a call is given is changed or kept.
type Ingress interface {
	// Update returns once the points are durable. If it refuses any, it stores none.
	Update(ctx context.Context, token string, series []SeriesPoints) error
	// SetAttributes replaces the attributes of some series, or merges into them.
	SetAttributes(ctx context.Context, token string, series []SeriesAttributes, merge bool) error
	// Delete deletes a span of the series that a selector matches, and returns how many they are.
	Delete(ctx context.Context, token, selector string, span gts.Span) (int, error)
}
