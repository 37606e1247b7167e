package sheet

import (
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// maxColumns is the limit on the keys of labels and attributes in one table.
const maxColumns = 1000

// Columns are the keys of the labels and attributes, each of which gets a column of an export. The zero value has none.
type Columns struct {
	labels, attributes []string // sorted
}

// Add makes room for a series.
func (c *Columns) Add(s *gts.Series) error {
	c.labels = withKeys(c.labels, s.Labels)
	c.attributes = withKeys(c.attributes, s.Attributes)
	if len(c.labels)+len(c.attributes) > maxColumns {
		const tooMany = "the series have more than %d keys of labels and attributes, too many for columns; take fewer, or another format"
		return fault.Invalid.Errorf(tooMany, maxColumns)
	}
	return nil
}

func withKeys(sorted []string, pairs gts.Labels) []string {
	for _, pair := range pairs {
		if i, found := slices.BinarySearch(sorted, pair.Key); !found {
			sorted = slices.Insert(sorted, i, pair.Key)
		}
	}
	return sorted
}

// Headers names the columns so that an import gives them the same roles.
func (c *Columns) Headers() []string {
	var headers []string
	for _, key := range c.labels {
		if isSpecial(key) {
			key = "label:" + key
		}
		headers = append(headers, key)
	}
	for _, key := range c.attributes {
		headers = append(headers, "attribute:"+key)
	}
	return headers
}

// Cells returns what a series has in each column, or nil. It fails for a series with a key that was not added.
func (c *Columns) Cells(s *gts.Series) ([]*string, error) {
	row := make([]*string, len(c.labels)+len(c.attributes))
	if !fillCells(row, c.labels, s.Labels) || !fillCells(row[len(c.labels):], c.attributes, s.Attributes) {
		return nil, fault.Unavailable.Errorf("a label or attribute with a new key was written meanwhile, and has no column; export again")
	}
	return row, nil
}

// fillCells puts each value at the index of its key, and reports whether every key has one.
func fillCells(row []*string, sorted []string, pairs gts.Labels) bool {
	for _, pair := range pairs {
		i, found := slices.BinarySearch(sorted, pair.Key)
		if !found {
			return false
		}
		row[i] = &pair.Value
	}
	return true
}
