package exporter

import (
	"context"
	"net/url"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
)

func findColumns(ctx context.Context, c *client.Client, selector string) (*sheet.Columns, error) {
	body, err := c.Form(ctx, "find", url.Values{"selector": {selector}, "showattr": {"true"}})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	columns := new(sheet.Columns)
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
