package promcheck

import (
	"slices"
	"testing"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"
)

// InMemory is a Storage that is a list. Prometheus's own takes minutes to compile.
func InMemory(_ *testing.T, all promql.Matrix) storage.Queryable {
	pick := func(_ bool, _ *storage.SelectHints, matchers ...*labels.Matcher) storage.SeriesSet {
		picked := slices.DeleteFunc(slices.Clone(all), func(s promql.Series) bool {
			return slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return !m.Matches(s.Metric.Get(m.Name)) })
		})
		return &seriesSet{series: picked}
	}
	return &storage.MockQueryable{MockQuerier: &storage.MockQuerier{SelectMockFunction: pick}}
}

type seriesSet struct {
	series promql.Matrix
	given  int
}

func (s *seriesSet) Next() bool {
	s.given++
	return s.given <= len(s.series)
}

func (s *seriesSet) At() storage.Series { return promql.NewStorageSeries(s.series[s.given-1]) }

func (*seriesSet) Err() error { return nil }

func (*seriesSet) Warnings() annotations.Annotations { return nil }
