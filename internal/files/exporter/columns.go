package exporter

import (
	"context"
	"net/url"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/files/importer"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
)

// maxColumns is the limit on the keys of labels and attributes in one table.
const maxColumns = 1000

// Columns are the keys of the labels and attributes, each of which gets a column. The zero value has none.
type Columns struct{ labels, attributes []string }

// Add makes room for a series.
func (c *Columns) Add(s *gts.Series) error {
	include := func(keys []string, pairs gts.Labels) []string {
		for _, pair := range pairs {
			if i, found := slices.BinarySearch(keys, pair.Key); !found {
				keys = slices.Insert(keys, i, pair.Key)
			}
		}
		return keys
	}
	if c.labels, c.attributes = include(c.labels, s.Labels), include(c.attributes, s.Attributes); len(c.labels)+len(c.attributes) > maxColumns {
		return fault.Invalid.Errorf("the series have more than %d keys of labels and attributes, too many for columns; take fewer, or another format", maxColumns)
	}
	return nil
}

func findColumns(ctx context.Context, c *client.Client, selector string) (*Columns, error) {
	body, err := c.Form(ctx, "find", url.Values{"selector": {selector}, "showattr": {"true"}})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	columns := new(Columns)
	lines := gts.NewLines(body, -1)
	for lines.Next() {
		name, pairs, _, err := gts.CutSeries(lines.Text())
		if err != nil {
			return nil, err
		}
		s, err := parseName(name, pairs)
		if err == nil {
			err = columns.Add(&s)
		}
		if err != nil {
			return nil, err
		}
	}
	return columns, lines.Err()
}

// headers names the columns so that an import gives them the same roles.
func (c *Columns) headers() (headers []string) {
	for _, key := range c.labels {
		if importer.IsSpecial(key) {
			key = "label:" + key
		}
		headers = append(headers, key)
	}
	for _, key := range c.attributes {
		headers = append(headers, "attribute:"+key)
	}
	return headers
}

// cells returns what a series has in each column, or nil.
func (c *Columns) cells(s *gts.Series) ([]*string, error) {
	cells := make([]*string, len(c.labels)+len(c.attributes))
	fill := func(cells []*string, keys []string, pairs gts.Labels) bool {
		for _, pair := range pairs {
			i, found := slices.BinarySearch(keys, pair.Key)
			if !found {
				return false
			}
			cells[i] = &pair.Value
		}
		return true
	}
	if !fill(cells, c.labels, s.Labels) || !fill(cells[len(c.labels):], c.attributes, s.Attributes) {
		return nil, fault.Unavailable.Errorf("a label or attribute with a new key was written meanwhile, and has no column; export again")
	}
	return cells, nil
}
