// Package limits holds each app's limits on active series and on points per second. They are set by
// an administrator, travel on the control topic, and are enforced by each Ingress. There are none by default.
package limits

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/wire/api"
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
}

// Limits is safe for concurrent use.
type Limits struct {
	topic *control.Topic
	// mu guards byApp.
	mu    sync.RWMutex
	byApp map[string]Limit
}

// New returns limits that follow the control topic.
func New(topic *control.Topic) *Limits {
	ls := &Limits{topic: topic, byApp: map[string]Limit{}}
	topic.Subscribe(ls.apply)
	return ls
}

func (ls *Limits) apply(_ int64, c *proto.Control) error {
	l := c.Limit
	if l == nil {
		return nil
	}
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if l.Series == 0 && l.Rate == 0 {
		delete(ls.byApp, l.App)
		return nil
	}
	ls.byApp[l.App] = Limit{App: l.App, Series: l.Series, Rate: l.Rate}
	return nil
}

// Of returns the limits that hold for an app.
func (ls *Limits) Of(app string) Limit {
	ls.mu.RLock()
	defer ls.mu.RUnlock()
	own, common := ls.byApp[app], ls.byApp[EveryApp]
	return Limit{App: app, Series: cmp.Or(own.Series, common.Series), Rate: cmp.Or(own.Rate, common.Rate)}
}

// Set gives an app its limits, on every daemon. With both at zero it has none of its own.
func (ls *Limits) Set(ctx context.Context, l Limit) error {
	if l.App == "" || l.Series < 0 || l.Rate < 0 {
		return fault.Invalid.Errorf("a limit needs an app, or %s for every app, and numbers that are not negative", EveryApp)
	}
	limit := &proto.Limit{App: l.App, Series: l.Series, Rate: l.Rate, Decided: time.Now().UnixMicro()}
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
