package erasure

import (
	"context"

	"github.com/weftdb/weft/internal/lifecycle/conditions"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// selection is what a part of a request asks to erase.
type selection struct {
	// app and scope are the reach of the token that asks.
	app   string
	scope gts.Labels
	// text is the selector as it was given.
	text     string
	selector gts.Selector
	span     gts.Span
	// attributes says to take the series that match only by attribute too.
	attributes bool
}

// view returns the series within the token's reach, as of ends.
func (s *selection) view(querier *query.Querier, ends log.Offsets) query.View {
	return querier.ForApp(s.app, s.scope, ends)
}

// conditions returns what an erasure keeps of the selection, since a backup may hold a series that was not there when it looked.
func (s *selection) conditions(ring *keys.Ring) *proto.Conditions {
	return conditions.Of(ring, s.app, s.scope, s.selector, conditions.ReachOf(s.attributes))
}

// takes reports whether a series that the selector matches is to be erased.
func (s *selection) takes(series *gts.Series) bool {
	return s.attributes || match.ByLabels(s.selector, series)
}

// find returns the series to erase as of ends, in row order.
func (s *selection) find(ctx context.Context, querier *query.Querier, ends log.Offsets) ([]keys.ID, error) {
	var ids []keys.ID
	err := eachMatch(ctx, s.view(querier, ends), s.selector, func(series *record.Series) {
		if s.takes(&series.Series) {
			ids = append(ids, series.ID)
		}
	})
	return ids, err
}

// eachMatch visits, in row order, the series of a view that a selector matches by label or by attribute.
func eachMatch(ctx context.Context, view query.View, selector gts.Selector, visit func(*record.Series)) error {
	return view.Find(ctx, query.Matching(selector), func(page []*record.Series) error {
		for _, series := range page {
			visit(series)
		}
		return nil
	})
}
