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

// claim is some series, in row order, and how long the rule that they follow keeps points.
type claim struct {
	ids  []keys.ID
	keep time.Duration
}

// expired returns the times at which the series keep no point.
func (c claim) expired(now time.Time) gts.Span {
	return gts.AllTime().Before(now.Add(-c.keep).UnixMicro())
}

// rule is one of an app's rules, ready to match.
type rule struct {
	selector gts.Selector
	compiled match.Selector
	keep     time.Duration
}

// compile returns the rules in the order in which they claim series.
func compile(rules appRules) ([]rule, error) {
	var ordered []rule
	for _, text := range rules.ordered() {
		selector, err := selectorOf(text)
		if err != nil {
			return nil, err
		}
		compiled, err := match.Compile(selector)
		if err != nil {
			return nil, err
		}
		ordered = append(ordered, rule{selector: selector, compiled: compiled, keep: rules[text]})
	}
	return ordered, nil
}

// eachClaim visits, once each, the series of an app's view that follow one of its rules. Annotations follow their series.
// It may pass over those whose points are all too recent to have expired by now.
func eachClaim(ctx context.Context, view query.View, rules appRules, now time.Time, visit func(claim) error) error {
	ordered, err := compile(rules)
	if err != nil {
		return err
	}
	var candidates []keys.ID
	for _, r := range ordered {
		ids, err := view.IDs(ctx, query.Matching(r.selector).During(claim{keep: r.keep}.expired(now)))
		if err != nil {
			return err
		}
		candidates = append(candidates, ids...)
	}
	candidates, err = view.WithCompanions(ctx, candidates)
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
func claimsOf(ctx context.Context, view query.View, ordered []rule, ids []keys.ID) ([]claim, error) {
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
			claims[i] = claim{ids: append(claims[i].ids, id), keep: ordered[i].keep}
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
