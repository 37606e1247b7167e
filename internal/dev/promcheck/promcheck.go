// Package promcheck asks random PromQL of a deployment and of Prometheus's own engine, which hold the same random series.
package promcheck

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
)

const (
	tolerance = 1e-9
	// queriesPerSeed is how many queries are asked of one set of series.
	queriesPerSeed = 1000
)

// Storage returns a storage for Prometheus's engine that holds some series, which are sorted, and gives them in that order.
type Storage func(t *testing.T, series promql.Matrix) storage.Queryable

// Agree checks that the answers to so many queries are the same, with their hints and warnings.
func Agree(t *testing.T, d *suite.Target, queries int, newStorage Storage) {
	engine := promql.NewEngine(promql.EngineOpts{
		MaxSamples: math.MaxInt32, Timeout: time.Hour, EnableAtModifier: true, EnableNegativeOffset: true,
		NoStepSubqueryIntervalFn: func(int64) int64 { return time.Minute.Milliseconds() }, Parser: parser.NewParser(parser.Options{}),
	})
	withValues := 0
	for seed := 0; seed*queriesPerSeed < queries; seed++ {
		r := gtstest.Rand(seed)
		u := d.User(t, fmt.Sprint("promcheck", seed))
		theirs := newStorage(t, load(u, r))
		for range min(queriesPerSeed, queries-seed*queriesPerSeed) {
			if compare(u, engine, theirs, randomRequest(r)) > 0 {
				withValues++
			}
		}
	}
	require.Greater(t, withValues, queries/2, "too few queries have any value")
}

// compare returns how many series the answers have.
func compare(u suite.User, engine *promql.Engine, theirs storage.Queryable, r request) int {
	var query promql.Query
	var text string
	var err, ourErr error
	if r.step == 0 {
		query, err = engine.NewInstantQuery(u.Context(), theirs, nil, r.query, r.start)
		text, ourErr = u.TryPromQL(http.MethodPost, "query", "query", r.query, "time", r.start.Format(time.RFC3339Nano))
	} else {
		query, err = engine.NewRangeQuery(u.Context(), theirs, nil, r.query, r.start, r.end, r.step)
		text, ourErr = u.TryPromQL(http.MethodPost, "query_range", "query", r.query,
			"start", r.start.Format(time.RFC3339Nano), "end", r.end.Format(time.RFC3339Nano), "step", fmt.Sprint(r.step.Seconds()))
	}
	require.NoError(u, err, r)
	defer query.Close()
	want := query.Exec(u.Context())
	if want.Err != nil {
		suite.Refused(u, ourErr, http.StatusUnprocessableEntity, "execution")
		return 0
	}
	require.NoError(u, ourErr, r)

	got, err := Parse(text)
	require.NoError(u, err, r)
	warnings, infos := want.Warnings.AsStrings(r.query, 0, 0)
	require.Len(u, got.Warnings, len(warnings), r)
	require.Len(u, got.Infos, len(infos), r)
	wanted := matrixOf(want.Value)
	require.Len(u, got.Series, len(wanted), r)
	for i, series := range wanted {
		require.Equal(u, series.Metric.String(), got.Series[i].Metric.String(), r)
		if !slices.EqualFunc(series.Floats, got.Series[i].Floats, alike) {
			require.Equal(u, series.String(), got.Series[i].String(), r)
		}
		require.Len(u, got.Histograms[series.Metric.String()], len(series.Histograms), r)
		for j, shown := range got.Histograms[series.Metric.String()] {
			if wanted := series.Histograms[j]; !slices.EqualFunc(numbersOf(wanted), shownNumbers(shown), alike) {
				require.Equal(u, numbersOf(wanted), shownNumbers(shown), r)
			}
		}
	}
	return len(wanted)
}

func alike(a, b promql.FPoint) bool {
	near := math.Abs(a.F-b.F) <= tolerance*max(1, min(math.Abs(a.F), math.Abs(b.F)))
	return a.T == b.T && (a.F == b.F || near || (math.IsNaN(a.F) && math.IsNaN(b.F)))
}

// matrixOf returns a vector or a matrix as series, sorted by labels.
func matrixOf(v parser.Value) promql.Matrix {
	matrix, _ := v.(promql.Matrix)
	vector, _ := v.(promql.Vector)
	for _, s := range vector {
		series := promql.Series{Metric: s.Metric}
		if s.H != nil {
			series.Histograms = []promql.HPoint{{T: s.T, H: s.H}}
		} else {
			series.Floats = []promql.FPoint{{T: s.T, F: s.F}}
		}
		matrix = append(matrix, series)
	}
	slices.SortFunc(matrix, byLabels)
	return matrix
}

func byLabels(a, b promql.Series) int { return labels.Compare(a.Metric, b.Metric) }

// Answer is a reply of Prometheus's API that holds a vector or a matrix.
type Answer struct {
	// Series is sorted by labels, and has only the floats. Histograms has the other samples, by the text of their labels.
	Series          promql.Matrix
	Histograms      map[string][]model.SampleHistogramPair
	Warnings, Infos []string
}

// Parse reads one.
func Parse(text string) (Answer, error) {
	var reply struct {
		Data struct {
			Result []struct {
				Metric     map[string]string
				Value      *model.SamplePair
				Values     []model.SamplePair
				Histogram  *model.SampleHistogramPair
				Histograms []model.SampleHistogramPair
			}
		}
		Warnings, Infos []string
	}
	if err := json.Unmarshal([]byte(text), &reply); err != nil {
		return Answer{}, err
	}
	answer := Answer{Warnings: reply.Warnings, Infos: reply.Infos, Histograms: map[string][]model.SampleHistogramPair{}}
	for _, result := range reply.Data.Result {
		if result.Value != nil {
			result.Values = append(result.Values, *result.Value)
		}
		series := promql.Series{Metric: labels.FromMap(result.Metric)}
		for _, pair := range result.Values {
			series.Floats = append(series.Floats, promql.FPoint{T: int64(pair.Timestamp), F: float64(pair.Value)})
		}
		if result.Histogram != nil {
			result.Histograms = append(result.Histograms, *result.Histogram)
		}
		answer.Histograms[series.Metric.String()] = result.Histograms
		answer.Series = append(answer.Series, series)
	}
	slices.SortFunc(answer.Series, byLabels)
	return answer, nil
}
