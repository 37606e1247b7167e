package cells

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Row is one value row.
type Row struct {
	ID    keys.ID
	Start int64
}

// RowOf returns the row of a cell with points.
func RowOf(layout keys.Layout, h *Header) Row {
	return Row{ID: h.ID, Start: layout.RowOf(h.Span.Last).First}
}

// Compare orders rows as the table does.
func (r Row) Compare(layout keys.Layout, o Row) int {
	return cmp.Or(layout.Compare(r.ID, o.ID), cmp.Compare(o.Start, r.Start))
}

// Packer rewrites rows as packed cells. It is for one goroutine.
type Packer struct {
	reader Reader
	batch  Batch
	// next is the series and the version of the next packed cell. reversed holds its points, the newest first.
	next     Header
	reversed gts.Points
	// ordered is room to turn them around.
	ordered gts.Points
}

// NewPacker returns a packer for the table, which writes the format in use.
func NewPacker(t table.Table, layout keys.Layout, inUse *format.InUse) *Packer {
	return &Packer{reader: Reader{Table: t, Layout: layout}, batch: Batch{Table: t, Layout: layout, Format: inUse}}
}

// Pack merges the small and the overlapping cells of rows, and drops the points that markers hide.
// The table must hold every write to these series up to version, which is that of a packed cell.
// It returns the number of cells it removed.
func (p *Packer) Pack(ctx context.Context, rows []Row, version keys.Version) (int, error) {
	rounds, markers, err := p.plan(ctx, rows, version)
	if err != nil {
		return 0, err
	}
	removed := 0
	for _, targets := range rounds {
		replaced, err := p.rewrite(ctx, targets, markers, version)
		if err != nil {
			p.batch.Discard()
			return removed, err
		}
		// Only now, so that a read at any moment finds every point.
		if err := p.reader.Table.Delete(ctx, table.Values, replaced); err != nil {
			return removed, err
		}
		removed += len(replaced)
	}
	return removed, nil
}

// plan returns the stretches to pack, in rounds that each name a series at most once, and the markers of their series
// up to the version, so that no round need read them again.
func (p *Packer) plan(ctx context.Context, rows []Row, version keys.Version) ([][]Target, map[keys.ID]markerMap, error) {
	layout := p.reader.Layout
	var ranges []table.Range
	for _, row := range rows {
		ranges = append(ranges, table.Row(layout.MarkerRow(row.ID)), table.Row(layout.ValueRow(row.ID, row.Start)))
	}
	slices.SortFunc(ranges, func(a, b table.Range) int { return bytes.Compare(a.Start, b.Start) })
	ranges = slices.CompactFunc(ranges, func(a, b table.Range) bool { return bytes.Equal(a.Start, b.Start) })

	var plan planner
	var current Row
	var stretches []Target
	markers := map[keys.ID]markerMap{}
	var unmapped []Header // the markers of the current series, until its first cell comes
	endRow := func() {
		for _, span := range plan.endRow() {
			stretches = append(stretches, Target{ID: current.ID, Span: span})
		}
	}
	err := EachHeader(ctx, p.reader.Table, ranges, 0, func(h Header) error {
		row := RowOf(layout, &h)
		if row != current {
			endRow()
		}
		if row.ID != current.ID {
			plan.markers = markerMap{}
			unmapped = nil
		}
		current = row
		switch {
		case h.Version > version:
		case h.IsMarker():
			unmapped = append(unmapped, h)
		default:
			if unmapped != nil {
				plan.markers = mapMarkers(unmapped)
				markers[h.ID] = plan.markers
				unmapped = nil
			}
			plan.add(&h)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	endRow()
	return inRounds(stretches), markers, nil
}

// inRounds puts the first target of each series in the first round, its second in the second, and so on.
// Those of one series must be together.
func inRounds(targets []Target) [][]Target {
	var rounds [][]Target
	round := 0
	for i, target := range targets {
		if i > 0 && target.ID != targets[i-1].ID {
			round = 0
		}
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], target)
		round++
	}
	return rounds
}

// rewrite reads every cell that overlaps a target, and writes the points within the target as packed cells.
// It returns the older cells that lay wholly within one, and so are of no more use. That holds even if the plan is out of date.
func (p *Packer) rewrite(ctx context.Context, targets []Target, markers map[keys.ID]markerMap, version keys.Version) ([]table.Cell, error) {
	p.next = Header{Version: version}
	p.reversed.Reset()
	var replaced []table.Cell
	err := p.reader.Read(ctx, Read{
		Targets: targets,
		UpTo:    version,
		markers: markers,
		Saw: func(target int, h Header) {
			if h.Version < version && targets[target].Span.Covers(h.Span) {
				replaced = append(replaced, h.Cell(p.reader.Layout))
			}
		},
		Visit: func(target int, block *gts.Points) (bool, error) { return true, p.add(ctx, targets[target].ID, block) },
	})
	if err != nil {
		return nil, err
	}
	if err := p.endCell(ctx); err != nil {
		return nil, err
	}
	return replaced, p.batch.Write(ctx)
}

// add takes points of a series that are older than those before, and ends a cell whenever it is full.
func (p *Packer) add(ctx context.Context, id keys.ID, block *gts.Points) error {
	for i := block.Len() - 1; i >= 0; i-- {
		textBytes := len(p.reversed.Blob)
		if block.Shapes[i].Kind().HasBytes() {
			textBytes += len(block.Bytes(i))
		}
		full := p.reversed.Len() == encoder.MaxCellPoints || textBytes > encoder.MaxCellBytes
		if full || id != p.next.ID {
			if err := p.endCell(ctx); err != nil {
				return err
			}
			p.next.ID = id
		}
		p.reversed.AppendFrom(block, i)
	}
	return nil
}

// endCell adds the points that are held, if any, to the batch.
func (p *Packer) endCell(ctx context.Context) error {
	p.ordered.Reset()
	for i := p.reversed.Len() - 1; i >= 0; i-- {
		p.ordered.AppendFrom(&p.reversed, i)
	}
	p.reversed.Reset()
	return p.batch.AddPoints(ctx, p.next, p.ordered, nil)
}
