package retention

import (
	"context"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// claimSeries is the most series in a claim.
const claimSeries = 2048

// claim is some series, in row order, and the rule that they follow.
type claim struct {
	ids  []keys.ID
	rule *rule
}

// rule is one of an app's rules, as of some moment.
type rule struct {
	text     string
	selector gts.Selector
	compiled match.Selector
	// expired is the times at which its series keep no point.
	expired gts.Span
	// due is the part of expired in which to look for series.
	due gts.Span
}

// compile returns the rules as of now, in the order in which they claim series. All that has expired is due.
func compile(rules appRules, layout keys.Layout, now time.Time) ([]*rule, error) {
	var ordered []*rule
	for _, text := range rules.ordered() {
		selector, err := selectorOf(text)
		if err != nil {
			return nil, err
		}
		compiled, err := match.Compile(selector)
		if err != nil {
			return nil, err
		}
		expired := gts.AllTime().Before(cutOf(rules[text], layout, now))
		ordered = append(ordered, &rule{text: text, selector: selector, compiled: compiled, expired: expired, due: expired})
	}
	return ordered, nil
}

// eachClaim visits, once each, the series of an app's view that may have points when their rule is due, and those of some others
// that follow a rule. Annotations follow their series.
func eachClaim(ctx context.Context, view query.View, ordered []*rule, others []keys.ID, visit func(claim) error) error {
	candidates := slices.Clone(others)
	for _, r := range ordered {
		if r.due.Empty() {
			continue
		}
		ids, err := view.IDs(ctx, query.Matching(r.selector).During(r.due))
		if err != nil {
			return err
		}
		candidates = append(candidates, ids...)
	}
	candidates, err := view.WithCompanions(ctx, candidates)
	if err != nil {
		return err
	}
	// The search that found a series does not tell its rule, since that of an earlier rule may have passed over it.
	for ids := range slices.Chunk(candidates, claimSeries) {
		claims, err := claimsOf(ctx, view, ordered, ids)
		if err != nil {
			return err
		}
		for _, c := range claims {
			if err := visit(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// claimsOf sorts some series, which are in row order, by the first rule that matches each or the series that it annotates.
func claimsOf(ctx context.Context, view query.View, ordered []*rule, ids []keys.ID) ([]claim, error) {
	asked := slices.Clone(ids)
	for _, id := range ids {
		asked = append(asked, id.Principal())
	}
	matches := make([]map[keys.ID]bool, len(ordered))
	for i := range matches {
		matches[i] = map[keys.ID]bool{}
	}
	err := view.Find(ctx, query.Among(view.Sorted(asked)), func(page []*record.Series) (err error) {
		for _, s := range page {
			for i, r := range ordered {
				matches[i][s.ID], err = r.compiled.Matches(&s.Series, match.LabelsAndAttributes)
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	claims := make([]claim, len(ordered))
	for _, id := range ids {
		i := slices.IndexFunc(matches, func(matched map[keys.ID]bool) bool { return matched[id] || matched[id.Principal()] })
		if i >= 0 {
			claims[i] = claim{ids: append(claims[i].ids, id), rule: ordered[i]}
		}
	}
	return slices.DeleteFunc(claims, func(c claim) bool { return len(c.ids) == 0 }), nil
}

func selectorOf(text string) (gts.Selector, error) {
	if text == wholeApp {
		return gts.Everything(), nil
	}
	return gts.ParseSelector(text)
}
