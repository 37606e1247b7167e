package warpscript

import (
	"context"
	"time"

	"github.com/weftdb/weft/pkg/gts"
)

// Storage is where series are kept. Each call brings a token, which it checks. It must be safe for concurrent use.
type Storage interface {
	// Inspect says what a token allows, or why it is refused.
	Inspect(ctx context.Context, token string) (Grant, error)
	// Find visits the series that a selector matches, in an order that is the same each time, until visit fails.
	Find(ctx context.Context, token string, selector gts.Selector, visit func(Metadata) error) error
	// Read visits the points that some series have in a span. Those of one series come in sorted blocks, the newest
	// block first, until visit returns false; those of different series may come at the same time. A block is valid
	// during the call. Lazy says that visit is likely to stop early.
	Read(ctx context.Context, token string, series []Metadata, span gts.Span, lazy bool, visit func(series int, block *gts.Points) (more bool, err error)) error
	// Write stores points. With attributes it also sets those of each series, which are merged in if merge.
	Write(ctx context.Context, token string, series []*Encoder, attributes, merge bool) error
	// Delete removes a span of the series that a selector matches, or with all of time the series, and returns how
	// many there were. If there are more than most it fails and removes nothing.
	Delete(ctx context.Context, token string, selector gts.Selector, span gts.Span, most int) (int, error)
}

// Grant is what a token allows.
type Grant struct {
	App                 string
	Read, Write, Delete bool
	Labels              gts.Labels
	// Expires is zero for a token that does not.
	Issued, Expires time.Time
	// Capabilities is what CAPADD gives a script.
	Capabilities map[string]string
}
