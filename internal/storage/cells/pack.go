package cells

import (
	"context"

	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Packer rewrites rows as packed cells. It is for one goroutine.
type Packer struct {
	reader Reader
	batch  Batch
	// next is the series and the version of the next packed cell. reversed holds its points, the newest first.
	next     Header
	reversed gts.Points
	// ordered is room to turn them around.
	ordered gts.Points
	// inUse is the value rows in which the current round has found a cell.
	inUse map[Row]bool
}

// NewPacker returns a packer for the table, which writes the format in use.
func NewPacker(t table.Table, layout keys.Layout, inUse *format.InUse) *Packer {
	return &Packer{reader: Reader{Table: t, Layout: layout}, batch: Batch{Table: t, Layout: layout, Format: inUse}}
}

// Pack merges the small and the overlapping cells of rows, which are in the table's order, and drops the points that markers hide.
// The table must hold every write to these series up to version, which is that of a packed cell.
// It returns the number of cells it removed.
func (p *Packer) Pack(ctx context.Context, rows []Row, version keys.Version) (int, error) {
	stretches, markers, err := plan(ctx, p.reader.Table, p.reader.Layout, rows, version)
	if err != nil {
		return 0, err
	}
	removed := 0
	for _, targets := range inRounds(stretches) {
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
	p.inUse = map[Row]bool{}
	var replaced []table.Cell
	err := p.reader.Read(ctx, Read{
		Targets: targets,
		UpTo:    version,
		markers: markers,
		Saw: func(target int, h Header) {
			// A cell is seen before any point in its span is visited, so no point moves from a value row to the sparse row.
			p.inUse[RowOf(p.reader.Layout, &h)] = true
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
	return p.batch.addPoints(ctx, p.next, p.ordered, p.inUse, nil)
}
