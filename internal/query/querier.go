// Package query is the one way to read series and their points.
//
// A read goes through a View, which fixes whose series it reaches and how far it must reflect the log. The View asks a
// Directory that has caught up that far for the series. It cuts them into batches, asks the Stores that have caught up
// for each batch's heads, and only then scans the table: a flush in between shows a point twice, which merging undoes,
// and never not at all.
//
//	view := querier.For(caller)
//	ids, err := view.IDs(ctx, query.Matching(selector))
//	err = view.Read(ctx, ids, span, query.Hints{}, func(series int, block *gts.Points) (bool, error) { … })
package query

import (
	"context"
	"runtime"
	"sync"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fair"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/meter"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// DefaultScanners returns how many scans may be at work at once, unless a flag says otherwise.
func DefaultScanners() int { return 4 * runtime.GOMAXPROCS(0) }

// Parts is what a Querier reads from.
type Parts struct {
	Directory service.Directory
	Store     service.Store
	Table     table.Table
	Layout    keys.Layout
	// Served, which may be nil, counts the points that are read for clients.
	Served *meter.Meter
	// Memory, which may be nil, counts the series and the heads that reads hold.
	Memory *memory.Pool
	// Trail, which may be nil, records what clients find and read.
	Trail *audit.Trail
}

// Querier is safe for concurrent use. A server has one, so that all its reads share the scanners.
type Querier struct {
	directory service.Directory
	store     service.Store
	table     table.Table
	layout    keys.Layout
	served    *meter.Meter
	memory    *memory.Pool
	trail     *audit.Trail
	scanners  *fair.Slots
	// readers holds *reader, which keep their memory from one scan to the next.
	readers sync.Pool
}

// New returns a Querier that has at most that many scans of one app at work at once.
func New(scanners int, p Parts) *Querier {
	q := &Querier{
		directory: p.Directory,
		store:     p.Store,
		table:     p.Table,
		layout:    p.Layout,
		served:    p.Served,
		memory:    p.Memory,
		trail:     p.Trail,
		scanners:  fair.NewSlots(scanners),
	}
	q.readers.New = func() any { return &reader{Reader: cells.Reader{Table: p.Table, Layout: p.Layout}} }
	return q
}

// View is the series within some reach, as of some end offsets of the log or later.
// With empty offsets it takes whatever is at hand. It is safe for concurrent use.
type View struct {
	querier *Querier
	app     string
	scope   gts.Labels
	allApps bool
	ends    log.Offsets
	served  *meter.Meter
	access  *audit.Access
}

// For returns what a client may see, as of its request. The points that it reads count as served, and all that it finds and
// reads is one access of the audit trail.
func (q *Querier) For(caller *auth.Caller) View {
	return q.forClient(caller, q.trail.Begin(&caller.Grant))
}

// ForScript is For, with one access for all the views that a token gets within audit.Sharing.
func (q *Querier) ForScript(ctx context.Context, caller *auth.Caller) View {
	return q.forClient(caller, q.trail.BeginShared(ctx, &caller.Grant))
}

func (q *Querier) forClient(caller *auth.Caller, access *audit.Access) View {
	v := q.ForApp(caller.App, caller.Labels, caller.Ends)
	v.served = q.served
	v.access = access
	return v
}

// Access returns what the audit trail gathers of a client's view. It is nil for any other.
func (v View) Access() *audit.Access { return v.access }

// ForApp returns the series of an app that have the labels of scope.
func (q *Querier) ForApp(app string, scope gts.Labels, ends log.Offsets) View {
	return View{querier: q, app: app, scope: scope, ends: ends}
}

// ForAllApps returns the series of every app, for upkeep. It can be asked for ids or for everything, but not by selector.
func (q *Querier) ForAllApps(ends log.Offsets) View {
	return View{querier: q, allApps: true, ends: ends}
}

// App returns the app whose series the view reaches.
func (v View) App() string { return v.app }

// Scope returns the labels that its series have.
func (v View) Scope() gts.Labels { return v.scope }

// Sorted sorts ids into row order, in place, and returns them without repeats. That is the order which reads take.
func (v View) Sorted(ids []keys.ID) []keys.ID { return v.querier.layout.Sorted(ids) }
