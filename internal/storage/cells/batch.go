package cells

import (
	"bytes"
	"context"

	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// The size at which a Batch writes what it holds.
const (
	batchCells = 8192
	batchBytes = 8 << 20
)

// Batch gathers cells and writes them as batched Puts. It is for one goroutine.
type Batch struct {
	Table  table.Table
	Layout keys.Layout
	// Format is the one that cells are written in.
	Format *format.InUse

	codec   encoder.Codec
	encoded []byte
	cells   []table.Cell
	size    int
}

// AddPoints cuts sorted points into cells, by row and by size. like gives their ID, Version and Origin.
// added, which may be nil, is told of each cell.
func (b *Batch) AddPoints(ctx context.Context, like Header, ps gts.Points, added func(Header)) error {
	return b.addPoints(ctx, like, ps, nil, added)
}

// addPoints is AddPoints that puts no point in the sparse row whose value row is among those that are in use.
func (b *Batch) addPoints(ctx context.Context, like Header, ps gts.Points, inUse map[Row]bool, added func(Header)) error {
	for ps.Len() > 0 {
		h := like
		row := b.newestSparse(&like, ps, inUse)
		h.Sparse = row.Len() > 0
		if !h.Sparse {
			row = ps.Within(b.Layout.RowOf(ps.Span().Last))
		}
		h.Points, h.TextBytes = encoder.Fit(&row)
		part := row.Slice(row.Len()-h.Points, row.Len())
		h.Span = part.Span()
		if err := b.add(ctx, &h, b.encode(&part)); err != nil {
			return err
		}
		if added != nil {
			added(h)
		}
		ps = ps.Slice(0, ps.Len()-h.Points)
	}
	return nil
}

// newestSparse returns those of the newest points that can go in one cell of the sparse row, or a few more than fit.
func (b *Batch) newestSparse(like *Header, ps gts.Points, inUse map[Row]bool) gts.Points {
	if b.Format.Get() == format.One {
		return gts.Points{}
	}
	from := ps.Len()
	for from > 0 && ps.Len()-from < encoder.MaxCellPoints {
		span := b.Layout.RowOf(ps.Times[from-1])
		row := ps.Within(span)
		if inUse[Row{ID: like.ID, Start: span.First}] || !areSparse(b.Layout, &row) {
			break
		}
		// A delta leaves no row out. That may hold many points, which would all be packed again with it.
		leavesOut := from < ps.Len() && rowsBetween(b.Layout, span.First, ps.Times[from]) > 0
		if leavesOut && !like.Version.IsPacked() {
			break
		}
		from -= row.Len()
	}
	return ps.Slice(from, ps.Len())
}

// encode returns, in new memory, the value of a cell.
func (b *Batch) encode(ps *gts.Points) []byte {
	if b.Format.Get() == format.One {
		b.encoded = b.codec.AppendFormat1Cell(b.encoded[:0], ps)
	} else {
		b.encoded = b.codec.AppendBareCell(b.encoded[:0], ps)
	}
	return bytes.Clone(b.encoded)
}

// AddMarker adds the marker that h describes.
func (b *Batch) AddMarker(ctx context.Context, h Header) error { return b.add(ctx, &h, nil) }

func (b *Batch) add(ctx context.Context, h *Header, value []byte) error {
	c := h.Cell(b.Layout)
	c.Value = value
	b.cells = append(b.cells, c)
	b.size += len(value)
	if len(b.cells) < batchCells && b.size < batchBytes {
		return nil
	}
	return b.Write(ctx)
}

// Write puts the cells that are still held. It forgets them even if that fails.
func (b *Batch) Write(ctx context.Context) error {
	cells := b.cells
	b.Discard()
	if len(cells) == 0 {
		return nil
	}
	return b.Table.Put(ctx, table.Values, cells)
}

// Discard forgets the cells that are still held.
func (b *Batch) Discard() {
	b.cells = nil
	b.size = 0
}
