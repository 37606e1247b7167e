package scripts

import (
	"context"
	"log/slog"
	"slices"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/warpscript"
)

// storage is the deployment as a warpscript.Storage, BatchReader, Sealer and Switcher. Each call sees all that was acknowledged before it.
type storage struct {
	guard   *auth.Guard
	querier *query.Querier
	ingress service.Ingress
	ring    *keys.Ring
	limits  *limits.Limits
	logger  *slog.Logger
}

// viewOf returns what a token reaches, if it has that scope.
func (s *storage) viewOf(ctx context.Context, token string, scope auth.Scope) (query.View, error) {
	caller, err := s.guard.Admit(ctx, token, scope)
	if err != nil {
		return query.View{}, err
	}
	return s.querier.ForScript(ctx, caller), nil
}

// Inspect implements warpscript.Storage.
func (s *storage) Inspect(ctx context.Context, token string) (warpscript.Grant, error) {
	c, err := s.guard.Admit(ctx, token, auth.AnyScope)
	if err != nil {
		return warpscript.Grant{}, err
	}
	return warpscript.Grant{
		App: c.App, Read: c.Has(auth.Read), Write: c.Has(auth.Write), Delete: c.Has(auth.Delete), Labels: c.Labels,
		Issued: c.Issued, Expires: c.Expires, Capabilities: c.Capabilities.Map(),
	}, nil
}

// Seal implements warpscript.Sealer.
func (s *storage) Seal(purpose string, plain []byte) []byte {
	return s.ring.Seal(nil, keys.ForScript, plain, []byte(purpose))
}

// Open implements warpscript.Sealer.
func (s *storage) Open(purpose string, sealed []byte) ([]byte, error) {
	return s.ring.Open(nil, keys.ForScript, sealed, []byte(purpose))
}

// Find implements warpscript.Storage.
func (s *storage) Find(ctx context.Context, token string, selector gts.Selector, visit func(warpscript.Metadata) error) error {
	return s.FindKeys(ctx, token, selector, gts.AllTime(), func(m warpscript.Metadata, _ warpscript.SeriesKey) error { return visit(m) })
}

// FindKeys implements warpscript.BatchReader. A key is the id of a series.
func (s *storage) FindKeys(
	ctx context.Context, token string, selector gts.Selector, span gts.Span, visit func(warpscript.Metadata, warpscript.SeriesKey) error,
) error {
	view, err := s.viewOf(ctx, token, auth.Read)
	if err != nil {
		return err
	}
	selection := query.Matching(selector).Lent()
	if span != gts.AllTime() {
		selection = selection.During(span)
	}
	return eachMatch(ctx, view, selection, func(found *record.Series) error {
		m := warpscript.MetadataOf(&found.Series) // whose labels are new
		m.Attributes = slices.Clone(m.Attributes)
		return visit(m, warpscript.SeriesKey{found.ID.Class, found.ID.Labels})
	})
}

func eachMatch(ctx context.Context, view query.View, selection query.Selection, visit func(*record.Series) error) error {
	return view.Find(ctx, selection, func(page []*record.Series) error {
		for _, s := range page {
			if err := visit(s); err != nil {
				return err
			}
		}
		return nil
	})
}

// Read implements warpscript.Storage.
func (s *storage) Read(
	ctx context.Context, token string, series []warpscript.Metadata, span gts.Span, lazy bool, visit func(int, *gts.Points) (bool, error),
) error {
	asked := warpscript.BatchRead{Token: token, Names: series, Span: span, Lazy: lazy}
	return s.ReadBatches(ctx, asked, func(batch warpscript.Batch) error { return batch(visit) })
}

// ReadBatches implements warpscript.BatchReader.
func (s *storage) ReadBatches(ctx context.Context, asked warpscript.BatchRead, read func(warpscript.Batch) error) error {
	view, err := s.viewOf(ctx, asked.Token, auth.Read)
	if err != nil {
		return err
	}
	ids, placeOf := idsOfKeys(asked.Keys), func(i int) int { return i }
	if asked.Keys == nil {
		ids, placeOf, err = s.lookUp(ctx, view, asked.Names)
		if err != nil {
			return err
		}
	}
	hints := query.Hints{Lazy: asked.Lazy, Parallel: true}
	return view.EachBatch(ctx, ids, hints, func(ctx context.Context, b *query.Batch) error {
		return read(func(visit func(int, *gts.Points) (bool, error)) error {
			return b.Read(ctx, asked.Span, hints, func(i int, block *gts.Points) (bool, error) { return visit(placeOf(b.First+i), block) })
		})
	})
}

func idsOfKeys(found []warpscript.SeriesKey) []keys.ID {
	ids := make([]keys.ID, len(found))
	for i, key := range found {
		ids[i] = keys.ID{Class: key[0], Labels: key[1]}
	}
	return ids
}

// lookUp returns, in row order, the ids of the named series that a view reaches, and for each its place among the names.
// A script can make up any name, so the Directory has to be asked.
func (s *storage) lookUp(ctx context.Context, view query.View, names []warpscript.Metadata) ([]keys.ID, func(int) int, error) {
	asked := make([]keys.ID, 0, len(names))
	places := make(map[keys.ID]int, len(names))
	for i, m := range names {
		named, err := gts.NewSeries(view.App(), m.Class, slices.Clone(m.Labels), nil)
		if err != nil { // there can be no such series
			continue
		}
		id := s.ring.ID(&named)
		asked = append(asked, id)
		places[id] = i
	}
	ids, err := view.IDs(ctx, query.Among(asked))
	return ids, func(i int) int { return places[ids[i]] }, err
}
