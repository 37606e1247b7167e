package service

import (
	"context"
	"iter"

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

// PutOutcome says which of OpenTSDB's lines were not stored.
type PutOutcome struct {
	// Refusals says what is wrong with each bad line, in their order. Of very many it has only the first.
	Refusals []string
	// OverLimit is set if points of new series were dropped for the app's limit.
	OverLimit string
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
	// UpdateLines is Update for a few MiB at most of the lines that /api/v0/update takes. merge is for their attributes.
	UpdateLines(ctx context.Context, token string, lines []byte, merge bool) error
	// PutLines stores the good ones among a few MiB at most of OpenTSDB's lines, each as it follows telnet's put.
	PutLines(ctx context.Context, token string, lines []byte) (PutOutcome, error)
}

// StreamingIngress also takes a request piece by piece as it arrives, so that one of any size needs bounded memory.
// A piece is valid only until the next. If the sequence gives an error, the call stores nothing and returns it.
type StreamingIngress interface {
	Ingress
	// UpdateFrom is Update. A series may come in several pieces.
	UpdateFrom(ctx context.Context, token string, all iter.Seq2[SeriesPoints, error]) error
	// SetAttributesFrom is SetAttributes.
	SetAttributesFrom(ctx context.Context, token string, all iter.Seq2[SeriesAttributes, error], merge bool) error
}
