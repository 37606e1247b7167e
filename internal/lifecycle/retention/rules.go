// Package retention deletes points that are older than an app wants to keep, by their own time.
//
// A rule is for a whole app or for a selector. A series follows the longest of the selector rules
// that match it, or else its app's rule, so that adding a rule for some series can also keep them longer.
package retention

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/common/model"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// Rule says how long to keep points.
type Rule struct {
	// Selector is empty for the whole app.
	Selector string `json:"selector,omitempty"`
	// Keep is a length such as 90d. In a request, forever removes the rule.
	Keep string `json:"keep"`
}

// Request is the body of POST /api/v0/retention.
type Request struct {
	Rule
	DryRun bool `json:"dryRun,omitempty"`
}

// Effect is what an app's rules would delete now.
type Effect struct {
	Rules  []Rule `json:"rules"`
	Series int64  `json:"series"`
	Points int64  `json:"points"`
}

// rules holds how long to keep, by selector.
type rules map[string]time.Duration

// ordered returns the selectors in the order in which they claim series.
func (rs rules) ordered() []string {
	return slices.SortedFunc(maps.Keys(rs), func(a, b string) int {
		return cmp.Or(cmp.Compare(min(len(b), 1), min(len(a), 1)), cmp.Compare(rs[b], rs[a]), cmp.Compare(a, b))
	})
}

func (rs rules) list() []Rule {
	all := []Rule{}
	for _, selector := range rs.ordered() {
		all = append(all, Rule{selector, model.Duration(rs[selector]).String()})
	}
	return all
}

func (rs rules) set(selector string, keep time.Duration) {
	if rs[selector] = keep; keep == 0 {
		delete(rs, selector)
	}
}

// Keeper knows the rules, serves them and enforces them. It is safe for concurrent use.
type Keeper struct {
	*service.Roles
	guard   *auth.Guard
	changed wait.Signal

	mu   sync.Mutex
	apps map[string]rules
}

// New returns a keeper that follows the guard's topic.
func New(roles *service.Roles, guard *auth.Guard) *Keeper {
	k := &Keeper{Roles: roles, guard: guard, apps: map[string]rules{}}
	guard.Subscribe(func(_ int64, c *proto.Control) error {
		if r := c.Retention; r != nil {
			defer k.changed.Notify()
			k.mu.Lock()
			defer k.mu.Unlock()
			if k.apps[r.App] == nil {
				k.apps[r.App] = rules{}
			}
			k.apps[r.App].set(r.Selector, time.Duration(r.Keep)*time.Millisecond)
		}
		return nil
	})
	return k
}

func (k *Keeper) rulesOf(app string) rules {
	k.mu.Lock()
	defer k.mu.Unlock()
	copied := rules{}
	maps.Copy(copied, k.apps[app])
	return copied
}

// Mount adds the endpoints. They need the delete scope, and a token without labels.
func (k *Keeper) Mount(mux *api.Mux) {
	mux.Route("retention", auth.Admitting(k.guard, auth.Delete, func(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
		if len(caller.Labels) > 0 {
			return fault.Forbidden.Errorf("Retention is for a whole app, so it needs a token without labels.")
		} else if r.Method == http.MethodPost {
			return k.post(reply, r, caller)
		}
		return reply.WriteJSON(k.rulesOf(caller.App).list())
	}), "GET /api/v0/retention", "POST /api/v0/retention")
}

func (k *Keeper) post(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	var request Request
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	selector, rs := strings.TrimSpace(request.Selector), k.rulesOf(caller.App)
	if selector != "" && request.Keep != "forever" {
		if _, err := gts.ParseStrictSelector(selector, caller.App); err != nil {
			return err
		}
	}
	keep, err := model.ParseDuration(request.Keep)
	if request.Keep == "forever" {
		if keep = 0; rs[selector] == 0 {
			return fault.NotFound.Errorf("there is no such rule; to keep some series longer than their app, give a length such as 100y")
		}
	} else if err != nil || time.Duration(keep) < time.Hour {
		return fault.Invalid.Errorf("'keep' is '%s'; want an hour or more, written like 36h, 90d or 2y (m is minutes), or forever", gts.Excerpt(request.Keep))
	}
	rs.set(selector, time.Duration(keep))

	effect := Effect{Rules: rs.list()}
	if err := k.eachRule(r.Context(), caller.App, rs, caller.Ends, func(batch claimed) error {
		tally, err := k.Count(r.Context(), caller.Ends, batch.ids, batch.expired)
		effect.Series, effect.Points = effect.Series+int64(len(tally.Series)), effect.Points+tally.Points
		return err
	}); err != nil {
		return err
	}
	if !request.DryRun {
		rule := &proto.Retention{App: caller.App, Selector: selector, Keep: time.Duration(keep).Milliseconds(), Decided: time.Now().UnixMicro()}
		if err := k.guard.Publish(r.Context(), &proto.Control{Retention: rule}); err != nil {
			return err
		}
	}
	return reply.WriteJSON(effect)
}

func selectorOf(text string) (gts.Selector, error) {
	if text == "" {
		return gts.Everything(), nil
	}
	return gts.ParseSelector(text)
}
