package plan

import (
	"slices"
	"strings"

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
	all := make([]Result, len(computed))
	results := make([]*Result, 0, len(computed))
	allMembers := make([]*record.Series, 0, len(series))
	for i := range computed {
		c := &computed[i]
		if len(c.Members) == 0 {
			continue
		}
		before := len(allMembers)
		for _, member := range c.Members {
			allMembers = append(allMembers, series[member])
		}
		members := slices.Clip(allMembers[before:])
		r := &all[i]
		r.Plan, r.Metric, r.Members, r.Points = p, members[0].Class, members, c.Points
		r.Tags, r.AggregateTags = tagsOf(members)
		results = append(results, r)
	}
	return results
}

// seenTag is a key with the first of its values.
type seenTag struct {
	gts.Label
	varies bool
}

// tagsOf returns the tags whose key has one value among some series, and the keys that have several.
func tagsOf(members []*record.Series) (common gts.Labels, aggregated []string) {
	if len(members) == 1 {
		return members[0].Labels, nil
	}
	var seen []seenTag
	places := map[string]int{}
	for _, s := range members {
		for i, l := range s.Labels {
			at, known := i, i < len(seen) && seen[i].Key == l.Key // as for most, and cheaper than a lookup
			if !known {
				at, known = places[l.Key]
			}
			if !known {
				at = len(seen)
				places[l.Key] = at
				seen = append(seen, seenTag{Label: l})
			}
			tag := &seen[at]
			tag.varies = tag.varies || tag.Value != l.Value
		}
	}
	slices.SortFunc(seen, func(a, b seenTag) int { return strings.Compare(a.Key, b.Key) })
	for _, tag := range seen {
		if tag.varies {
			aggregated = append(aggregated, tag.Key)
		} else {
			common = append(common, tag.Label)
		}
	}
	return common, aggregated
}
