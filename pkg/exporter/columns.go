package exporter

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/importer"
)

// maxColumns is the limit on the keys of labels and attributes in one table.
const maxColumns = 1000

// columns are the keys of the labels and attributes, each of which gets a column.
type columns struct{ labels, attributes []string }

func findColumns(ctx context.Context, c *client.Client, selector string) (*columns, error) {
	body, err := c.Form(ctx, "find", url.Values{"selector": {selector}, "showattr": {"true"}})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	labels, attributes := map[string]bool{}, map[string]bool{}
	lines := gts.NewLines(body, -1)
	for lines.Next() {
		name, pairs, _, err := gts.CutSeries(lines.Text())
		if err != nil {
			return nil, err
		}
		s, err := parseName(name, pairs)
		if err != nil {
			return nil, err
		}
		for _, l := range s.Labels {
			labels[l.Key] = true
		}
		for _, a := range s.Attributes {
			attributes[a.Key] = true
		}
		if len(labels)+len(attributes) > maxColumns {
			return nil, fmt.Errorf("the series have more than %d keys of labels and attributes, too many for columns; export fewer, or as jsonl or text", maxColumns)
		}
	}
	return &columns{slices.Sorted(maps.Keys(labels)), slices.Sorted(maps.Keys(attributes))}, lines.Err()
}

// headers names the columns so that an import gives them the same roles.
func (c *columns) headers() (headers []string) {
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
func (c *columns) cells(s *gts.Series) ([]*string, error) {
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
		return nil, errors.New("a label or attribute with a new key was written meanwhile, and has no column; export again")
	}
	return cells, nil
}
