// Package cells holds the rules of the value rows: what a cell says, how cells merge into points,
// and how they are packed.
//
// A delta cell speaks for the timestamps it holds. A packed cell speaks for every timestamp in
// its span, and a marker is a packed cell with no points. For each timestamp the highest version
// that speaks for it wins, and a marker wins a tie.
//
// A series has a row of markers, then a sparse row for points that are few and far between, and then a value row for each span
// of time in which it has more.
package cells

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const qualifierFormat = 1

// Header is what a cell's key says about it.
type Header struct {
	ID      keys.ID
	Span    gts.Span
	Version keys.Version
	// Origin is, for a delta, the offset of its first write: a replay that starts later must not
	// overwrite it with fewer points. For the marker of a complete delete it is one past that
	// delete's offset in the metadata partition. Otherwise it is 0.
	Origin int64
	// Points is 0 for a marker.
	Points int
	// TextBytes is the size of the strings and binaries.
	TextBytes int
	// Sparse says that the cell is in its series' sparse row.
	Sparse bool
}

// IsMarker reports whether the cell records a delete.
func (h *Header) IsMarker() bool { return h.Points == 0 }

// Fence returns the origin of a marker, or 0 if it counts in a metadata topic that has since been replaced.
func (h *Header) Fence(layout keys.Layout) int64 {
	if h.Version < layout.Packed(-1) {
		return 0
	}
	return h.Origin
}

// ListedAfter returns, for the marker of a complete delete, the version from which a series' name was written after it.
func (h *Header) ListedAfter() keys.Version {
	return keys.Layout{Epoch: h.Version.Epoch()}.Delta(h.Origin)
}

// Beneath reports whether the cell may hold points, in a span that the marker covers, which the marker hides.
// A cell that was packed at the marker's own version may reach across it, and holds none.
func (h *Header) Beneath(marker *Header, span gts.Span) bool {
	if !h.Span.Overlaps(span) {
		return false
	}
	if h.Version == marker.Version {
		return marker.Span.Covers(h.Span)
	}
	return h.Version < marker.Version
}

// Decode sets out to the points of c, whose header h is.
func (h *Header) Decode(codec *encoder.Codec, c *table.Cell, out *gts.Points) error {
	opened, err := h.open(codec, c)
	if err != nil {
		return err
	}
	return corrupt(c, opened.Decode(0, len(opened.Blocks()), out))
}

// open checks c, whose header h is. The result is valid until codec next reads a cell.
func (h *Header) open(codec *encoder.Codec, c *table.Cell) (*encoder.Cell, error) {
	opened, err := codec.Open(c.Value, encoder.Bounds{Points: h.Points, Span: h.Span})
	return opened, corrupt(c, err)
}

// Cell returns the cell that h describes, without a value. Its qualifier sorts later points first.
func (h *Header) Cell(layout keys.Layout) table.Cell {
	c := table.Cell{Version: h.Version}
	switch {
	case h.IsMarker():
		c.Row = layout.MarkerRow(h.ID)
	case h.Sparse:
		c.Row = layout.SparseRow(h.ID)
	default:
		c.Row = layout.ValueRow(h.ID, h.Span.Last)
	}
	c.Qualifier = append(keys.AppendReversed(make([]byte, 0, 32), h.Span.Last), qualifierFormat)
	for _, field := range [...]int64{h.Span.Last - h.Span.First, int64(h.Version), h.Origin, int64(h.Points), int64(h.TextBytes)} {
		c.Qualifier = binary.AppendUvarint(c.Qualifier, uint64(field))
	}
	return c
}

// ParseHeader reads the key of a cell of family v.
func ParseHeader(c *table.Cell) (Header, error) {
	id, holdsPoints, err := keys.ParseRow(c.Row)
	if err != nil {
		return Header{}, err
	}
	h := Header{ID: id, Sparse: keys.IsSparseRow(c.Row)}
	in := encoder.NewCursor(c.Qualifier)
	h.Span.Last = keys.Unreverse(in.Uint64())
	if format := in.Byte(); format != qualifierFormat {
		in.Fail(fmt.Sprintf("format %d is one this release cannot read", format))
	}
	h.Span.First = h.Span.Last - int64(in.Uvarint())
	h.Version = keys.Version(in.Uvarint())
	h.Origin = int64(in.Uvarint())
	h.Points = in.Count(encoder.MaxCellPoints)
	h.TextBytes = in.Count(encoder.MaxCellBytes)
	if h.Version != c.Version || h.Span.Empty() || h.IsMarker() == holdsPoints {
		in.Fail("the qualifier disagrees with the cell's row or version")
	}
	return h, corrupt(c, in.Finish())
}

func corrupt(c *table.Cell, err error) error {
	if err == nil {
		return nil
	}
	return fault.Corrupt.Errorf("row %x, qualifier %x: %w", c.Row, c.Qualifier, err)
}

// EachHeader calls visit with the header of every cell in ranges whose version is from or higher.
func EachHeader(ctx context.Context, t table.Table, ranges []table.Range, from keys.Version, visit func(Header) error) error {
	return table.Each(ctx, t, table.Scan{Family: table.Values, Ranges: ranges, MinVersion: from, KeysOnly: true}, func(c table.Cell) error {
		h, err := ParseHeader(&c)
		if err != nil {
			return err
		}
		return visit(h)
	})
}

// Markers returns the markers of the given series, which must be distinct and in row order.
func Markers(ctx context.Context, t table.Table, layout keys.Layout, ids []keys.ID) (map[keys.ID][]Header, error) {
	ranges := make([]table.Range, len(ids))
	for i, id := range ids {
		ranges[i] = table.Row(layout.MarkerRow(id))
	}
	markers := map[keys.ID][]Header{}
	return markers, EachHeader(ctx, t, ranges, 0, func(h Header) error {
		markers[h.ID] = append(markers[h.ID], h)
		return nil
	})
}
