package find

import (
	"context"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/weftdb/weft/egress/internal/gate"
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

// completion asks for the names that start with what someone has typed.
type completion struct {
	// of is class, key or value. For a value, key says of what.
	of, key string
	prefix  string
	// selector is that of every series unless selective is set.
	selector  gts.Selector
	selective bool
}

// complete serves /api/v0/complete.
func (f *Front) complete(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	caller, err := gate.Admit(f.Guard, r, p)
	if err != nil {
		return err
	}
	c := completion{
		of: p.String("of"), key: p.String("key"), prefix: p.String("prefix"), selector: optionalSelector(p), selective: p.Has("selector"),
	}
	if !slices.Contains([]string{"class", "key", "value"}, c.of) || (c.of == "value") != (c.key != "") {
		p.Fail("Give of=class, of=key, or of=value and a 'key'.")
	}
	if len(c.prefix) > 4*gts.MaxLabelChars {
		p.Fail("Parameter 'prefix' is longer than any name.")
	}
	if err := p.Err(); err != nil {
		return err
	}
	ctx, pass, err := f.Searches.Enter(r.Context(), caller.App, 0)
	if err != nil {
		return err
	}
	defer pass.Leave()
	names, err := c.names(ctx, f.Querier.For(caller))
	if err != nil {
		return err
	}
	return reply.WriteJSON(append([]string{}, names...))
}

// names returns the first completions, sorted.
func (c *completion) names(ctx context.Context, view query.View) ([]string, error) {
	switch {
	case c.selective || c.of == "value":
		return c.namesAmongMatches(ctx, view)
	case c.of == "class":
		return view.Names(ctx, service.NameQuery{Of: service.Classes, Prefix: c.prefix, Limit: maxCompletions})
	default:
		return view.Names(ctx, service.NameQuery{Of: service.LabelKeys, Prefix: c.prefix, Limit: maxCompletions})
	}
}

// namesAmongMatches is for what a Directory's index of names cannot answer.
func (c *completion) namesAmongMatches(ctx context.Context, view query.View) ([]string, error) {
	prefix := strings.ToValidUTF8(c.prefix, "\uFFFD")
	selector := c.selector
	if c.of == "value" {
		startsSo := gts.Matcher{Key: c.key, Op: gts.Matches, Value: "(?s)" + regexp.QuoteMeta(prefix) + ".*"}
		selector.Matchers = append(selector.Matchers, startsSo)
	}
	selection := query.Matching(selector)
	selection.Count = completionSeries

	names := map[string]bool{}
	add := func(name string) {
		if strings.HasPrefix(name, prefix) {
			names[name] = true
		}
	}
	err := view.Find(ctx, selection, func(page []*record.Series) error {
		for _, s := range page {
			c.eachName(&s.Series, add)
		}
		if len(names) > maxCompletions {
			last := service.FirstNames(slices.Collect(maps.Keys(names)), maxCompletions)[maxCompletions-1]
			maps.DeleteFunc(names, func(name string, _ bool) bool { return name > last })
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return service.FirstNames(slices.Collect(maps.Keys(names)), maxCompletions), nil
}

// eachName visits a series' names of the kind that is asked for.
func (c *completion) eachName(s *gts.Series, visit func(string)) {
	if c.of == "class" {
		visit(s.Class)
		return
	}
	for _, pair := range slices.Concat(s.Labels, s.Attributes) {
		switch {
		case c.of == "key":
			visit(pair.Key)
		case pair.Key == c.key:
			visit(pair.Value)
		}
	}
}
