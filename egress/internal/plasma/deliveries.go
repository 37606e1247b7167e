package plasma

import (
	"context"
	"maps"
	"slices"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
)

// deliveries tells the audit trail what a socket is sent. Where it has several tokens, a series counts for each that reaches it.
// The zero value is ready, and it is for one goroutine.
type deliveries struct {
	// views holds one for each token that subscribes, by its id.
	views map[string]query.View
	// series is those of the record that is being sent.
	series []*record.Series
}

func (d *deliveries) open(querier *query.Querier, caller *auth.Caller) {
	if d.views == nil {
		d.views = map[string]query.View{}
	}
	if _, known := d.views[caller.ID]; !known {
		d.views[caller.ID] = querier.For(caller)
	}
}

// keep forgets the tokens that none of some rules subscribes with.
func (d *deliveries) keep(remaining rules) {
	subscribing := map[string]bool{}
	for _, r := range remaining {
		if r.subscribe {
			subscribing[r.caller.ID] = true
		}
	}
	maps.DeleteFunc(d.views, func(id string, _ query.View) bool { return !subscribing[id] })
}

// add notes a series, which may be nil, of the record that is being sent.
func (d *deliveries) add(series *record.Series) {
	if series != nil {
		d.series = append(d.series, series)
	}
}

// record ends a record, of which that many points were sent.
func (d *deliveries) record(ctx context.Context, points int) error {
	defer func() { d.series = nil }() // so that an idle socket holds none
	for _, view := range d.views {
		reached := d.series
		if len(d.views) > 1 {
			unreached := func(s *record.Series) bool { return s.App != view.App() || !s.Labels.Includes(view.Scope()) }
			reached = slices.DeleteFunc(slices.Clone(reached), unreached)
		}
		if len(reached) == 0 {
			continue
		}
		if err := view.Access().Sent(ctx, reached, points); err != nil {
			return err
		}
	}
	return nil
}
