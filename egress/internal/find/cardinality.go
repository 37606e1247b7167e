package find

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/weftdb/weft/egress/internal/choice"
	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// How many classes and keys a report lists unless it is told, and at most, and how many values of each key.
const (
	defaultTop = 10
	largestTop = 10_000
	topValues  = 3
)

// cardinality serves /api/v0/cardinality: which classes and labels make the most series.
func (f *Front) cardinality(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	caller, err := gate.Admit(f.Guard, r, p)
	if err != nil {
		return err
	}
	filter := choice.FilterOf(p)
	top := int(min(max(1, p.Int("top", defaultTop)), largestTop))
	selection := filter.Apply(query.Matching(optionalSelector(p)))
	if err := p.Err(); err != nil {
		return err
	}
	if err := f.Fetches.Enter(r.Context(), caller.App); err != nil {
		return err
	}
	defer f.Fetches.Leave(caller.App)

	counts := newCensus(f.Now().Add(-limits.ActiveFor))
	err = f.Querier.For(caller).Find(r.Context(), selection, func(page []*record.Series) error {
		for _, s := range page {
			counts.add(&s.Series)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return reply.WriteJSON(counts.report(top))
}

// census counts series, by class and by label.
type census struct {
	activeAfter int64 // in milliseconds
	totals      service.Cardinality
	classes     map[string]int64
	values      map[string]map[string]int64 // by key
}

func newCensus(activeAfter time.Time) *census {
	return &census{activeAfter: activeAfter.UnixMilli(), classes: map[string]int64{}, values: map[string]map[string]int64{}}
}

func (c *census) add(s *gts.Series) {
	c.totals.Series++
	if s.LastActivity > c.activeAfter {
		c.totals.Active++
	}
	c.classes[s.Class]++
	for _, l := range s.Labels {
		if c.values[l.Key] == nil {
			c.values[l.Key] = map[string]int64{}
		}
		c.values[l.Key][l.Value]++
	}
}

// report lists that many of the classes with the most series, and of the keys with the most values.
func (c *census) report(top int) service.Cardinality {
	labels := []service.LabelCount{}
	for key, counts := range c.values {
		label := service.LabelCount{Key: key, Values: int64(len(counts)), Top: largest(counts, min(top, topValues))}
		for _, series := range counts {
			label.Series += series
		}
		labels = append(labels, label)
	}
	slices.SortFunc(labels, func(a, b service.LabelCount) int {
		return cmp.Or(cmp.Compare(b.Values, a.Values), cmp.Compare(a.Key, b.Key))
	})
	report := c.totals
	report.Classes = largest(c.classes, top)
	report.Labels = labels[:min(top, len(labels))]
	return report
}

func largest(counts map[string]int64, n int) []service.NameCount {
	all := make([]service.NameCount, 0, len(counts))
	for name, series := range counts {
		all = append(all, service.NameCount{Name: name, Series: series})
	}
	slices.SortFunc(all, func(a, b service.NameCount) int {
		return cmp.Or(cmp.Compare(b.Series, a.Series), cmp.Compare(a.Name, b.Name))
	})
	return all[:min(n, len(all))]
}
