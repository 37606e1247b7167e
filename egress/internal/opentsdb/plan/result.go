package plan

import (
	"maps"
	"slices"

	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// Result is one group's answer.
type Result struct {
	Plan   *Plan
	Metric string
	// Tags has the keys with one value in the group, and AggregateTags those with several.
	Tags          gts.Labels
	AggregateTags []string
	Members       []*record.Series
	Annotations   []opentsdb.Annotation
	Points        gts.Points
}

// Results names what the engine made of the groups. One without a member gives none.
func (p *Plan) Results(series []*record.Series, computed []compute.Result) []*Result {
	var results []*Result
	for _, c := range computed {
		if len(c.Members) == 0 {
			continue
		}
		members := make([]*record.Series, len(c.Members))
		for i, member := range c.Members {
			members[i] = series[member]
		}
		r := &Result{Plan: p, Metric: members[0].Class, Members: members, Points: c.Points}
		r.Tags, r.AggregateTags = tagsOf(members)
		results = append(results, r)
	}
	return results
}

// tagsOf returns the tags whose key has one value among some series, and the keys that have several.
func tagsOf(members []*record.Series) (common gts.Labels, aggregated []string) {
	values := map[string]string{}
	varies := map[string]bool{}
	var before gts.Labels
	for _, s := range members {
		for i, l := range s.Labels {
			if i < len(before) && before[i] == l { // as most are, and cheaper than a lookup
				continue
			}
			switch value, seen := values[l.Key]; {
			case !seen:
				values[l.Key] = l.Value
			case value != l.Value:
				varies[l.Key] = true
			}
		}
		before = s.Labels
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if varies[key] {
			aggregated = append(aggregated, key)
		} else {
			common = append(common, gts.Label{Key: key, Value: values[key]})
		}
	}
	return common, aggregated
}
