package promql

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/promengine"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// description is one thing that senders have said of a metric.
type description struct{ metricType, help, unit string }

// metadata lists the types, help and units of metrics. As in Prometheus, a negative limit is none, and so is a limit_per_metric of 0.
func metadata(ctx context.Context, r request) (answer, error) {
	limit := r.params.Int("limit", -1)
	perMetric := r.params.Int("limit_per_metric", -1)
	metric := r.params.String("metric")
	if err := r.params.Err(); err != nil {
		return answer{}, err
	}
	described, err := findDescriptions(ctx, r.source, metric)
	if err != nil {
		return answer{}, err
	}
	metrics := slices.Sorted(maps.Keys(described))
	if limit >= 0 {
		metrics = metrics[:min(limit, int64(len(metrics)))]
	}
	write := func(out *output) {
		out.text("{")
		for i, name := range metrics {
			if i > 0 {
				out.text(",")
			}
			all := described[name]
			if perMetric > 0 {
				all = all[:min(perMetric, int64(len(all)))]
			}
			out.string(name)
			out.text(":")
			writeList(out, all, (*output).description)
		}
		out.text("}")
	}
	return answer{data: write}, nil
}

// findDescriptions returns the distinct descriptions of a metric, or with "" of each. The one that was sent last comes first.
func findDescriptions(ctx context.Context, source promengine.Source, metric string) (map[string][]description, error) {
	class := gts.Matcher{Value: prom.MetadataPrefix + metric}
	if metric == "" {
		class = gts.Matcher{Op: gts.Matches, Value: regexp.QuoteMeta(prom.MetadataPrefix) + ".*"}
	}
	var found []*record.Series
	err := source.View.Find(ctx, query.Matching(gts.Selector{Class: class}), func(page []*record.Series) error {
		if err := source.Job.Match(len(page)); err != nil {
			return err
		}
		found = append(found, page...)
		return source.Lease.Grow(ctx, 2*query.SeriesBytes(page...))
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(found, func(a, b *record.Series) int { return cmp.Compare(b.LastActivity, a.LastActivity) })

	type entry struct {
		metric string
		description
	}
	seen := map[entry]bool{}
	described := map[string][]description{}
	for _, s := range found {
		e := entry{metric: strings.TrimPrefix(s.Class, prom.MetadataPrefix), description: descriptionOf(s.Labels)}
		if !seen[e] {
			seen[e] = true
			described[e.metric] = append(described[e.metric], e.description)
		}
	}
	return described, nil
}

func descriptionOf(labels gts.Labels) (d description) {
	d.metricType, _ = labels.Get(prom.TypeLabel)
	d.help, _ = labels.Get(prom.HelpLabel)
	d.unit, _ = labels.Get(prom.UnitLabel)
	return d
}

func (o *output) description(d description) {
	o.text(`{"type":`)
	o.string(d.metricType)
	o.text(`,"help":`)
	o.string(d.help)
	o.text(`,"unit":`)
	o.string(d.unit)
	o.text("}")
}
