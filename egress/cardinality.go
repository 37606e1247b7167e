package egress

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// cardinality serves /api/v0/cardinality: which classes and labels make the most series.
func (e *Egress) cardinality(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	caller, err := e.admit(r, p)
	if err != nil {
		return err
	}
	q, top := query.ParamsQuery(p, caller), int(min(max(1, p.Int("top", 10)), 10_000))
	if q.Selector = gts.Everything(); p.Has("selector") {
		q.Selector = p.Selector(p.String("selector"))
	}
	if p.Err() != nil {
		return p.Err()
	}
	leave, err := e.enter(r.Context())
	if err != nil {
		return err
	}
	defer leave()

	var report service.Cardinality
	classes, values := map[string]int64{}, map[string]map[string]int64{}
	since := time.Now().Add(-limits.ActiveFor).UnixMilli()
	if err := e.directory.Find(r.Context(), &q, func(page []*record.Series) error {
		for _, s := range page {
			if report.Series++; s.LastActivity > since {
				report.Active++
			}
			classes[s.Class]++
			for _, l := range s.Labels {
				if values[l.Key] == nil {
					values[l.Key] = map[string]int64{}
				}
				values[l.Key][l.Value]++
			}
		}
		return nil
	}); err != nil {
		return err
	}

	report.Classes, report.Labels = largest(classes, top), []service.LabelCount{}
	for key, counts := range values {
		label := service.LabelCount{Key: key, Values: int64(len(counts)), Top: largest(counts, min(top, 3))}
		for _, n := range counts {
			label.Series += n
		}
		report.Labels = append(report.Labels, label)
	}
	slices.SortFunc(report.Labels, func(a, b service.LabelCount) int {
		return cmp.Or(cmp.Compare(b.Values, a.Values), cmp.Compare(a.Key, b.Key))
	})
	report.Labels = report.Labels[:min(top, len(report.Labels))]
	return reply.WriteJSON(report)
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
