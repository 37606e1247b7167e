package cells

import (
	"errors"
	"io"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// scanned is a cell that a scan has given.
type scanned struct {
	cell   table.Cell
	header Header
	// undecrypted is why the cell has no value, or nil.
	undecrypted error
}

// sparseCells holds copies of those of a sparse row.
type sparseCells struct {
	all   []scanned
	bytes []byte
}

func (s *sparseCells) reset() { s.all, s.bytes = s.all[:0], s.bytes[:0] }

func (s *sparseCells) add(c scanned) {
	c.cell, s.bytes = c.cell.AppendCopy(s.bytes)
	s.all = append(s.all, c)
}

// cursor takes the cells of a scan series by series. It gives those of the sparse row and of the value rows in one order:
// by their last time, the latest first.
type cursor struct {
	scanner table.Scanner
	// upTo, unless 0, leaves out the cells with a higher version.
	upTo keys.Version
	// takesUndecrypted says that a cell which cannot be decrypted is given, and is not an error.
	takesUndecrypted bool

	// lost says that the scanner has failed, and exhausted that it has no more cells.
	lost, exhausted bool
	// last is the last cell that the scanner gave. With ahead it has not been used yet.
	last  scanned
	ahead bool

	// id is the current series. sparse is the cells of its sparse row, of which those from nextSparse on are still to give.
	id         keys.ID
	sparse     *sparseCells
	nextSparse int
}

// begin moves to a series, and returns its markers that overlap a span. Of its sparse row it keeps the cells that do.
func (c *cursor) begin(id keys.ID, span gts.Span) (markers []Header, err error) {
	c.id = id
	c.sparse.reset()
	c.nextSparse = 0
	for {
		found, err := c.peek()
		h := &c.last.header
		if err != nil || !found || (!h.IsMarker() && !h.Sparse) {
			return markers, err
		}
		c.ahead = false
		switch {
		case !h.Span.Overlaps(span):
		case h.IsMarker():
			markers = append(markers, *h)
		default:
			c.sparse.add(c.last)
		}
	}
}

// next returns the series' next cell with points, which is valid until the next call, or nil.
func (c *cursor) next() (*scanned, error) {
	found, err := c.peek()
	if err != nil {
		return nil, err
	}
	if c.nextSparse < len(c.sparse.all) {
		sparse := &c.sparse.all[c.nextSparse]
		if !found || sparse.header.Span.Last >= c.last.header.Span.Last {
			c.nextSparse++
			return sparse, nil
		}
	}
	if !found {
		return nil, nil
	}
	c.ahead = false
	return &c.last, nil
}

// skipRest passes over what is left of the series.
func (c *cursor) skipRest(layout keys.Layout) {
	if c.exhausted || c.last.header.ID != c.id {
		return
	}
	c.ahead = false
	c.scanner.SkipTo(table.Prefix(layout.MarkerRow(c.id)).Stop)
}

// peek has a cell ahead if the scan has another, and reports whether that is of the current series.
func (c *cursor) peek() (found bool, err error) {
	for !c.ahead {
		if c.exhausted {
			return false, nil
		}
		c.last.cell, err = c.scanner.Next()
		c.last.undecrypted = nil
		switch {
		case errors.Is(err, io.EOF):
			c.exhausted = true
			return false, nil
		case c.takesUndecrypted && errors.Is(err, table.ErrUndecrypted):
			c.last.undecrypted = err
		case err != nil:
			c.lost = true
			return false, err
		}
		c.last.header, err = ParseHeader(&c.last.cell)
		if err != nil {
			return false, err
		}
		c.ahead = c.upTo == 0 || c.last.header.Version <= c.upTo
	}
	return c.last.header.ID == c.id, nil
}
