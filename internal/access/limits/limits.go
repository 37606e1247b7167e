// Package limits holds each app's limits on active series, on points per second, and on how far from now a point may be dated.
// They are set by an administrator, travel on the control topic, and are enforced by each Ingress. There are none by default.
// The switches that turn a kind of change off for every app travel the same way.
package limits

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/common/model"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// ActiveFor is how long after its last activity a series counts as active.
const ActiveFor = 2 * time.Hour

// EveryApp stands for each app that has no limit of its own.
const EveryApp = "*"

// Limit is an app's limits. Zero means none.
type Limit struct {
	App    string `json:"app"`
	Series int64  `json:"series"`
	Rate   int64  `json:"rate"`
	// Past and Future are how long before and after its arrival a point may be dated.
	Past   model.Duration `json:"past,omitempty"`
	Future model.Duration `json:"future,omitempty"`
}

// Times returns those that a point may have if it arrives now.
func (l Limit) Times(now time.Time) gts.Span {
	times := gts.AllTime()
	if l.Past > 0 {
		times.First = now.Add(-time.Duration(l.Past)).UnixMicro()
	}
	if l.Future > 0 {
		times.Last = now.Add(time.Duration(l.Future)).UnixMicro()
	}
	return times
}

func limitOf(p *proto.Limit) Limit {
	return Limit{
		App: p.App, Series: p.Series, Rate: p.Rate,
		Past:   model.Duration(time.Duration(p.GetPast()) * time.Millisecond),
		Future: model.Duration(time.Duration(p.GetFuture()) * time.Millisecond),
	}
}

// Limits is safe for concurrent use.
type Limits struct {
	topic  *control.Topic
	format *format.InUse
	// mu guards byApp and offFor.
	mu    sync.RWMutex
	byApp map[string]Limit
	// offFor has the reason of each action that is turned off.
	offFor map[Action]string
}

// New returns limits that follow the control topic. inUse may be nil.
func New(topic *control.Topic, inUse *format.InUse) *Limits {
	ls := &Limits{topic: topic, format: inUse, byApp: map[string]Limit{}, offFor: map[Action]string{}}
	topic.Subscribe(ls.apply)
	topic.Subscribe(ls.applyTurned)
	return ls
}

func (ls *Limits) apply(_ int64, c *proto.Control) error {
	if c.Limit == nil {
		return nil
	}
	l := limitOf(c.Limit)
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if l == (Limit{App: l.App}) {
		delete(ls.byApp, l.App)
		return nil
	}
	ls.byApp[l.App] = l
	return nil
}

// Of returns the limits that hold for an app.
func (ls *Limits) Of(app string) Limit {
	ls.mu.RLock()
	defer ls.mu.RUnlock()
	own, common := ls.byApp[app], ls.byApp[EveryApp]
	return Limit{
		App: app, Series: cmp.Or(own.Series, common.Series), Rate: cmp.Or(own.Rate, common.Rate),
		Past: cmp.Or(own.Past, common.Past), Future: cmp.Or(own.Future, common.Future),
	}
}

// Set gives an app its limits, on every daemon. With all at zero it has none of its own.
func (ls *Limits) Set(ctx context.Context, l Limit) error {
	if l.App == "" || l.Series < 0 || l.Rate < 0 {
		return fault.Invalid.Errorf("a limit needs an app, or %s for every app, and numbers that are not negative", EveryApp)
	}
	limit := &proto.Limit{App: l.App, Series: l.Series, Rate: l.Rate, Decided: time.Now().UnixMicro()}
	if l.Past > 0 || l.Future > 0 {
		if err := ls.format.Require(format.Two, "a limit on the past or the future"); err != nil {
			return err
		}
		limit.Past = new(time.Duration(l.Past).Milliseconds())
		limit.Future = new(time.Duration(l.Future).Milliseconds())
	}
	return ls.topic.Publish(ctx, &proto.Control{Limit: limit})
}

// all returns every limit that is set, by app. It is never nil.
func (ls *Limits) all() []Limit {
	ls.mu.RLock()
	defer ls.mu.RUnlock()
	all := slices.AppendSeq([]Limit{}, maps.Values(ls.byApp))
	slices.SortFunc(all, func(a, b Limit) int { return cmp.Compare(a.App, b.App) })
	return all
}

// Mount adds the endpoints, which need the admin scope. Both answer with every limit.
func (ls *Limits) Mount(mux *api.Mux, guard *auth.Guard) {
	mux.Route("limits", auth.Admitting(guard, auth.Admin, ls.serve), "GET /api/v0/limits", "POST /api/v0/limits")
}

func (ls *Limits) serve(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
	if r.Method == http.MethodPost {
		var l Limit
		if err := api.ReadJSON(r, &l); err != nil {
			return err
		}
		if err := ls.Set(r.Context(), l); err != nil {
			return err
		}
	}
	return reply.WriteJSON(ls.all())
}
