package scripts

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/warpscript"
)

// storage is the deployment as a warpscript.Storage and a warpscript.Sealer. Each call sees all that was acknowledged before it.
type storage struct {
	guard   *auth.Guard
	querier *query.Querier
	ingress service.Ingress
	ring    *keys.Ring
}

// viewOf returns what a token reaches, if it has that scope.
func (s *storage) viewOf(ctx context.Context, token string, scope auth.Scope) (query.View, error) {
	caller, err := s.guard.Admit(ctx, token, scope)
	if err != nil {
		return query.View{}, err
	}
	return s.querier.For(caller), nil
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
	return s.find(ctx, token, query.Matching(selector), visit)
}

// FindDuring implements warpscript.TimeFinder.
func (s *storage) FindDuring(ctx context.Context, token string, selector gts.Selector, span gts.Span, visit func(warpscript.Metadata) error) error {
	return s.find(ctx, token, query.Matching(selector).During(span), visit)
}

func (s *storage) find(ctx context.Context, token string, selection query.Selection, visit func(warpscript.Metadata) error) error {
	view, err := s.viewOf(ctx, token, auth.Read)
	if err != nil {
		return err
	}
	return eachMatch(ctx, view, selection, visit)
}

func eachMatch(ctx context.Context, view query.View, selection query.Selection, visit func(warpscript.Metadata) error) error {
	return view.Find(ctx, selection, func(page []*record.Series) error {
		for _, s := range page {
			if err := visit(warpscript.MetadataOf(&s.Series)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Read implements warpscript.Storage. A script can make up any name, so the Directory says which the token reaches.
func (s *storage) Read(
	ctx context.Context, token string, series []warpscript.Metadata, span gts.Span, lazy bool, visit func(int, *gts.Points) (bool, error),
) error {
	view, err := s.viewOf(ctx, token, auth.Read)
	if err != nil {
		return err
	}
	asked := make([]keys.ID, 0, len(series))
	index := make(map[keys.ID]int, len(series))
	for i, m := range series {
		named, err := gts.NewSeries(view.App(), m.Class, slices.Clone(m.Labels), nil)
		if err != nil { // there can be no such series
			continue
		}
		id := s.ring.ID(&named)
		asked = append(asked, id)
		index[id] = i
	}
	ids, err := view.IDs(ctx, query.Among(asked))
	if err != nil {
		return err
	}
	return view.Read(ctx, ids, span, query.Hints{Lazy: lazy, Parallel: true}, func(i int, block *gts.Points) (bool, error) {
		return visit(index[ids[i]], block)
	})
}
