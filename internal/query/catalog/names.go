// Package catalog looks up what OpenTSDB keeps beside its points: the names that are known, and annotations.
// Both are series like any other, so the Ingress and the Egress read them through a query.View.
package catalog

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Catalog is the names and annotations that one view reaches.
type Catalog struct {
	view query.View
	ring *keys.Ring
	// lease, which may be nil, is for the annotations that are read.
	lease *memory.Lease
}

// New returns the catalog of a view.
func New(view query.View, ring *keys.Ring) Catalog { return Catalog{view: view, ring: ring} }

func partOf(kind opentsdb.NameKind) service.NamePart {
	switch kind {
	case opentsdb.TagKeys:
		return service.LabelKeys
	case opentsdb.TagValues:
		return service.LabelValues
	default:
		return service.Classes
	}
}

// names returns, sorted, the names in use and the registered ones that q's Prefix, Among and Limit ask for.
func (c Catalog) names(ctx context.Context, kind opentsdb.NameKind, q service.NameQuery) ([]string, error) {
	q.Of = partOf(kind)
	q.Except = gts.ReservedPrefix
	names, err := c.view.Names(ctx, q)
	if err != nil {
		return nil, err
	}
	if q.Among != nil && len(names) == len(q.Among) {
		return names, nil
	}

	prefix := opentsdb.RegisteredClass(kind, "")
	registered := service.NameQuery{Of: service.Classes, Prefix: prefix + q.Prefix, Limit: q.Limit}
	for _, name := range q.Among {
		registered.Among = append(registered.Among, prefix+name)
	}
	classes, err := c.view.Names(ctx, registered)
	if err != nil {
		return nil, err
	}
	for _, class := range classes {
		names = append(names, class[len(prefix):])
	}
	return service.FirstNames(names, q.Limit), nil
}

// Suggest returns the first names that start with a prefix.
func (c Catalog) Suggest(ctx context.Context, kind opentsdb.NameKind, prefix string, most int) ([]string, error) {
	return c.names(ctx, kind, service.NameQuery{Prefix: prefix, Limit: most})
}

// Unknown returns those of some names that are neither in use nor registered, in the order given.
func (c Catalog) Unknown(ctx context.Context, kind opentsdb.NameKind, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	known, err := c.names(ctx, kind, service.NameQuery{Among: names, Limit: len(names)})
	if err != nil {
		return nil, err
	}
	isKnown := func(name string) bool {
		_, found := slices.BinarySearch(known, name)
		return found
	}
	return slices.DeleteFunc(slices.Clone(names), isKnown), nil
}

// Require fails, with an error that wrap makes, unless all the names are known.
func (c Catalog) Require(ctx context.Context, names map[opentsdb.NameKind][]string, wrap func(string, ...any) error) error {
	for _, kind := range opentsdb.NameKinds() {
		unknown, err := c.Unknown(ctx, kind, names[kind])
		if err != nil {
			return err
		}
		if len(unknown) > 0 {
			return wrap("%s", opentsdb.NoSuchName(kind, unknown[0]))
		}
	}
	return nil
}
