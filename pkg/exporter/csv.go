package exporter

import (
	"encoding/csv"
	"io"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/sheet"
)

type csvWriter struct {
	*csv.Writer
	columns *columns
	row     []string
}

func newCSV(out io.Writer, c *columns) *csvWriter {
	w := &csvWriter{csv.NewWriter(out), c, slices.Concat([]string{"time", "class", "value", "latitude", "longitude", "elevation"}, c.headers())}
	for i, header := range w.row {
		w.row[i] = sheet.GuardName(header)
	}
	_ = w.Write(w.row) // an error stays, for finish
	return w
}

func (w *csvWriter) begin(s *gts.Series) error {
	cells, err := w.columns.cells(s)
	clear(w.row)
	w.row[1] = sheet.GuardName(s.Class)
	for i, cell := range cells {
		if cell != nil {
			w.row[len(w.row)-len(cells)+i] = sheet.GuardName(*cell)
		}
	}
	return err
}

func (w *csvWriter) point(p *gts.Point) error {
	w.row[0], w.row[2] = string(sheet.AppendTime(make([]byte, 0, 32), p.Time)), valueText(&p.Value)
	if clear(w.row[3:6]); p.Kind == gts.KindString {
		w.row[2] = sheet.GuardValue(w.row[2])
	}
	if p.HasPosition {
		w.row[3], w.row[4] = degrees(p.Position)
	}
	if p.HasElevation {
		w.row[5] = metres(p.Elevation)
	}
	return w.Write(w.row)
}

func (w *csvWriter) finish() error {
	w.Flush()
	return w.Error()
}
