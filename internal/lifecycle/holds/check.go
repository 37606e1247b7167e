package holds

import (
	"context"
	"maps"
	"slices"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Check fails with fault.Conflict, naming a hold, if one is on any of some series of the caller's app for any part of a span.
func (h *Holds) Check(ctx context.Context, caller *auth.Caller, ids []keys.ID, span gts.Span) error {
	held, err := h.on(ctx, caller.App, caller.Ends, ids)
	if err != nil {
		return err
	}
	stopping := map[*proto.Hold]int{} // how many series each holds
	for _, holds := range held {
		for _, hold := range holds {
			if spanOf(hold).Overlaps(span) {
				stopping[hold]++
			}
		}
	}
	if len(stopping) == 0 {
		return nil
	}
	oldest := slices.SortedFunc(maps.Keys(stopping), byAge)[0]
	return fault.Conflict.Errorf("%s keeps %d of these series at some of these times, until it is lifted", nameOf(oldest), stopping[oldest])
}

// CheckSelected is Check for the series that the caller selects, and their annotations. Without a hold in the app it looks for none.
func (h *Holds) CheckSelected(ctx context.Context, caller *auth.Caller, selection query.Selection, span gts.Span) error {
	m, err := h.matcherOf(caller.App)
	if err != nil || len(m) == 0 {
		return err
	}
	view := h.querier.ForApp(caller.App, caller.Labels, caller.Ends)
	ids, err := view.IDs(ctx, selection)
	if err != nil {
		return err
	}
	ids, err = view.WithCompanions(ctx, ids)
	if err != nil {
		return err
	}
	return h.Check(ctx, caller, ids, span)
}

// Spared is what the holds leave of a delete.
type Spared struct {
	// Deletes holds the series by each span that they may lose, in row order.
	Deletes map[gts.Span][]keys.ID
	// Unheld is the series that no hold is on, at any time, in row order.
	Unheld []keys.ID
	// By names the holds that keep anything from the delete, in order.
	By []string
}

// Spare returns what may be deleted of a span of some series of an app, which are in row order.
func (h *Holds) Spare(ctx context.Context, app string, ends log.Offsets, ids []keys.ID, span gts.Span) (Spared, error) {
	held, err := h.on(ctx, app, ends, ids)
	if err != nil {
		return Spared{}, err
	}
	if len(held) == 0 {
		return Spared{Deletes: map[gts.Span][]keys.ID{span: ids}, Unheld: ids}, nil
	}
	spared := Spared{Deletes: map[gts.Span][]keys.ID{}}
	stopping := map[*proto.Hold]bool{}
	for _, id := range ids {
		if len(held[id]) == 0 {
			spared.Unheld = append(spared.Unheld, id)
		}
		var kept []gts.Span
		for _, hold := range held[id] {
			if spanOf(hold).Overlaps(span) {
				kept = append(kept, spanOf(hold))
				stopping[hold] = true
			}
		}
		for _, free := range span.Without(kept) {
			spared.Deletes[free] = append(spared.Deletes[free], id)
		}
	}
	for _, hold := range slices.SortedFunc(maps.Keys(stopping), byAge) {
		spared.By = append(spared.By, nameOf(hold))
	}
	return spared, nil
}

// on returns the holds on those of some series that have any. Annotations are held with their series, by its attributes too.
func (h *Holds) on(ctx context.Context, app string, ends log.Offsets, ids []keys.ID) (map[keys.ID][]*proto.Hold, error) {
	m, err := h.matcherOf(app)
	if err != nil || len(m) == 0 {
		return nil, err
	}
	asked := slices.Clone(ids)
	for _, id := range ids {
		asked = append(asked, id.Principal())
	}
	view := h.querier.ForApp(app, nil, ends)
	matched := map[keys.ID][]*proto.Hold{}
	err = view.Find(ctx, query.Among(view.Sorted(asked)), func(page []*record.Series) error {
		for _, s := range page {
			if holds := m.on(&s.Series); len(holds) > 0 {
				matched[s.ID] = holds
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	held := map[keys.ID][]*proto.Hold{}
	for _, id := range ids {
		holds := slices.Concat(matched[id], matched[id.Principal()])
		if len(holds) > 0 {
			slices.SortFunc(holds, byAge)
			held[id] = slices.Compact(holds)
		}
	}
	return held, nil
}
