package exporter

import (
	"encoding/csv"
	"io"
	"slices"

	"github.com/weftdb/weft/internal/files/importer"
	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// CSV writes a row for each point, in which text that a spreadsheet would take for a formula stays text.
type CSV struct {
	out     *csv.Writer
	columns *Columns
	row     []string
}

func (c *Columns) csvHeaders() []string {
	return slices.Concat(importer.ExportHeaders(), c.headers())
}

// NewCSV returns a writer of those columns.
func NewCSV(out io.Writer, c *Columns) *CSV { return &CSV{csv.NewWriter(out), c, c.csvHeaders()} }

// Header writes the names of the columns.
func (w *CSV) Header() {
	for i, header := range w.columns.csvHeaders() {
		w.row[i] = sheet.GuardName(header)
	}
	_ = w.out.Write(w.row) // an error stays, for Finish
}

// Begin says which series the next points belong to.
func (w *CSV) Begin(s *gts.Series) error {
	cells, err := w.columns.cells(s)
	clear(w.row)
	w.row[1] = sheet.GuardLabel(s.Class)
	for i, cell := range cells {
		if cell != nil {
			w.row[len(w.row)-len(cells)+i] = sheet.GuardLabel(*cell)
		}
	}
	return err
}

// Point writes a row.
func (w *CSV) Point(p *gts.Point) error {
	w.row[0], w.row[2] = string(sheet.AppendTime(make([]byte, 0, 32), p.Time)), cellText(&p.Value)
	clear(w.row[3:6])
	if p.HasPosition {
		w.row[3], w.row[4] = degrees(p.Position)
	}
	if p.HasElevation {
		w.row[5] = metres(p.Elevation)
	}
	return w.out.Write(w.row)
}

// Finish writes out the rows that are held back. More may follow.
func (w *CSV) Finish() error {
	w.out.Flush()
	return w.out.Error()
}
