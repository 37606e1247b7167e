package appender

import (
	"context"

	"github.com/weftdb/weft/ingress/internal/blocks"
	"github.com/weftdb/weft/ingress/internal/budget"
	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/ingress/internal/spool"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Protocol is a way of writing names. One text may stand for different series in two protocols, so each has its own in the cache.
type Protocol byte

// The protocols.
const (
	Warp10 Protocol = iota
	InfluxDB
	OpenTSDBJSON
	OpenTSDBLines
	Prometheus
	OpenTelemetry
	reserved // for the series that Weft keeps for its users
	restored
)

// Options says how a request is taken.
type Options struct {
	Protocol Protocol
	// Destination is what else decides which series a text stands for, such as InfluxDB's database.
	Destination gts.Labels
	// Merge says that attributes are merged into those of the series rather than replace them.
	Merge bool
	// OnlyAttributes says that the request has no points, and so is one that METAOFF refuses and UPDATEOFF does not.
	OnlyAttributes bool
	// Partial says that the points within the app's limits are kept, even if others are refused.
	Partial bool
}

// Write gathers one request. It is for one goroutine, and must be closed.
// After an error from EndLine or Commit it can only be closed.
type Write struct {
	appender *Appender
	ctx      context.Context
	caller   *auth.Caller
	options  Options
	limit    limits.Limit

	*buffers
	changes map[keys.ID]*change // that are not in the chunk yet
	points  int                 // added to any chunk, and not dropped
	memory  budget.Lease
	spool   *spool.Spool // nil until a chunk is full

	prefetched   lookahead
	hasHistogram bool
	histograms   int // that have been published

	screened blocks.Request
	admitted map[keys.ID]bool // the new series that have been counted against the limit
	excess   *Excess
	// farPast and farFuture count the points that are far from now.
	farPast, farFuture int
}

// buffers is the memory that one write leaves to the next.
type buffers struct {
	chunk     *chunk.Chunk
	names     names.Cursor
	text      []byte
	described []byte
	sealer    record.Sealer
}

// Open starts a client's write, if the app's rate, the memory and the Stores allow one now.
func (a *Appender) Open(ctx context.Context, caller *auth.Caller, o Options) (*Write, error) {
	w := a.begin(ctx, caller, o, a.limitOf(caller.App))
	if err := w.checkLoad(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Write) checkLoad() error {
	if err := w.checkOn(); err != nil {
		return err
	}
	if err := w.charge(0); err != nil {
		return err
	}
	if err := w.memory.Cover(1); err != nil {
		return err
	}
	return w.appender.keepsUp(w.ctx, w.caller.Ends[log.Data])
}

// OpenReserved starts a write to the series that Write.Reserved returns. It is small, so only Commit applies the app's limits.
func (a *Appender) OpenReserved(ctx context.Context, caller *auth.Caller) *Write {
	return a.begin(ctx, caller, Options{Protocol: reserved}, a.limitOf(caller.App))
}

// OpenRestore starts a write to the series that Write.Restored returns. The app's limits do not apply to it. Nor do blocks
// by attribute, since a backup's attributes are not those that its points were written under.
func (a *Appender) OpenRestore(ctx context.Context, app string) (*Write, error) {
	asked := a.publisher.now()
	ends, err := a.catchUp(ctx)
	if err != nil {
		return nil, err
	}
	caller := &auth.Caller{Grant: auth.Grant{App: app}, Ends: ends, Asked: asked}
	return a.begin(ctx, caller, Options{Protocol: restored}, limits.Limit{}), nil
}

func (a *Appender) begin(ctx context.Context, caller *auth.Caller, o Options, limit limits.Limit) *Write {
	b := a.buffers.Get().(*buffers)
	b.text = appendScope(b.text[:0], caller, o)
	b.names.Reset(a.names, b.text)
	return &Write{
		appender: a,
		ctx:      ctx,
		caller:   caller,
		options:  o,
		limit:    limit,
		buffers:  b,
		memory:   a.memory.Lease(caller.App),
		screened: blocks.Request{Caller: caller},
	}
}

// appendScope appends all that decides, beside a text, which series the text stands for.
func appendScope(dst []byte, caller *auth.Caller, o Options) []byte {
	scope := append(dst, byte(o.Protocol))
	var field [128]byte
	scope = encoder.AppendField(scope, encoder.AppendLabels(field[:0], caller.App, caller.Labels))
	return encoder.AppendField(scope, encoder.AppendLabels(field[:0], "", o.Destination))
}

// Close gives back what the write holds. Unless it was committed, nothing of it is stored.
func (w *Write) Close() {
	w.chunk.Reset()
	w.appender.buffers.Put(w.buffers)
	w.memory.Release()
	if w.spool != nil {
		w.spool.Close()
	}
}

// Add adds a copy of a point to a series.
func (w *Write) Add(s Series, p *gts.Point) {
	part := w.chunk.Use(s.use)
	w.chunk.AddPoint(part, s.use.ID(0), p)
	w.points++
	if p.Kind == gts.KindHistogram {
		w.hasHistogram = true
	}
}

// TakesHistograms returns nil if histograms can be stored. Otherwise Commit refuses a write that has one, with this error.
func (w *Write) TakesHistograms() error {
	return w.appender.format.Require(format.Two, "a native histogram")
}

// Row takes the points of one line with several fields, none of them a histogram. It is valid until the next EndLine.
type Row struct {
	write *Write
	part  *chunk.Part
	use   names.Use
}

// Row starts a line that has a point for each field of s.
func (w *Write) Row(s Series) Row { return Row{write: w, part: w.chunk.Use(s.use), use: s.use} }

// Add adds a copy of the point of the i-th field.
func (r *Row) Add(i int, p *gts.Point) {
	r.write.chunk.AddPoint(r.part, r.use.ID(i), p)
	r.write.points++
}

// EndLine must follow each line, or whatever else a protocol adds at a time. It charges the write's memory, together with
// the bytes that the front says it holds itself, to the budget, and moves a full chunk to disk.
func (w *Write) EndLine(held int) error {
	if err := w.memory.Cover(int64(w.chunk.Size + held)); err != nil {
		return err
	}
	if w.chunk.Size < chunk.FullBytes {
		return nil
	}
	return w.spill()
}
