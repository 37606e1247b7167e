package opentsdb

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// NameKind is metrics, tag keys or tag values, as /api/suggest calls them.
type NameKind string

// The kinds of name.
const (
	Metrics   NameKind = "metrics"
	TagKeys   NameKind = "tagk"
	TagValues NameKind = "tagv"
)

// NameKinds returns every kind.
func NameKinds() []NameKind { return []NameKind{Metrics, TagKeys, TagValues} }

// IsReserved reports whether a class holds annotations or a registered name, and so is no metric.
func IsReserved(class string) bool { return strings.HasPrefix(class, gts.ReservedPrefix) }

// RegisteredClass returns the class of the series that stands for a registered name. Being a series, it is encrypted,
// backed up and erasable like any other.
func RegisteredClass(kind NameKind, name string) string {
	return gts.ReservedPrefix + string(kind) + ":" + name
}

func noSuchName(kind NameKind, name string) string {
	return fmt.Sprintf("No such name for '%s': '%s'", kind, strings.Map(printable, gts.Excerpt(name)))
}

func printable(r rune) rune {
	if r < ' ' {
		return '\uFFFD'
	}
	return r
}

// TSUID returns the id by which OpenTSDB's clients know a series.
func TSUID(id keys.ID) string { return strings.ToUpper(hex.EncodeToString(id.Append(nil))) }

// ParseTSUIDs is the inverse of TSUID.
func ParseTSUIDs(texts []Text) (ids []keys.ID, err error) {
	for _, text := range texts {
		raw, err := hex.DecodeString(strings.TrimSpace(string(text)))
		if err != nil || len(raw) != keys.IDSize {
			return nil, invalid("Invalid tsuid %q: want the %d hex digits that show_tsuids gives", gts.Excerpt(string(text)), 2*keys.IDSize)
		}
		id, _ := keys.ParseID(raw)
		ids = append(ids, id)
	}
	return ids, nil
}

// Catalog is the names and annotations that one caller may see, as of its request.
type Catalog struct {
	*service.Roles
	Caller *auth.Caller
}

// names returns, sorted, the names in use and the registered ones that a query asks for.
func (c Catalog) names(ctx context.Context, kind NameKind, q service.NameQuery) ([]string, error) {
	q.App, q.Scope, q.MetadataEnds = c.Caller.App, c.Caller.Labels, c.Caller.Ends[log.Metadata]
	registered, prefix := q, RegisteredClass(kind, "")
	registered.Of, registered.Prefix, registered.Among = service.Classes, prefix+q.Prefix, nil
	for _, name := range q.Among {
		registered.Among = append(registered.Among, prefix+name)
	}
	q.Of = map[NameKind]service.NamePart{Metrics: service.Classes, TagKeys: service.LabelKeys, TagValues: service.LabelValues}[kind]
	q.Except = gts.ReservedPrefix
	names, err := c.Directory.Names(ctx, &q)
	if err != nil || (q.Among != nil && len(names) == len(q.Among)) {
		return names, err
	}
	classes, err := c.Directory.Names(ctx, &registered)
	for _, class := range classes {
		names = append(names, class[len(prefix):])
	}
	return service.FirstNames(names, q.Limit), err
}

// Suggest returns the first names that start with a prefix.
func (c Catalog) Suggest(ctx context.Context, kind NameKind, prefix string, most int) ([]string, error) {
	return c.names(ctx, kind, service.NameQuery{Prefix: prefix, Limit: most})
}

// Unknown returns those of some names that are neither in use nor registered.
func (c Catalog) Unknown(ctx context.Context, kind NameKind, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	known, err := c.names(ctx, kind, service.NameQuery{Among: names, Limit: len(names)})
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, found := slices.BinarySearch(known, name); return found }), err
}

// Require fails, with an error that wrap makes, unless all the names are known.
func (c Catalog) Require(ctx context.Context, names map[NameKind][]string, wrap func(string, ...any) error) error {
	for _, kind := range NameKinds() {
		if unknown, err := c.Unknown(ctx, kind, names[kind]); err != nil {
			return err
		} else if len(unknown) > 0 {
			return wrap("%s", noSuchName(kind, unknown[0]))
		}
	}
	return nil
}
