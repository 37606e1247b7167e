package retention

import (
	"context"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/query"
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

// eachClaim visits, once each, the series of an app's view that follow one of its rules. Annotations follow their series.
func eachClaim(ctx context.Context, view query.View, rules appRules, visit func(claim) error) error {
	var claimed []keys.ID
	for _, selector := range rules.ordered() {
		matches, err := matchesOf(ctx, view, selector)
		if err != nil {
			return err
		}
		unclaimed := keys.Without(matches, claimed)
		claimed = append(claimed, unclaimed...)
		for ids := range slices.Chunk(unclaimed, claimSeries) {
			if err := visit(claim{ids: ids, keep: rules[selector]}); err != nil {
				return err
			}
		}
	}
	return nil
}

// matchesOf returns the series that a rule's selector matches, and their companions, in row order.
func matchesOf(ctx context.Context, view query.View, text string) ([]keys.ID, error) {
	selector, err := selectorOf(text)
	if err != nil {
		return nil, err
	}
	ids, err := view.IDs(ctx, query.Matching(selector))
	if err != nil {
		return nil, err
	}
	return view.WithCompanions(ctx, ids)
}

func selectorOf(text string) (gts.Selector, error) {
	if text == wholeApp {
		return gts.Everything(), nil
	}
	return gts.ParseSelector(text)
}
