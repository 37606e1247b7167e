package plan

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/opentsdb"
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

// Group returns the indexes of each group's series, in the order of their names. Groups are in the order of the values that they
// are grouped by.
func (p *Plan) Group(series []*record.Series) [][]int {
	if p.asked.Aggregator == unmerged {
		return slices.Collect(slices.Chunk(ByName(series), 1))
	}
	return groupByTags(series, p.groupBy)
}
