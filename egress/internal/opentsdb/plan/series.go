package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// Takes reports whether a series that the selection gave belongs to the sub-query. Attributes are not tags.
func (p *Plan) Takes(s *record.Series) bool {
	for _, key := range p.TagKeys {
		if _, ok := s.Labels.Get(key); !ok {
			return false
		}
	}
	return !bool(p.asked.ExplicitTags) || len(p.TagKeys) == 0 || len(p.TagKeys) == len(s.Labels)
}

// Unseen returns the names that the sub-query needs to exist, and that none of its series shows to.
func (p *Plan) Unseen(series []*record.Series) map[opentsdb.NameKind][]string {
	if len(p.asked.TSUIDs) > 0 {
		return nil
	}
	unseen := map[opentsdb.NameKind][]string{}
	if len(series) == 0 {
		unseen[opentsdb.Metrics] = []string{string(p.asked.Metric)}
		unseen[opentsdb.TagKeys] = p.TagKeys
	}
	for _, f := range p.asked.Filters {
		if !strings.EqualFold(string(f.Type), "literal_or") {
			continue
		}
		seen := map[string]bool{}
		for _, s := range series {
			value, _ := s.Labels.Get(string(f.Tagk))
			seen[value] = true
		}
		values := slices.DeleteFunc(literalsOf(&f), func(value string) bool { return seen[value] })
		unseen[opentsdb.TagValues] = append(unseen[opentsdb.TagValues], values...)
	}
	return unseen
}

// CompareSeries orders series by metric, then by tags.
func CompareSeries(a, b *record.Series) int {
	return cmp.Or(strings.Compare(a.Class, b.Class), CompareTags(a.Labels, b.Labels))
}

// CompareTags orders tags pair by pair.
func CompareTags(a, b gts.Labels) int {
	return slices.CompareFunc(a, b, func(a, b gts.Label) int {
		if a.Key != b.Key {
			return strings.Compare(a.Key, b.Key)
		}
		return strings.Compare(a.Value, b.Value)
	})
}

// Group sorts the series, and returns the indexes of each group's. Groups are in the order of the values that they are grouped by.
func (p *Plan) Group(series []*record.Series) [][]int {
	slices.SortFunc(series, CompareSeries)
	var groups [][]int
	if p.asked.Aggregator == unmerged {
		for i := range series {
			groups = append(groups, []int{i})
		}
		return groups
	}
	byName := map[string]int{}
	var name []byte
	for i, s := range series {
		name = p.appendGroupName(name[:0], s)
		at, known := byName[string(name)]
		if !known {
			at = len(groups)
			byName[string(name)] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], i)
	}
	sorted := make([][]int, len(groups))
	for i, name := range slices.Sorted(maps.Keys(byName)) {
		sorted[i] = groups[byName[name]]
	}
	return sorted
}

// appendGroupName appends the values that a series is grouped by, so that names sort as their lists of values do.
func (p *Plan) appendGroupName(dst []byte, s *record.Series) []byte {
	for _, key := range p.groupBy {
		value, _ := s.Labels.Get(key)
		dst = append(dst, strings.ReplaceAll(value, "\x00", "\x00\x01")...)
		dst = append(dst, 0, 0)
	}
	return dst
}
