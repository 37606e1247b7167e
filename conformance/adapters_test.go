package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/prompb"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/query/promengine"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/internal/wire/prom/promtest"
	"github.com/weftdb/weft/server"
)

// standalone is a server whose Querier the tests call, since promqltest compares more of a result than JSON holds.
type standalone struct {
	*suite.Local
	deployment *deploy.Deployment
	querier    *query.Querier
	apps       int
}

func startServer(t *testing.T) *standalone {
	s := &standalone{Local: suite.NewLocal(t)}
	s.Prepare = func(started *server.Server) {
		started.Wrap = func(d *deploy.Deployment) { s.deployment = d }
		started.Querying = func(q *query.Querier) { s.querier = q }
	}
	require.NoError(t, s.Start())
	return s
}

// app is an empty storage for promqltest, which only appends to it.
type app struct {
	storage.Storage
	server *standalone
	name   string
	user   suite.User
	// packed says that what is written is read from the table, and not from heads.
	packed bool
}

func (s *standalone) newApp(tb testing.TB) storage.Storage {
	s.apps++
	name := fmt.Sprint("app", s.apps)
	return &app{server: s, name: name, user: s.User(tb, name), packed: s.apps%3 == 0}
}

func (a *app) AppenderV2(context.Context) storage.AppenderV2 { return &remoteWrite{app: a} }

func (*app) Close() error { return nil }

// remoteWrite is one request of that protocol.
type remoteWrite struct {
	app     *app
	message []byte
}

func (w *remoteWrite) Append(
	_ storage.SeriesRef, name labels.Labels, _, t int64, v float64, _ *histogram.Histogram, h *histogram.FloatHistogram, _ storage.AppendV2Options,
) (storage.SeriesRef, error) {
	if h == nil { // which prompb would write as 0 if it is -0
		series := promtest.Series{Samples: []promtest.Sample{{Time: t, Bits: math.Float64bits(v)}}}
		name.Range(func(l labels.Label) { series.Labels = append(series.Labels, l.Name, l.Value) })
		w.message = append(w.message, promtest.V1(series)...)
		return 0, nil
	}
	series := prompb.TimeSeries{Labels: prompb.FromLabels(name, nil), Histograms: []prompb.Histogram{prompb.FromFloatHistogram(t, h)}}
	message, err := (&prompb.WriteRequest{Timeseries: []prompb.TimeSeries{series}}).Marshal()
	w.message = append(w.message, message...)
	return 0, err
}

func (w *remoteWrite) Commit() error {
	u := w.app.user
	_, err := suite.Text(u.Writer().Do(u.Context(), http.MethodPost, "/api/v1/write", prom.Protobuf, bytes.NewReader(snappy.Encode(nil, w.message))))
	if err == nil && w.app.packed {
		u.Compact()
	}
	return err
}

func (*remoteWrite) Rollback() error { return nil }

// engine is a promql.QueryEngine for apps.
type engine struct{ *promengine.Engine }

func (e engine) NewInstantQuery(ctx context.Context, q storage.Queryable, _ promql.QueryOpts, text string, at time.Time) (promql.Query, error) {
	return e.evaluate(ctx, q.(*app), promengine.Request{Query: text, Start: at, End: at})
}

func (e engine) NewRangeQuery(
	ctx context.Context, q storage.Queryable, _ promql.QueryOpts, text string, start, end time.Time, step time.Duration,
) (promql.Query, error) {
	return e.evaluate(ctx, q.(*app), promengine.Request{Query: text, Start: start, End: end, Step: step})
}

func (e engine) evaluate(ctx context.Context, a *app, r promengine.Request) (promql.Query, error) {
	ends, err := a.server.deployment.Log.Ends(ctx)
	if err != nil {
		return nil, err
	}
	job, ctx := compute.NewEngine(compute.DefaultLimits(), 2, 2, time.Now).Begin(ctx, a.name, new(memory.Lease))
	defer job.End()
	source := promengine.Source{View: a.server.querier.ForApp(a.name, nil, ends), Job: job, Lease: new(memory.Lease)}
	result, err := e.Evaluate(ctx, source, r)
	if errors.Is(err, fault.Invalid) { // which the API puts the parameter's name before
		return nil, errors.New(strings.TrimPrefix(err.Error(), `invalid parameter "query": `))
	}
	return evaluated{result: &promql.Result{Value: result.Value, Warnings: result.Annotations, Err: err}}, nil
}

// evaluated is a promql.Query that has its result.
type evaluated struct {
	promql.Query
	result *promql.Result
}

func (e evaluated) Exec(context.Context) *promql.Result { return e.result }

func (evaluated) Close() {}
