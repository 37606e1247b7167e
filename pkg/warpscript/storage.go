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
	// Update stores points, all or none.
	Update(ctx context.Context, token string, series []*Encoder) error
	// Meta replaces the attributes of those series that exist, or with merge changes only the ones given.
	Meta(ctx context.Context, token string, series []Metadata, merge bool) error
	// Deletable visits the series that Delete would reach.
	Deletable(ctx context.Context, token, selector string, visit func(Metadata) error) error
	// Delete removes a span of the series that a selector matches, or with all of time the series, and returns how many there were.
	Delete(ctx context.Context, token, selector string, span gts.Span) (int, error)
}

// TimeFinder is a Storage that knows when its series have points, and so spares FETCH the long idle ones.
type TimeFinder interface {
	// FindDuring is Find, but may leave out series that have no point in a span.
	FindDuring(ctx context.Context, token string, selector gts.Selector, span gts.Span, visit func(Metadata) error) error
}

// BatchReader is a Storage that reads one series after another, so that FETCH knows when it has all of one, and that
// need not look up again the series that it has just found.
type BatchReader interface {
	// FindKeys is FindDuring, and gives the key of each series too.
	FindKeys(ctx context.Context, token string, selector gts.Selector, span gts.Span, visit func(Metadata, SeriesKey) error) error
	// ReadBatches is Read. It cuts the series into batches and hands each to read, perhaps several at once.
	ReadBatches(ctx context.Context, asked BatchRead, read func(Batch) error) error
}

// SeriesKey is what a BatchReader knows a series by. Scripts never see one.
type SeriesKey [2]uint64

// BatchRead is the arguments of Storage.Read.
type BatchRead struct {
	Token string
	// Either Names has the series, or Keys: some of those that one call of FindKeys has just given for the token, in its order.
	Names []Metadata
	Keys  []SeriesKey
	Span  gts.Span
	Lazy  bool
}

// Batch visits the points of some series as Storage.Read does, but on the caller's goroutine and one series after another.
type Batch func(visit func(series int, block *gts.Points) (more bool, err error)) error

// Sealer is a Storage that can hand scripts bytes which they can neither read nor alter, as METASET needs.
type Sealer interface {
	Seal(purpose string, plain []byte) []byte
	Open(purpose string, sealed []byte) ([]byte, error)
}

// Switcher is a Storage that can refuse an action for all its users. The actions are "update", "meta" and "delete".
// It checks no token: the script must have the capability manager.
type Switcher interface {
	TurnOff(ctx context.Context, action, reason string) error
	TurnOn(ctx context.Context, action string) error
}

// MarkFetched notes that a series is as it is stored, which UPDATE takes for a mistake until its name is set or changed.
func (s *Stack) MarkFetched(g *Series) { g.Source = new(g.Metadata) }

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

// MetadataOf returns the name of a stored series as scripts see it.
func MetadataOf(s *gts.Series) Metadata {
	return Metadata{Class: s.Class, Labels: s.ShownLabels(), Attributes: s.Attributes, LastActivity: s.LastActivity}
}

// Catch runs work and returns the error that ends it, fatal or not, for the caller to pass to Must. It is for a function's
// callback, so that a failure does not unwind through the storage that called it.
func (s *Stack) Catch(work func()) (failure *Error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			failure = s.errorOf(thrown)
		}
	}()
	work()
	return nil
}
