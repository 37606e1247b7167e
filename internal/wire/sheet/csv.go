package sheet

import (
	"encoding/csv"
	"io"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// The indexes of ExportHeaders.
const (
	timeCell = iota
	classCell
	valueCell
	latitudeCell
	longitudeCell
	elevationCell
	fixedCells
)

// ExportHeaders returns the columns with which an export in CSV starts. Those of labels and attributes follow.
//
// A file that starts with just these, between commas and in a line that ends in a bare line feed, is taken for an export.
// Nothing is guessed of it: each value has the type that it is written in, and names and text keep their spaces.
func ExportHeaders() []string {
	return []string{"time", "class", "value", "latitude", "longitude", "elevation"}
}

// CSV writes a row for each point, in which text that a spreadsheet would take for a formula stays text.
// It holds some bytes back until Finish.
type CSV struct {
	out     *csv.Writer
	columns *Columns
	row     []string
}

// NewCSV returns a writer of those columns, to which no more may be added.
func NewCSV(out io.Writer, c *Columns) *CSV {
	return &CSV{out: csv.NewWriter(out), columns: c, row: make([]string, fixedCells+len(c.labels)+len(c.attributes))}
}

// Header writes the names of the columns.
func (w *CSV) Header() {
	for i, header := range slices.Concat(ExportHeaders(), w.columns.Headers()) {
		w.row[i] = GuardName(header)
	}
	_ = w.out.Write(w.row) // an error stays, for Finish
}

// Begin says which series the next points belong to.
func (w *CSV) Begin(s *gts.Series) error {
	values, err := w.columns.Cells(s)
	if err != nil {
		return err
	}
	clear(w.row)
	w.row[classCell] = GuardLabel(s.Class)
	for i, value := range values {
		if value != nil {
			w.row[fixedCells+i] = GuardLabel(*value)
		}
	}
	return nil
}

// Point writes a row.
func (w *CSV) Point(p *gts.Point) error {
	w.row[timeCell] = string(AppendTime(make([]byte, 0, 32), p.Time))
	w.row[valueCell] = CellText(&p.Value)
	clear(w.row[latitudeCell:fixedCells])
	if p.HasPosition {
		w.row[latitudeCell], w.row[longitudeCell] = Degrees(p.Position)
	}
	if p.HasElevation {
		w.row[elevationCell] = Metres(p.Elevation)
	}
	return w.out.Write(w.row)
}

// Finish writes out what is held back. More rows may follow.
func (w *CSV) Finish() error {
	w.out.Flush()
	return w.out.Error()
}
