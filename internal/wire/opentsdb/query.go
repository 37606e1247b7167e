package opentsdb

import (
	"encoding/json"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
)

// Query is a request to /api/query.
type Query struct {
	Start             Text        `json:"start"`
	End               Text        `json:"end"`
	Timezone          Text        `json:"timezone"`
	UseCalendar       Flag        `json:"useCalendar"`
	MsResolution      Flag        `json:"msResolution"`
	ShowQuery         Flag        `json:"showQuery"`
	ShowTSUIDs        Flag        `json:"showTSUIDs"`
	ShowSummary       Flag        `json:"showSummary"`
	NoAnnotations     Flag        `json:"noAnnotations"`
	GlobalAnnotations Flag        `json:"globalAnnotations"`
	Delete            Flag        `json:"delete"`
	Queries           []*SubQuery `json:"queries"`
}

// SubQuery asks for one metric, or for some series by id.
type SubQuery struct {
	Metric       Text         `json:"metric"`
	TSUIDs       []Text       `json:"tsuids"`
	Aggregator   Text         `json:"aggregator"`
	Downsample   Text         `json:"downsample"`
	Rate         Flag         `json:"rate"`
	RateOptions  *RateOptions `json:"rateOptions"`
	ExplicitTags Flag         `json:"explicitTags"`
	Filters      []Filter     `json:"filters"`
}

// RateOptions says what a fall of a counter means.
type RateOptions struct {
	Counter    Flag    `json:"counter"`
	CounterMax Integer `json:"counterMax"`
	ResetValue Integer `json:"resetValue"`
	DropResets Flag    `json:"dropResets"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *RateOptions) UnmarshalJSON(data []byte) error {
	type plain RateOptions
	o.CounterMax = math.MaxInt64
	return json.Unmarshal(data, (*plain)(o))
}

// UnmarshalJSON has tags and filters fill the same list, so that the later wins.
func (s *SubQuery) UnmarshalJSON(data []byte) error {
	type plain SubQuery
	return json.Unmarshal(data, &struct {
		*plain
		Tags    *tagFilters  `json:"tags"`
		Filters *longFilters `json:"filters"`
	}{plain: (*plain)(s), Tags: (*tagFilters)(&s.Filters), Filters: (*longFilters)(&s.Filters)})
}

type (
	tagFilters  []Filter
	longFilters []Filter
)

func (fs *longFilters) UnmarshalJSON(data []byte) error {
	*fs = nil
	return json.Unmarshal(data, (*[]Filter)(fs))
}

func (fs *tagFilters) UnmarshalJSON(data []byte) error {
	var tags map[string]Text
	if err := json.Unmarshal(data, &tags); err != nil {
		return err
	}
	*fs = nil
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		f, err := filterOf(key, string(tags[key]), true)
		if err != nil {
			return err
		}
		*fs = append(*fs, f)
	}
	return nil
}

// QueryOf reads a query from an address. A flag counts by its presence.
func QueryOf(v url.Values) (*Query, error) {
	flag := func(name string) Flag { return Flag(v.Has(name)) }
	q := &Query{
		Start: Text(v.Get("start")), End: Text(v.Get("end")), Timezone: Text(v.Get("timezone")), UseCalendar: flag("use_calendar"),
		MsResolution: flag("ms"), ShowQuery: flag("show_query"), ShowTSUIDs: flag("show_tsuids"), ShowSummary: flag("show_summary"),
		NoAnnotations: flag("no_annotations"), GlobalAnnotations: flag("global_annotations"),
	}
	if q.Timezone == "" {
		q.Timezone = Text(v.Get("tz"))
	}
	for i, text := range slices.Concat(v["tsuid"], v["m"]) {
		sub, err := ParseSubQuery(text)
		if err != nil {
			return nil, err
		}
		if i < len(v["tsuid"]) { // which has the ids where the metric would be
			for id := range strings.SplitSeq(string(sub.Metric), ",") {
				sub.TSUIDs = append(sub.TSUIDs, Text(id))
			}
			sub.Metric = ""
		}
		q.Queries = append(q.Queries, sub)
	}
	return q, nil
}

// ParseSubQuery reads aggregator:[option:]...metric[{grouping filters}[{other filters}]].
func ParseSubQuery(text string) (*SubQuery, error) {
	parts, err := SplitOutside(text, ':')
	if err != nil {
		return nil, err
	}
	if len(parts) < 2 {
		return nil, invalid("Invalid parameter m=%q: want aggregator:metric, such as sum:sys.cpu{host=*}", gts.Excerpt(text))
	}
	metric, braces, err := SplitSeries(parts[len(parts)-1])
	if err != nil {
		return nil, err
	}
	if len(braces) > 2 {
		return nil, invalid("Invalid parameter m=%q: it has more than two pairs of braces", gts.Excerpt(text))
	}
	s := &SubQuery{Aggregator: Text(parts[0]), Metric: Text(metric)}
	for i, pairs := range braces {
		for _, pair := range pairs {
			f, err := filterOf(pair.Key, pair.Value, i == 0)
			if err != nil {
				return nil, err
			}
			s.Filters = append(s.Filters, f)
		}
	}
	for _, option := range parts[1 : len(parts)-1] {
		switch lower := strings.ToLower(option); {
		case strings.HasPrefix(lower, "rate"):
			s.Rate = true
			if strings.Contains(lower, "{") {
				s.RateOptions, err = parseRateOptions(lower)
			}
		case strings.HasPrefix(lower, "explicit_tags"):
			s.ExplicitTags = true
		case option != "" && option[0]-'0' <= 9:
			s.Downsample = Text(option)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// parseRateOptions reads rate{counter,max,reset}, whose numbers may be empty or left out.
func parseRateOptions(text string) (*RateOptions, error) {
	_, inner, _ := strings.Cut(strings.TrimSuffix(text, "}"), "{")
	parts := strings.Split(inner, ",")
	o := &RateOptions{
		Counter:    Flag(strings.HasSuffix(parts[0], "counter")),
		DropResets: parts[0] == "dropcounter",
		CounterMax: math.MaxInt64,
	}
	fields := []*Integer{&o.CounterMax, &o.ResetValue}
	for i, part := range parts[1:] {
		n, err := strconv.ParseInt(part, 10, 64)
		if i >= len(fields) || (err != nil && part != "") {
			return nil, invalid("Invalid rate options %q: want rate{counter,max,reset}, with whole numbers", gts.Excerpt(text))
		}
		if part != "" {
			*fields[i] = Integer(n)
		}
	}
	return o, nil
}
