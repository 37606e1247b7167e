package opentsdb

import (
	"context"
	"io"
	"net/http"
	"slices"

	"github.com/weftdb/weft/egress/internal/opentsdb/plan"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	wire "github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

type lastRequest struct {
	Queries      []lastQuery
	ResolveNames wire.Flag
	BackScan     wire.Integer
}

type lastQuery struct {
	Metric wire.Text
	Tags   map[string]wire.Text
	TSUIDs []wire.Text
}

// lastPoint is the newest number of a series.
type lastPoint struct {
	// series is nil if it has none.
	series *record.Series
	time   int64
	kind   gts.Kind
	bits   uint64
}

func lastRequestOf(request wire.Request) (asked lastRequest, err error) {
	if request.Verb == http.MethodPost {
		err = request.Decode(&asked)
		return asked, err
	}
	for _, text := range request.Params["timeseries"] {
		metric, braces, err := wire.SplitSeries(text)
		if err != nil {
			return asked, err
		}
		q := lastQuery{Metric: wire.Text(metric), Tags: map[string]wire.Text{}}
		for _, l := range slices.Concat(braces...) {
			q.Tags[l.Key] = wire.Text(l.Value)
		}
		asked.Queries = append(asked.Queries, q)
	}
	if tsuids := request.List("tsuids"); len(tsuids) > 0 {
		asked.Queries = append(asked.Queries, lastQuery{TSUIDs: tsuids})
	}
	asked.ResolveNames = wire.Flag(request.Params.Has("resolve"))
	asked.BackScan, err = integerOf(request, "back_scan", 0)
	return asked, err
}

// serveLast serves /api/query/last.
func serveLast(ctx context.Context, reply *api.Reply, request wire.Request, r *reader) error {
	asked, err := lastRequestOf(request)
	if err != nil {
		return err
	}
	if len(asked.Queries) == 0 || asked.BackScan < 0 {
		return fault.Invalid.Errorf("Missing sub queries, or a negative back scan: give timeseries=metric{k=v} or tsuids")
	}
	span := gts.Span{First: 0, Last: gts.AllTime().Last}
	if asked.BackScan > 0 {
		hours := r.now().Unix() / 3600
		span.First = max(0, hours-int64(asked.BackScan)) * wire.Hour
	}
	var points []lastPoint
	for _, q := range asked.Queries {
		series, err := lastSeries(ctx, r, q, asked.BackScan > 0)
		if err != nil {
			return err
		}
		newest, err := newestNumbers(ctx, r.view, series, span)
		if err != nil {
			return err
		}
		points = slices.Grow(points, len(series))
		for _, i := range plan.ByName(series) {
			if newest[i].series != nil {
				points = append(points, newest[i])
			}
		}
	}
	reply.Header().Set("Content-Type", api.JSON)
	return sendLastPoints(reply, points, bool(asked.ResolveNames))
}

func sendLastPoints(w io.Writer, points []lastPoint, named bool) error {
	text := []byte("[")
	for i := range points {
		if i > 0 {
			text = append(text, ',')
		}
		text = points[i].appendJSON(text, named)
		if len(text) >= plan.SendBytes {
			if _, err := w.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
	}
	_, err := w.Write(append(text, "]\n"...))
	return err
}

func (p *lastPoint) appendJSON(dst []byte, named bool) []byte {
	dst = append(dst, '{')
	if named {
		dst = wire.AppendString(append(dst, `"metric":`...), p.series.Class)
		dst = append(dst, ',')
	}
	dst = gts.AppendLong(append(dst, `"timestamp":`...), p.time/wire.Milli)
	dst = gts.Value{Kind: p.kind, Bits: p.bits}.AppendText(append(dst, `,"value":"`...))
	dst = append(dst, '"')
	if named {
		dst = wire.AppendTags(append(dst, `,"tags":`...), p.series.Labels)
	}
	dst = wire.AppendTSUID(append(dst, `,"tsuid":"`...), p.series.ID)
	return append(dst, `"}`...)
}

// lastSeries returns, in row order, the series that have the query's tags, and if exact no others but the token's.
func lastSeries(ctx context.Context, r *reader, q lastQuery, exact bool) ([]*record.Series, error) {
	if len(q.TSUIDs) > 0 {
		ids, err := wire.ParseTSUIDs(q.TSUIDs)
		if err != nil {
			return nil, err
		}
		return r.find(ctx, query.Among(ids), func(*record.Series) bool { return true })
	}
	if q.Metric == "" || (exact && len(q.Tags) == 0) || len(q.Tags) > gts.MaxMatchers {
		return nil, fault.Invalid.Errorf("A sub query needs tsuids or a metric, and with a back scan its tags")
	}
	tags := (&wire.Datapoint{Tags: q.Tags}).Labels()
	selector := gts.Selector{Class: gts.Matcher{Value: string(q.Metric)}}
	names := map[wire.NameKind][]string{wire.Metrics: {string(q.Metric)}}
	for _, tag := range tags {
		selector.Matchers = append(selector.Matchers, gts.Matcher{Key: tag.Key, Value: tag.Value})
		names[wire.TagKeys] = append(names[wire.TagKeys], tag.Key)
		names[wire.TagValues] = append(names[wire.TagValues], tag.Value)
	}
	exactLabels := len(tags.With(r.view.Scope()...))
	series, err := r.find(ctx, query.Matching(selector), func(s *record.Series) bool {
		return s.Labels.Includes(tags) && (!exact || len(s.Labels) == exactLabels)
	})
	if err != nil || len(series) > 0 {
		return series, err
	}
	return nil, r.catalog.Require(ctx, names, fault.Invalid.Errorf)
}

// newestNumbers returns the last number in a span of each of some series, which are in row order.
func newestNumbers(ctx context.Context, view query.View, series []*record.Series, span gts.Span) ([]lastPoint, error) {
	found := make([]lastPoint, len(series))
	err := view.Read(ctx, record.IDs(series), span, query.Hints{Lazy: true, Parallel: true}, func(n int, block *gts.Points) (bool, error) {
		for i := block.Len() - 1; i >= 0; i-- {
			if compute.IsNumber(block, i) {
				found[n] = lastPoint{series: series[n], time: block.Times[i], kind: block.Shapes[i].Kind(), bits: block.Values[i]}
				return false, nil
			}
		}
		return true, nil
	})
	return found, err
}
