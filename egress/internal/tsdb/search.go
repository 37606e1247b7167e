package tsdb

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	defaultResults = 25
	// mostResults bounds a reply of names or of series.
	mostResults = 1_000_000
	anyName     = "*"
)

// suggest serves /api/suggest.
func (r *reading) suggest() (err error) {
	asked := struct {
		Type, Q opentsdb.Text
		Max     opentsdb.Integer
	}{Type: opentsdb.Text(r.Params.Get("type")), Q: opentsdb.Text(r.Params.Get("q"))}
	if asked.Max, err = r.number("max", 0); err == nil && r.Verb == http.MethodPost && r.HasBody() {
		err = r.Decode(&asked)
	}
	if err != nil || !slices.Contains(opentsdb.NameKinds(), opentsdb.NameKind(asked.Type)) {
		return cmp.Or(err, fault.Invalid.Errorf("Invalid 'type' parameter %q: want metrics, tagk or tagv", gts.Excerpt(string(asked.Type))))
	}
	names, err := r.catalog.Suggest(r.ctx, opentsdb.NameKind(asked.Type), string(asked.Q), int(min(cmp.Or(max(0, asked.Max), defaultResults), mostResults)))
	if err != nil {
		return err
	}
	return r.reply.WriteJSON(append([]string{}, names...))
}

// lookup is a request to /api/search/lookup, and its answer.
type lookup struct {
	Type         string           `json:"type"`
	Metric       opentsdb.Text    `json:"metric"`
	Tags         []lookupTag      `json:"tags"`
	Limit        opentsdb.Integer `json:"limit"`
	Time         float64          `json:"time"`
	Results      []lookupResult   `json:"results"`
	StartIndex   opentsdb.Integer `json:"startIndex"`
	TotalResults int              `json:"totalResults"`
}

type lookupTag struct {
	Key   opentsdb.Text `json:"key"`
	Value opentsdb.Text `json:"value"`
}

type lookupResult struct {
	TSUID  string            `json:"tsuid"`
	Metric string            `json:"metric"`
	Tags   map[string]string `json:"tags"`
}

func (r *reading) lookupRequest() (l *lookup, err error) {
	l = &lookup{Limit: defaultResults}
	if r.Verb == http.MethodPost && r.HasBody() {
		err = r.Decode(l)
	} else if l.Limit, err = r.number("limit", defaultResults); err == nil {
		var metric string
		var braces [][]gts.Label
		metric, braces, err = opentsdb.SplitSeries(r.Params.Get("m"))
		l.Metric = opentsdb.Text(metric)
		for _, pair := range slices.Concat(braces...) {
			l.Tags = append(l.Tags, lookupTag{opentsdb.Text(pair.Key), opentsdb.Text(pair.Value)})
		}
	}
	if err == nil && ((l.Metric == "" && len(l.Tags) == 0) || len(l.Tags) > gts.MaxMatchers || l.StartIndex < 0) {
		err = fault.Invalid.Errorf("Missing metric and tags: give m=metric{k=v} with up to %d tags, where * stands for any name", gts.MaxMatchers)
	}
	l.Type, l.Tags, l.Results = "LOOKUP", append([]lookupTag{}, l.Tags...), []lookupResult{}
	return l, err
}

func isAny(name opentsdb.Text) bool { return name == "" || name == anyName }

// conditions returns the values wanted by key, where one key twice means either, and the names that must exist.
func (l *lookup) conditions() (wanted map[string][]string, anywhere []string, names map[opentsdb.NameKind][]string) {
	wanted, names = map[string][]string{}, map[opentsdb.NameKind][]string{}
	for _, tag := range l.Tags {
		if !isAny(tag.Value) {
			names[opentsdb.TagValues] = append(names[opentsdb.TagValues], string(tag.Value))
		}
		if !isAny(tag.Key) {
			wanted[string(tag.Key)] = append(wanted[string(tag.Key)], string(cmp.Or(tag.Value, anyName)))
			names[opentsdb.TagKeys] = append(names[opentsdb.TagKeys], string(tag.Key))
		} else if !isAny(tag.Value) {
			anywhere = append(anywhere, string(tag.Value))
		}
	}
	if !isAny(l.Metric) {
		names[opentsdb.Metrics] = []string{string(l.Metric)}
	}
	return wanted, anywhere, names
}

// lookup serves /api/search/lookup. It keeps only the series that may be among the first.
func (r *reading) lookup() error {
	l, err := r.lookupRequest()
	if err != nil {
		return err
	}
	wanted, anywhere, names := l.conditions()
	if err := r.catalog.Require(r.ctx, names, fault.NotFound.Errorf); err != nil {
		return err
	}
	q := query.QueryOf(r.caller)
	if q.Selector = gts.Everything(); !isAny(l.Metric) {
		q.Selector.Class = gts.Matcher{Value: string(l.Metric)}
	}
	for key, values := range wanted {
		if !slices.Contains(values, anyName) {
			q.Selector.Matchers = append(q.Selector.Matchers, opentsdb.AnyOf(key, values))
		}
	}
	takes := func(s *record.Series) bool {
		for key := range wanted {
			if _, ok := s.Labels.Get(key); !ok {
				return false
			}
		}
		return !opentsdb.IsReserved(s.Class) && !slices.ContainsFunc(anywhere, func(value string) bool {
			return !slices.ContainsFunc(s.Labels, func(l gts.Label) bool { return l.Value == value })
		})
	}

	var found []*record.Series
	most := int(min(min(l.StartIndex, mostResults)+min(cmp.Or(max(0, l.Limit), mostResults), mostResults), mostResults))
	cut := func() {
		slices.SortFunc(found, opentsdb.CompareSeries)
		found = found[:min(most, len(found))]
	}
	if err := r.Directory.Find(r.ctx, &q, func(page []*record.Series) error {
		before := len(found)
		for _, s := range page {
			if takes(s) {
				found = append(found, new(*s)) // a copy, which does not keep its page alive
			}
		}
		if len(found) > 2*most {
			cut()
		}
		return cmp.Or(r.job.Match(len(found)-before), r.ctx.Err())
	}); err != nil {
		return err
	}
	cut()
	for _, s := range found[min(int64(l.StartIndex), int64(len(found))):] {
		l.Results = append(l.Results, lookupResult{opentsdb.TSUID(s.ID), s.Class, opentsdb.TagMap(s.Labels)})
	}
	_, _, took := r.job.Totals()
	l.TotalResults, l.Time = len(found), took.Seconds()*1e3
	return r.reply.WriteJSON(l)
}
