package retention

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// errRulesChanged ends a pass over an app whose rules are no longer those that it began with. The change brings another pass.
var errRulesChanged = errors.New("the rules have changed")

// work is what one pass knows, for all apps.
type work struct {
	now time.Time
	// reach is how far back points may have been written since the last pass, or still may be.
	reach reach
	// reclaimed is the series that may follow another rule than in the last pass, unless anyReclaimed says that any may.
	reclaimed    []keys.ID
	anyReclaimed bool
	// settled is the latest stage that has settled, or nil.
	settled *stage
}

// prunableBefore returns the time before which the period of a posting must end for this pass to remove it.
func (w *work) prunableBefore() int64 {
	if w.settled == nil {
		return math.MinInt64
	}
	return periods.RemovableBefore(w.settled.ended)
}

// progress is what a pass over an app leaves to the next.
type progress struct {
	rules appRules
	// from gives, by selector, the time before which a rule has no points to delete and no postings to remove, but for late ones.
	from map[string]int64
	// unfinished is the series that were found empty and are still listed, and those that a hold is on.
	unfinished []keys.ID
}

// holds reports whether the app's series follow the rules that they did, but for those that a pass knows by id. p may be nil.
func (p *progress) holds(rules appRules, w *work) bool {
	switch {
	case p == nil || !maps.Equal(p.rules, rules):
		return false
	case rules.hasSelectors():
		return !w.anyReclaimed
	default:
		return true
	}
}

// narrow makes due only what the pass that left p has not dealt with. It returns the series to look at whatever their times.
func (p *progress) narrow(ordered []*rule, app string, w *work) []keys.ID {
	for _, r := range ordered {
		r.due.First = min(p.from[r.text], w.reach.of(app))
	}
	if !p.rules.hasSelectors() {
		return p.unfinished
	}
	return slices.Concat(p.unfinished, w.reclaimed)
}

// enforce makes one pass over an app's series. Without the progress of the pass before, it looks in every expired period.
// The pacer's pauses come between reads, so none holds a scanner.
func (e *Enforcer) enforce(ctx context.Context, app string, w *work, before *progress) (*progress, error) {
	ends, err := e.topic.CatchUp(ctx)
	if err != nil {
		return nil, fmt.Errorf("catching up on the rules: %w", err)
	}
	after := &progress{rules: e.rules.of(app), from: map[string]int64{}}
	ordered, err := compile(after.rules, e.layout, w.now)
	if err != nil {
		return nil, err
	}
	var others []keys.ID
	if before.holds(after.rules, w) {
		others = before.narrow(ordered, app, w)
	}

	claimedSets := map[*rule]map[uint64]bool{}
	for _, r := range ordered {
		claimedSets[r] = map[uint64]bool{}
	}
	err = eachClaim(ctx, e.querier.ForApp(app, nil, ends), ordered, others, func(c claim) error {
		for _, id := range c.ids {
			claimedSets[c.rule][id.Labels] = true
		}
		return e.pacer.Do(ctx, func() error {
			unfinished, err := e.enforceClaim(ctx, app, after.rules, c)
			after.unfinished = append(after.unfinished, unfinished...)
			return err
		})
	})
	if err != nil {
		return nil, err
	}

	for _, r := range ordered {
		done := r.expired.Before(w.prunableBefore())
		if err := e.pruner.prune(ctx, claimedSets[r], r.due.Intersect(done), w.settled); err != nil {
			return nil, fmt.Errorf("removing the postings of expired periods: %w", err)
		}
		after.from[r.text] = min(r.expired.Last+1, w.prunableBefore())
	}
	return after, nil
}

// enforceClaim returns the series of a claim that are held, or are left empty and listed. It does nothing unless the app still has
// the rules that made the claim: one that was taken back deletes no more.
func (e *Enforcer) enforceClaim(ctx context.Context, app string, rules appRules, c claim) (unfinished []keys.ID, err error) {
	ends, err := e.topic.CatchUp(ctx)
	if err != nil {
		return nil, fmt.Errorf("catching up on the rules: %w", err)
	}
	if !maps.Equal(rules, e.rules.of(app)) {
		return nil, errRulesChanged
	}

	e.metrics.checked.Add(float64(len(c.ids)))
	spared, err := e.holds.Spare(ctx, app, ends, c.ids, c.rule.expired)
	if err != nil {
		return nil, fmt.Errorf("looking for holds: %w", err)
	}
	for span, ids := range spared.Deletes {
		if err := e.expire(ctx, ends, ids, span); err != nil {
			return nil, err
		}
	}
	emptied, err := e.unlistIdle(ctx, spared.Unheld)
	if err != nil {
		return nil, fmt.Errorf("unlisting idle series: %w", err)
	}
	return append(emptied, keys.Without(c.ids, spared.Unheld)...), nil
}

// expire deletes a span of some series. Each delete leaves a marker, so only those that have something to delete get one.
func (e *Enforcer) expire(ctx context.Context, ends log.Offsets, ids []keys.ID, span gts.Span) error {
	ids, err := e.querier.ForAllApps(ends).Occupied(ctx, ids, span)
	if err != nil {
		return fmt.Errorf("looking for expired points: %w", err)
	}
	if err := e.deletes.Publish(ctx, ids, span); err != nil {
		return fmt.Errorf("deleting expired points: %w", err)
	}
	e.metrics.expired.Add(float64(len(ids)))
	return nil
}

// unlistIdle unlists those of some series that are empty and idle. A write to one of those announces it first, which Unlist notices.
// It returns the empty ones that may still be listed.
func (e *Enforcer) unlistIdle(ctx context.Context, ids []keys.ID) ([]keys.ID, error) {
	longAgo := gts.AllTime().Before(e.now().Add(-e.config.Idle).UnixMilli())
	stillIdle := func(ids []keys.ID, ends log.Offsets) ([]keys.ID, error) {
		selection := query.Among(ids)
		selection.Active = longAgo
		return e.querier.ForAllApps(ends).IDs(ctx, selection)
	}

	ends, err := e.log.Ends(ctx)
	if err != nil {
		return nil, err
	}
	idle, err := stillIdle(ids, ends)
	if err != nil {
		return nil, err
	}
	occupied, err := e.querier.ForAllApps(ends).Occupied(ctx, ids, gts.AllTime())
	if err != nil {
		return nil, err
	}
	empty := keys.Without(ids, occupied)
	unwanted := keys.Without(idle, occupied)
	unlisted, err := e.deletes.Unlist(ctx, unwanted, stillIdle)
	e.metrics.unlisted.Add(float64(unlisted))
	if unlisted < len(unwanted) {
		return empty, err
	}
	return keys.Without(empty, unwanted), err
}
