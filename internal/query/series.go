package query

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// idsPerQuestion is how many ids one question to a Directory holds.
const idsPerQuestion = 64 << 10

// Selection picks some of a view's series. Make one with Matching or Among.
type Selection struct {
	// Active is when the last activity must lie, in milliseconds.
	Active gts.Span
	// Skip and Count page over the matches. A negative Count means all.
	Skip, Count int64

	selector  gts.Selector
	ids       []keys.ID
	byID      bool
	during    *gts.Span
	undated   bool
	lent      bool
	unordered bool
}

// Matching returns the selection of all that a selector matches.
func Matching(selector gts.Selector) Selection {
	return Selection{Active: gts.AllTime(), Count: -1, selector: selector}
}

// Among returns the selection of those of some series that are listed.
func Among(ids []keys.ID) Selection {
	return Selection{Active: gts.AllTime(), Count: -1, ids: ids, byID: true}
}

// Undated returns the selection, for a view of all apps, of the series that no span narrows, such as those listed in format 1.
func Undated() Selection { return Selection{Active: gts.AllTime(), Count: -1, undated: true} }

// Selector returns the one that the selection goes by, or nil if it goes by ids.
func (s *Selection) Selector() *gts.Selector {
	if s.byID {
		return nil
	}
	return &s.selector
}

// During returns the selection less some of the series that have no point in a span, which is far cheaper where most are long idle.
// Which of them are left out varies, so the span is ignored if the selection is paged: its pages would shift.
func (s Selection) During(span gts.Span) Selection {
	s.during = &span
	return s
}

// Lent returns the selection, for a caller of Find that keeps nothing of a page but ids and strings. That takes far less memory.
func (s Selection) Lent() Selection {
	s.lent = true
	return s
}

// Unordered returns the selection, which is not paged, for a caller of Find that does not read the series. Any order is then cheaper.
func (s Selection) Unordered() Selection {
	s.unordered = true
	return s
}

// questions returns what to ask the Directory, in row order. Only a selection that is not paged is ever cut into several.
func (v View) questions(s Selection) []service.Query {
	q := service.Query{
		App: v.app, Scope: v.scope, AnyApp: v.allApps, MetadataEnds: v.ends[log.Metadata],
		Selector: s.selector, IDs: s.ids, Active: s.Active, Skip: s.Skip, Count: s.Count, Undated: s.undated,
		Lent: s.lent, Unordered: s.unordered,
	}
	if s.byID && len(s.ids) == 0 {
		return nil
	}
	paged := s.Skip > 0 || s.Count >= 0
	if !paged {
		q.During = s.during
	}
	if len(s.ids) <= idsPerQuestion || paged {
		return []service.Query{q}
	}
	var questions []service.Query
	for ids := range slices.Chunk(v.Sorted(slices.Clone(s.ids)), idsPerQuestion) {
		q.IDs = ids
		questions = append(questions, q)
	}
	return questions
}

// Find hands page the selected series, in row order, a page at a time. No page is empty, and the series must not be changed.
// A page counts against the server's memory during the call; a caller that keeps series must count them itself.
func (v View) Find(ctx context.Context, s Selection, page func([]*record.Series) error) error {
	if err := v.access.Searched(ctx); err != nil {
		return err
	}
	lease := lazyLease{view: &v}
	defer lease.release()
	counted := func(series []*record.Series) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := lease.cover(ctx, SeriesBytes(series...)); err != nil {
			return err
		}
		v.access.Found(ctx, s.Selector(), series)
		return page(series)
	}
	for _, q := range v.questions(s) {
		if err := v.querier.directory.Find(ctx, &q, counted); err != nil {
			return err
		}
	}
	return nil
}

// IDs returns the ids of the selected series, in row order.
func (v View) IDs(ctx context.Context, s Selection) ([]keys.ID, error) {
	var ids []keys.ID
	err := v.Find(ctx, s.Lent(), func(page []*record.Series) error {
		ids = append(ids, record.IDs(page)...)
		return nil
	})
	return ids, err
}

// Count returns the number of selected series, without regard to paging.
func (v View) Count(ctx context.Context, s Selection) (int64, error) {
	var total int64
	for _, q := range v.questions(s) {
		count, err := v.querier.directory.Count(ctx, &q)
		if err != nil {
			return 0, err
		}
		total += count
	}
	return total, nil
}

// Names returns, sorted, the classes, label keys or label values that q asks for. The view sets q's app, scope and offsets.
func (v View) Names(ctx context.Context, q service.NameQuery) ([]string, error) {
	q.App = v.app
	q.Scope = v.scope
	q.MetadataEnds = v.ends[log.Metadata]
	if err := v.access.Searched(ctx); err != nil {
		return nil, err
	}
	names, err := v.querier.directory.Names(ctx, &q)
	// With Among they are names that the client has given, to be checked before a search that is recorded by itself.
	if len(names) > 0 && q.Among == nil {
		v.access.Asked(ctx, nil)
	}
	return names, err
}

// Companions returns, in row order, the listed series that hold the annotations of some others.
func (v View) Companions(ctx context.Context, ids []keys.ID) ([]keys.ID, error) {
	var companions []keys.ID
	for _, id := range ids {
		if !id.IsCompanion() {
			companions = append(companions, id.Companion())
		}
	}
	return v.IDs(ctx, Among(companions))
}

// WithCompanions returns some series and their companions, in row order: what a delete of those series must cover.
func (v View) WithCompanions(ctx context.Context, ids []keys.ID) ([]keys.ID, error) {
	companions, err := v.Companions(ctx, ids)
	if err != nil {
		return nil, err
	}
	return v.Sorted(append(companions, ids...)), nil
}
