package conformance

import (
	"context"
	"flag"
	"testing"

	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb/chunkenc"
	"github.com/prometheus/prometheus/util/teststorage"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/promcheck"
	"github.com/weftdb/weft/internal/dev/suite"
)

var queries = flag.Int("queries", 2000, "how many random queries are asked of Weft and of Prometheus")

func TestRandomQueries(t *testing.T) {
	promcheck.Agree(t, &suite.Standalone(t, suite.LazyStore()...).Target, *queries, inTSDB)
}

// inTSDB is a promcheck.Storage that is Prometheus's own.
func inTSDB(t *testing.T, all promql.Matrix) storage.Queryable {
	db := teststorage.New(t)
	appender := db.AppenderV2(t.Context())
	for _, series := range all {
		samples := promql.NewStorageSeries(series).Iterator(nil)
		for kind := samples.Next(); kind != chunkenc.ValNone; kind = samples.Next() {
			at, value := samples.At()
			var h *histogram.FloatHistogram
			if kind == chunkenc.ValFloatHistogram {
				_, h = samples.AtFloatHistogram(nil)
			}
			_, err := appender.Append(0, series.Metric, 0, at, value, nil, h, storage.AppendV2Options{})
			require.NoError(t, err)
		}
	}
	require.NoError(t, appender.Commit())
	return storage.QueryableFunc(func(first, last int64) (storage.Querier, error) {
		querier, err := db.Querier(first, last)
		return sorting{querier}, err
	})
}

// sorting gives series in the order of their labels, which decides between those that tie in a ranking.
type sorting struct{ storage.Querier }

func (s sorting) Select(ctx context.Context, _ bool, hints *storage.SelectHints, matchers ...*labels.Matcher) storage.SeriesSet {
	return s.Querier.Select(ctx, true, hints, matchers...)
}
