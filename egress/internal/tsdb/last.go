package tsdb

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// lastBatch is how many series one scan takes. Each skip sends the rest of its ranges again.
const lastBatch = 32

type lastRequest struct {
	Queries      []lastQuery
	ResolveNames opentsdb.Flag
	BackScan     opentsdb.Integer
}

type lastQuery struct {
	Metric opentsdb.Text
	Tags   map[string]opentsdb.Text
	TSUIDs []opentsdb.Text
}

type lastPoint struct {
	Metric    string            `json:"metric,omitempty"`
	Timestamp int64             `json:"timestamp"`
	Value     string            `json:"value"`
	Tags      map[string]string `json:"tags,omitzero"`
	TSUID     string            `json:"tsuid"`
}

// number returns a parameter that may be absent.
func (r *reading) number(name string, absent opentsdb.Integer) (opentsdb.Integer, error) {
	if r.Params.Get(name) == "" {
		return absent, nil
	}
	n, err := strconv.ParseInt(r.Params.Get(name), 10, 64)
	if err != nil {
		return 0, fault.Invalid.Errorf("Unable to parse '%s' as a number: %q", name, gts.Excerpt(r.Params.Get(name)))
	}
	return opentsdb.Integer(n), nil
}

func (r *reading) lastRequest() (asked lastRequest, err error) {
	if r.Verb == http.MethodPost {
		err = r.Decode(&asked)
		return asked, err
	}
	for _, text := range r.Params["timeseries"] {
		metric, braces, err := opentsdb.SplitSeries(text)
		if err != nil {
			return asked, err
		}
		q := lastQuery{Metric: opentsdb.Text(metric), Tags: map[string]opentsdb.Text{}}
		for _, l := range slices.Concat(braces...) {
			q.Tags[l.Key] = opentsdb.Text(l.Value)
		}
		asked.Queries = append(asked.Queries, q)
	}
	if tsuids := r.List("tsuids"); len(tsuids) > 0 {
		asked.Queries = append(asked.Queries, lastQuery{TSUIDs: tsuids})
	}
	asked.ResolveNames = opentsdb.Flag(r.Params.Has("resolve"))
	asked.BackScan, err = r.number("back_scan", 0)
	return asked, err
}

// last serves /api/query/last.
func (r *reading) last() error {
	asked, err := r.lastRequest()
	if err != nil || len(asked.Queries) == 0 || asked.BackScan < 0 {
		return cmp.Or(err, fault.Invalid.Errorf("Missing sub queries, or a negative back scan: give timeseries=metric{k=v} or tsuids"))
	}
	span := gts.Span{First: 0, Last: gts.AllTime().Last}
	if hours := time.Now().Unix() / 3600; asked.BackScan > 0 {
		span.First = (hours - min(hours, int64(asked.BackScan))) * time.Hour.Microseconds()
	}
	points := []lastPoint{}
	for _, q := range asked.Queries {
		series, err := r.lastSeries(q, asked.BackScan > 0)
		if err != nil {
			return err
		}
		newest, err := r.newest(series, span)
		if err != nil {
			return err
		}
		for _, s := range slices.SortedFunc(slices.Values(series), opentsdb.CompareSeries) {
			if p, found := newest[s]; found {
				point := lastPoint{Timestamp: p.Time / 1000, Value: string(p.Value.AppendText(nil)), TSUID: opentsdb.TSUID(s.ID)}
				if asked.ResolveNames {
					point.Metric, point.Tags = s.Class, opentsdb.TagMap(s.Labels)
				}
				points = append(points, point)
			}
		}
	}
	return r.reply.WriteJSON(points)
}

// lastSeries returns the series that have the query's tags, and if exact no others but the token's.
func (r *reading) lastSeries(q lastQuery, exact bool) ([]*record.Series, error) {
	if len(q.TSUIDs) > 0 {
		ids, err := opentsdb.ParseTSUIDs(q.TSUIDs)
		if err != nil {
			return nil, err
		}
		return r.find(func(q *service.Query) { q.IDs = ids }, func(*record.Series) bool { return true })
	} else if q.Metric == "" || (exact && len(q.Tags) == 0) || len(q.Tags) > gts.MaxMatchers {
		return nil, fault.Invalid.Errorf("A sub query needs tsuids or a metric, and with a back scan its tags")
	}
	tags := (&opentsdb.Datapoint{Tags: q.Tags}).Labels()
	selector, names := gts.Selector{Class: gts.Matcher{Value: string(q.Metric)}}, map[opentsdb.NameKind][]string{opentsdb.Metrics: {string(q.Metric)}}
	for _, l := range tags {
		selector.Matchers = append(selector.Matchers, gts.Matcher{Key: l.Key, Value: l.Value})
		names[opentsdb.TagKeys], names[opentsdb.TagValues] = append(names[opentsdb.TagKeys], l.Key), append(names[opentsdb.TagValues], l.Value)
	}
	all := len(tags.With(r.caller.Labels...))
	series, err := r.find(func(q *service.Query) { q.Selector = selector }, func(s *record.Series) bool {
		return s.Labels.Includes(tags) && (!exact || len(s.Labels) == all)
	})
	if err == nil && len(series) == 0 {
		err = r.catalog.Require(r.ctx, names, fault.Invalid.Errorf)
	}
	return series, err
}

// newest returns the last number in a span of each of some series, which are in row order.
func (r *reading) newest(series []*record.Series, span gts.Span) (map[*record.Series]gts.Point, error) {
	found := map[*record.Series]gts.Point{}
	for some := range slices.Chunk(series, lastBatch) {
		batch := make([]int, len(some))
		for i := range batch {
			batch[i] = i
		}
		if err := (source{r, some}).read(r.ctx, batch, span, true, func(at int, block *gts.Points) (bool, error) {
			for i := block.Len() - 1; i >= 0; i-- {
				if compute.IsNumber(block, i) {
					found[some[at]] = gts.Point{Time: block.Times[i], Value: gts.Value{Kind: block.Shapes[i].Kind(), Bits: block.Values[i]}}
					return false, nil
				}
			}
			return true, nil
		}); err != nil {
			return nil, err
		}
	}
	return found, nil
}
