package retention

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// EndpointParts is what the endpoints work with.
type EndpointParts struct {
	Guard   *auth.Guard
	Topic   *control.Topic
	Rules   *Rules
	Trail   *audit.Trail
	Holds   *holds.Holds
	Querier *query.Querier
	Layout  keys.Layout
	Now     func() time.Time
}

// Mount adds the endpoints. They need the delete scope, and a token without labels.
func Mount(mux *api.Mux, p EndpointParts) {
	e := &endpoints{topic: p.Topic, rules: p.Rules, trail: p.Trail, holds: p.Holds, querier: p.Querier, layout: p.Layout, now: p.Now}
	mux.Route("retention", auth.Admitting(p.Guard, auth.Delete, e.serve), "GET /api/v0/retention", "POST /api/v0/retention")
}

type endpoints struct {
	topic   *control.Topic
	rules   *Rules
	trail   *audit.Trail
	holds   *holds.Holds
	querier *query.Querier
	layout  keys.Layout
	now     func() time.Time
}

func (e *endpoints) serve(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	if len(caller.Labels) > 0 {
		return fault.Forbidden.Errorf("Retention is for a whole app, so it needs a token without labels.")
	}
	if r.Method == http.MethodPost {
		return e.post(reply, r, caller)
	}
	return reply.WriteJSON(e.rules.of(caller.App).list())
}

// post sets or removes a rule. It works out the effect first, so a selector that the Directory refuses is never stored.
func (e *endpoints) post(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	var request contract.RetentionRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	request.Selector = strings.TrimSpace(request.Selector)
	rules := e.rules.of(caller.App)
	keep, err := checkRule(request.RetentionRule, caller.App, rules)
	if err != nil {
		return err
	}
	rules.set(request.Selector, keep)

	effect, err := e.effectOf(r.Context(), caller.App, caller.Ends, rules)
	if err != nil {
		return err
	}
	if !request.DryRun {
		rule := &proto.Retention{App: caller.App, Selector: request.Selector, Keep: keep.Milliseconds(), Decided: e.now().UnixMicro()}
		if err := e.topic.Publish(r.Context(), &proto.Control{Retention: rule}); err != nil {
			return err
		}
		selector, _ := selectorOf(request.Selector) // it was checked when the rule was set
		e.trail.Note(r.Context(), caller, audit.Event{
			Action: audit.Retention, Subject: request.Keep, App: caller.App, Selector: &selector, Series: effect.Series, Points: effect.Points,
		})
	}
	return reply.WriteJSON(effect)
}

// checkRule returns how long a rule keeps points, or 0 if it removes one of the app's present rules.
func checkRule(rule contract.RetentionRule, app string, present appRules) (time.Duration, error) {
	if rule.Keep == contract.KeepForever {
		if _, has := present[rule.Selector]; !has {
			return 0, fault.NotFound.Errorf("there is no such rule; to keep some series longer than their app, give a length such as 100y")
		}
		return 0, nil
	}
	if rule.Selector != wholeApp {
		if _, err := gts.ParseStrictSelector(rule.Selector, app); err != nil {
			return 0, err
		}
	}
	keep, err := model.ParseDuration(rule.Keep)
	if err != nil || time.Duration(keep) < time.Hour {
		return 0, fault.Invalid.Errorf("'keep' is '%s'; want an hour or more, written like 36h, 90d or 2y (m is minutes), or forever",
			gts.Excerpt(rule.Keep))
	}
	return time.Duration(keep), nil
}

// effectOf counts what some rules would delete now of an app's series.
func (e *endpoints) effectOf(ctx context.Context, app string, ends log.Offsets, rules appRules) (contract.RetentionEffect, error) {
	view := e.querier.ForApp(app, nil, ends)
	effect := contract.RetentionEffect{Rules: rules.list()}
	ordered, err := compile(rules, e.layout, e.now())
	if err != nil {
		return effect, err
	}
	err = eachClaim(ctx, view, ordered, nil, func(c claim) error {
		spared, err := e.holds.Spare(ctx, app, ends, c.ids, c.rule.expired)
		if err != nil {
			return err
		}
		effect.Held = append(effect.Held, spared.By...)
		var losing []keys.ID
		for span, ids := range spared.Deletes {
			tally, err := view.Tally(ctx, ids, span)
			if err != nil {
				return err
			}
			losing = append(losing, tally.Series...)
			effect.Points += tally.Points
		}
		effect.Series += int64(len(view.Sorted(losing)))
		return nil
	})
	slices.Sort(effect.Held)
	effect.Held = slices.Compact(effect.Held)
	return effect, err
}
