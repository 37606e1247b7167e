package egress

import (
	"context"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	maxCompletions = 100
	// completionSeries is how many of a selector's matches are looked at.
	completionSeries = 10_000
)

// complete serves /api/v0/complete: the classes, keys or values that start with what someone has typed.
func (e *Egress) complete(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	caller, err := e.admit(r, p)
	if err != nil {
		return err
	}
	q, of, key, prefix := query.QueryOf(caller), p.String("of"), p.String("key"), p.String("prefix")
	if q.Selector = gts.Everything(); p.Has("selector") {
		q.Selector = p.Selector(p.String("selector"))
	}
	if !slices.Contains([]string{"class", "key", "value"}, of) || (of == "value") != (key != "") {
		p.Fail("Give of=class, of=key, or of=value and a 'key'.")
	} else if len(prefix) > 4*gts.MaxLabelChars {
		p.Fail("Parameter 'prefix' is longer than any name.")
	}
	if p.Err() != nil {
		return p.Err()
	}

	var names []string
	if part, indexed := map[string]service.NamePart{"class": service.Classes, "key": service.LabelKeys}[of]; indexed && !p.Has("selector") {
		names, err = e.directory.Names(r.Context(), &service.NameQuery{
			App: q.App, Scope: q.Scope, Of: part, Prefix: prefix, Limit: maxCompletions, MetadataEnds: q.MetadataEnds,
		})
	} else {
		names, err = e.namesAmong(r.Context(), q, of, key, strings.ToValidUTF8(prefix, "\uFFFD"))
	}
	if err != nil {
		return err
	}
	return reply.WriteJSON(append([]string{}, names...))
}

func (e *Egress) namesAmong(ctx context.Context, q service.Query, of, key, prefix string) ([]string, error) {
	if q.Count = completionSeries; of == "value" {
		q.Selector.Matchers = append(q.Selector.Matchers, gts.Matcher{Key: key, Op: gts.Matches, Value: "(?s)" + regexp.QuoteMeta(prefix) + ".*"})
	}
	names := map[string]bool{}
	err := e.directory.Find(ctx, &q, func(page []*record.Series) error {
		for _, s := range page {
			if of == "class" {
				names[s.Class] = true
			}
			for _, l := range slices.Concat(s.Labels, s.Attributes) {
				if of == "key" {
					names[l.Key] = true
				} else if l.Key == key {
					names[l.Value] = true
				}
			}
		}
		return nil
	})
	maps.DeleteFunc(names, func(name string, _ bool) bool { return !strings.HasPrefix(name, prefix) })
	return service.FirstNames(slices.Collect(maps.Keys(names)), maxCompletions), err
}
