// Package limits holds each app's limits on active series and on points per second. They are set by
// an administrator, travel on the control topic, and are enforced by each Ingress. There are none by default.
package limits

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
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
	guard *auth.Guard
	mu    sync.RWMutex
	byApp map[string]Limit
}

// New returns limits that follow the guard's topic.
func New(guard *auth.Guard) *Limits {
	ls := &Limits{guard: guard, byApp: map[string]Limit{}}
	guard.Subscribe(func(_ int64, c *proto.Control) error {
		if l := c.Limit; l != nil {
			ls.mu.Lock()
			defer ls.mu.Unlock()
			if ls.byApp[l.App] = (Limit{l.App, l.Series, l.Rate}); l.Series == 0 && l.Rate == 0 {
				delete(ls.byApp, l.App)
			}
		}
		return nil
	})
	return ls
}

// Of returns the limits that hold for an app.
func (ls *Limits) Of(app string) Limit {
	ls.mu.RLock()
	defer ls.mu.RUnlock()
	own, common := ls.byApp[app], ls.byApp[EveryApp]
	return Limit{app, cmp.Or(own.Series, common.Series), cmp.Or(own.Rate, common.Rate)}
}

// Mount adds the endpoints, which need the admin scope. Both answer with every limit.
func (ls *Limits) Mount(mux *api.Mux) {
	mux.Route("limits", auth.Admitting(ls.guard, auth.Admin, func(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
		if r.Method == http.MethodPost {
			var l Limit
			if err := api.ReadJSON(r, &l); err != nil {
				return err
			}
			if l.App == "" || l.Series < 0 || l.Rate < 0 {
				return fault.Invalid.Errorf("a limit needs an app, or %s for every app, and numbers that are not negative", EveryApp)
			}
			limit := &proto.Limit{App: l.App, Series: l.Series, Rate: l.Rate, Decided: time.Now().UnixMicro()}
			if err := ls.guard.Publish(r.Context(), &proto.Control{Limit: limit}); err != nil {
				return err
			}
		}
		ls.mu.RLock()
		all := slices.AppendSeq([]Limit{}, maps.Values(ls.byApp))
		ls.mu.RUnlock()
		slices.SortFunc(all, func(a, b Limit) int { return cmp.Compare(a.App, b.App) })
		return reply.WriteJSON(all)
	}), "GET /api/v0/limits", "POST /api/v0/limits")
}
