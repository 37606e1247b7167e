package store

import (
	"bytes"
	"context"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// eachToSurvey visits the headers in some rows, from a version on. A scan of all versions shows which cells are their series'
// only one, markers included. Those have nothing to be packed with, so it passes over them, and their rows are no longer dirty.
// Most short-lived series are like that, and to plan their packing would cost the table as much as their flush did.
func (p *packer) eachToSurvey(ctx context.Context, rows table.Range, from keys.Version, visit func(cells.Header) error) error {
	ranges := []table.Range{rows}
	if from > 0 {
		return cells.EachHeader(ctx, p.table, ranges, from, visit)
	}

	// first is the first cell of the current series. If held, it is also the only one so far, and has not been visited.
	var first cells.Header
	var held bool
	endSeries := func() {
		if held {
			p.dirty.notePacked([]cells.Row{cells.RowOf(p.layout, &first)}, first.Version+1)
		}
	}
	err := cells.EachHeader(ctx, p.table, ranges, 0, func(h cells.Header) error {
		if h.ID != first.ID {
			endSeries()
			first = h
			beganWithin := bytes.Compare(rows.Start, p.layout.MarkerRow(h.ID)) > 0
			held = !beganWithin && !h.IsMarker()
			if held {
				return nil
			}
		} else if held {
			held = false
			if err := visit(first); err != nil {
				return err
			}
		}
		return visit(h)
	})
	if err != nil {
		return err
	}
	endSeries()
	return nil
}
