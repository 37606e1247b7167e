package opentsdb

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/weftdb/weft/egress/internal/opentsdb/plan"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	wire "github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

const anyName = "*"

// lookup is a request to /api/search/lookup, and its answer.
type lookup struct {
	Type         string         `json:"type"`
	Metric       wire.Text      `json:"metric"`
	Tags         []lookupTag    `json:"tags"`
	Limit        wire.Integer   `json:"limit"`
	Time         float64        `json:"time"`
	Results      []lookupResult `json:"results"`
	StartIndex   wire.Integer   `json:"startIndex"`
	TotalResults int            `json:"totalResults"`
}

type lookupTag struct {
	Key   wire.Text `json:"key"`
	Value wire.Text `json:"value"`
}

type lookupResult struct {
	TSUID  string            `json:"tsuid"`
	Metric string            `json:"metric"`
	Tags   map[string]string `json:"tags"`
}

func lookupOf(request wire.Request) (*lookup, error) {
	l := &lookup{Limit: defaultResults}
	if err := l.read(request); err != nil {
		return nil, err
	}
	if (l.Metric == "" && len(l.Tags) == 0) || len(l.Tags) > gts.MaxMatchers || l.StartIndex < 0 {
		const missing = "Missing metric and tags: give m=metric{k=v} with up to %d tags, where * stands for any name"
		return nil, fault.Invalid.Errorf(missing, gts.MaxMatchers)
	}
	l.Type = "LOOKUP"
	l.Tags = append([]lookupTag{}, l.Tags...)
	l.Results = []lookupResult{}
	return l, nil
}

// read takes the request's body, or if there is none its address.
func (l *lookup) read(request wire.Request) (err error) {
	if request.Verb == http.MethodPost && request.HasBody() {
		return request.Decode(l)
	}
	l.Limit, err = integerOf(request, "limit", defaultResults)
	if err != nil {
		return err
	}
	metric, braces, err := wire.SplitSeries(request.Params.Get("m"))
	if err != nil {
		return err
	}
	l.Metric = wire.Text(metric)
	for _, pair := range slices.Concat(braces...) {
		l.Tags = append(l.Tags, lookupTag{Key: wire.Text(pair.Key), Value: wire.Text(pair.Value)})
	}
	return nil
}

// end returns the index after the last result that is wanted.
func (l *lookup) end() int {
	if l.Limit <= 0 {
		return mostResults
	}
	return int(min(min(l.StartIndex, mostResults)+min(l.Limit, mostResults), mostResults))
}

func isAny(name wire.Text) bool { return name == "" || name == anyName }

// names returns the names that must exist.
func (l *lookup) names() map[wire.NameKind][]string {
	names := map[wire.NameKind][]string{}
	add := func(kind wire.NameKind, name wire.Text) {
		if !isAny(name) {
			names[kind] = append(names[kind], string(name))
		}
	}
	add(wire.Metrics, l.Metric)
	for _, tag := range l.Tags {
		add(wire.TagKeys, tag.Key)
		add(wire.TagValues, tag.Value)
	}
	return names
}

// selector picks at least the series that takes accepts too. One key twice means either value.
func (l *lookup) selector() gts.Selector {
	selector := gts.Everything()
	if !isAny(l.Metric) {
		selector.Class = gts.Matcher{Value: string(l.Metric)}
	}
	wanted := map[string][]string{}
	for _, tag := range l.Tags {
		if !isAny(tag.Key) {
			wanted[string(tag.Key)] = append(wanted[string(tag.Key)], string(cmp.Or(tag.Value, anyName)))
		}
	}
	for key, values := range wanted {
		if !slices.Contains(values, anyName) {
			selector.Matchers = append(selector.Matchers, plan.AnyOf(key, values))
		}
	}
	return selector
}

// takes checks what a selector cannot: that each key is that of a label, and that each value without a key is some label's.
func (l *lookup) takes(s *record.Series) bool {
	for _, tag := range l.Tags {
		switch {
		case !isAny(tag.Key):
			if _, ok := s.Labels.Get(string(tag.Key)); !ok {
				return false
			}
		case !isAny(tag.Value):
			if !slices.ContainsFunc(s.Labels, func(label gts.Label) bool { return label.Value == string(tag.Value) }) {
				return false
			}
		}
	}
	return true
}

// serveLookup serves /api/search/lookup. It keeps only the series that may be among the first.
func serveLookup(ctx context.Context, reply *api.Reply, request wire.Request, r *reader) error {
	l, err := lookupOf(request)
	if err != nil {
		return err
	}
	if err := r.catalog.Require(ctx, l.names(), fault.NotFound.Errorf); err != nil {
		return err
	}
	var found []*record.Series
	end := l.end()
	keepFirst := func() {
		slices.SortFunc(found, plan.CompareSeries)
		found = slices.Delete(found, min(end, len(found)), len(found))
		detach(found)
	}
	counted := 0 // the most that found has held
	err = r.eachPage(ctx, query.Matching(l.selector()), l.takes, func(page []*record.Series) error {
		found = append(found, page...)
		more := found[min(counted, len(found)):]
		counted += len(more)
		if err := r.keep(ctx, more); err != nil {
			return err
		}
		if len(found) > 2*end {
			keepFirst()
		}
		return nil
	})
	if err != nil {
		return err
	}
	keepFirst()
	for _, s := range found[min(int64(l.StartIndex), int64(len(found))):] {
		l.Results = append(l.Results, lookupResult{TSUID: wire.TSUID(s.ID), Metric: s.Class, Tags: wire.TagMap(s.Labels)})
	}
	_, _, took := r.job.Totals()
	l.TotalResults = len(found)
	l.Time = took.Seconds() * 1e3
	return reply.WriteJSON(l)
}
