package cells

import (
	"bytes"
	"cmp"
	"context"
	"slices"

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
func RowOf(layout keys.Layout, h *Header) Row { return Row{h.ID, layout.RowOf(h.Span.Last).First} }

// Compare orders rows as the table does.
func (r Row) Compare(layout keys.Layout, o Row) int {
	return cmp.Or(layout.Compare(r.ID, o.ID), cmp.Compare(o.Start, r.Start))
}

// Packer rewrites rows as packed cells. It is for one goroutine.
type Packer struct {
	reader Reader
	batch  Batch
	// The points of the next packed cell, newest first, and then in order.
	reversed, ordered gts.Points
}

// NewPacker returns a packer for the table.
func NewPacker(t table.Table, layout keys.Layout) *Packer {
	return &Packer{reader: Reader{Table: t, Layout: layout}, batch: Batch{Table: t, Layout: layout}}
}

// Pack merges the small and the overlapping cells of rows, and drops the points that markers hide.
// The table must hold every write to these series up to version, which is that of a packed cell.
// It returns the number of cells it removed.
func (p *Packer) Pack(ctx context.Context, rows []Row, version keys.Version) (removed int, err error) {
	rounds, err := p.plan(ctx, rows, version)
	for i := 0; i < len(rounds) && err == nil; i++ {
		var n int
		n, err = p.rewrite(ctx, rounds[i], version)
		removed += n
	}
	return removed, err
}

// plan returns the stretches to pack, in rounds that each name a series at most once.
func (p *Packer) plan(ctx context.Context, rows []Row, version keys.Version) (rounds [][]Target, err error) {
	layout := p.reader.Layout
	var ranges []table.Range
	for _, row := range rows {
		ranges = append(ranges, table.Row(layout.MarkerRow(row.ID)), table.Row(layout.ValueRow(row.ID, row.Start)))
	}
	slices.SortFunc(ranges, func(a, b table.Range) int { return bytes.Compare(a.Start, b.Start) })
	ranges = slices.CompactFunc(ranges, func(a, b table.Range) bool { return bytes.Equal(a.Start, b.Start) })

	var plan planner
	var current Row
	round := 0
	endRow := func() {
		for _, span := range plan.endRow() {
			if round == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[round] = append(rounds[round], Target{ID: current.ID, Span: span})
			round++
		}
	}
	err = EachHeader(ctx, p.reader.Table, ranges, 0, func(h Header) error {
		if row := RowOf(layout, &h); row != current {
			if endRow(); row.ID != current.ID {
				plan.markers, round = nil, 0
			}
			current = row
		}
		switch {
		case h.Version > version:
		case h.IsMarker():
			plan.markers = append(plan.markers, h)
		default:
			plan.add(&h)
		}
		return nil
	})
	endRow()
	return rounds, err
}

// rewrite reads every cell that overlaps a target, writes the points within it as packed cells, and
// only then removes the cells that lay wholly within it. So it is safe even if the plan is out of date.
func (p *Packer) rewrite(ctx context.Context, targets []Target, version keys.Version) (int, error) {
	var replaced []table.Cell
	sealing := Header{Version: version}
	p.reversed.Reset()
	err := p.reader.Read(ctx, Read{
		Targets: targets,
		UpTo:    version,
		Saw: func(target int, h Header) {
			if h.Version < version && targets[target].Span.Covers(h.Span) {
				replaced = append(replaced, h.Cell(p.reader.Layout))
			}
		},
		Visit: func(target int, block *gts.Points) (bool, error) {
			for i := block.Len() - 1; i >= 0; i-- {
				size := len(p.reversed.Blob)
				if block.Shapes[i].Kind().HasBytes() {
					size += len(block.Bytes(i))
				}
				if sealing.ID != targets[target].ID || p.reversed.Len() == encoder.MaxCellPoints || size > encoder.MaxCellBytes {
					if err := p.seal(ctx, sealing); err != nil {
						return false, err
					}
					sealing.ID = targets[target].ID
				}
				p.reversed.AppendFrom(block, i)
			}
			return true, nil
		},
	})
	if err == nil {
		err = p.seal(ctx, sealing)
	}
	if err == nil {
		err = p.batch.Write(ctx)
	}
	if err != nil {
		p.batch.Discard()
		return 0, err
	}
	return len(replaced), p.reader.Table.Delete(ctx, table.Values, replaced)
}

func (p *Packer) seal(ctx context.Context, like Header) error {
	p.ordered.Reset()
	for i := p.reversed.Len() - 1; i >= 0; i-- {
		p.ordered.AppendFrom(&p.reversed, i)
	}
	p.reversed.Reset()
	return p.batch.AddPoints(ctx, like, p.ordered, nil)
}
