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
	tags := tagsOfGroups(series, computed)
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
		r := &all[i]
		r.Plan = p
		r.Points = c.Points
		r.Members = slices.Clip(allMembers[before:])
		r.Metric = r.Members[0].Class
		r.Tags = r.Members[0].Labels
		if len(c.Members) > 1 {
			r.Tags, r.AggregateTags = tags[i].split()
		}
		results = append(results, r)
	}
	return results
}

// tagsOfGroups returns the tags of each group that has several members. It takes the series as they lie in memory, which is
// several times faster than group by group.
func tagsOfGroups(series []*record.Series, computed []compute.Result) []*tagSet {
	ofGroup := make([]*tagSet, len(computed))
	ofSeries := make([]*tagSet, len(series))
	for i := range computed {
		if members := computed[i].Members; len(members) > 1 {
			ofGroup[i] = new(tagSet)
			for _, member := range members {
				ofSeries[member] = ofGroup[i]
			}
		}
	}
	for i, set := range ofSeries {
		if set != nil {
			set.add(series[i].Labels)
		}
	}
	return ofGroup
}

// tagSet is the tags of some series.
type tagSet struct {
	// seen has the keys of the first series, in their order, and then the others.
	seen []seenTag
	// places has the index in seen of each key. It is nil until a series has other keys than the first.
	places map[string]int
}

// seenTag is a key with the first of its values.
type seenTag struct {
	gts.Label
	varies bool
}

func (s *tagSet) add(labels gts.Labels) {
	if s.seen == nil {
		s.seen = make([]seenTag, len(labels))
		for i, l := range labels {
			s.seen[i].Label = l
		}
		return
	}
	for i, l := range labels {
		if i >= len(s.seen) || s.seen[i].Key != l.Key {
			i = s.placeOf(l)
		}
		tag := &s.seen[i]
		tag.varies = tag.varies || tag.Value != l.Value
	}
}

// placeOf returns the index of a label's key, and adds the label if there is none.
func (s *tagSet) placeOf(l gts.Label) int {
	if s.places == nil {
		s.places = map[string]int{}
		for i, tag := range s.seen {
			s.places[tag.Key] = i
		}
	}
	at, known := s.places[l.Key]
	if !known {
		at = len(s.seen)
		s.places[l.Key] = at
		s.seen = append(s.seen, seenTag{Label: l})
	}
	return at
}

// split returns the tags whose key has one value, and the keys that have several. Nothing may be added afterwards.
func (s *tagSet) split() (common gts.Labels, aggregated []string) {
	slices.SortFunc(s.seen, func(a, b seenTag) int { return strings.Compare(a.Key, b.Key) })
	for _, tag := range s.seen {
		if tag.varies {
			aggregated = append(aggregated, tag.Key)
		} else {
			common = append(common, tag.Label)
		}
	}
	return common, aggregated
}
