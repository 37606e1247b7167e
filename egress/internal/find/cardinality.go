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

// What a census takes for a name beside its text, and for the map of a key's values.
const (
	nameBytes = 64
	keyBytes  = 320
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
	ctx, pass, err := f.Censuses.Enter(r.Context(), caller.App, 0)
	if err != nil {
		return err
	}
	defer pass.Leave()
	lease := pass.Lease()

	counts := newCensus(f.Now().Add(-limits.ActiveFor))
	err = f.Querier.For(caller).Find(ctx, selection, func(page []*record.Series) error {
		for _, s := range page {
			counts.add(&s.Series)
		}
		return lease.Cover(ctx, counts.bytes)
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
	// bytes is about the memory that the maps take.
	bytes int64
}

func newCensus(activeAfter time.Time) *census {
	return &census{activeAfter: activeAfter.UnixMilli(), classes: map[string]int64{}, values: map[string]map[string]int64{}}
}

func (c *census) add(s *gts.Series) {
	c.totals.Series++
	if s.LastActivity > c.activeAfter {
		c.totals.Active++
	}
	c.count(c.classes, s.Class)
	for _, l := range s.Labels {
		values := c.values[l.Key]
		if values == nil {
			values = map[string]int64{}
			c.values[l.Key] = values
			c.bytes += keyBytes + int64(len(l.Key))
		}
		c.count(values, l.Value)
	}
}

func (c *census) count(counts map[string]int64, name string) {
	known := len(counts)
	counts[name]++
	if len(counts) > known {
		c.bytes += nameBytes + int64(len(name))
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

// largest returns the n names with the most series. It holds no more than twice that many.
func largest(counts map[string]int64, n int) []service.NameCount {
	best := []service.NameCount{}
	keepBest := func() {
		slices.SortFunc(best, func(a, b service.NameCount) int {
			return cmp.Or(cmp.Compare(b.Series, a.Series), cmp.Compare(a.Name, b.Name))
		})
		best = best[:min(n, len(best))]
	}
	for name, series := range counts {
		best = append(best, service.NameCount{Name: name, Series: series})
		if len(best) >= 2*n {
			keepBest()
		}
	}
	keepBest()
	return best
}
