package format

import (
	"strings"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// CSV returns the format of a table with those columns, to which no more may be added.
func CSV(columns *sheet.Columns) Format {
	var header strings.Builder
	rows := sheet.NewCSV(&header, columns)
	rows.Header()
	_ = rows.Finish() // a Builder takes everything
	return Format{
		ContentType: "text/csv; charset=utf-8",
		Opening:     header.String(),
		NewWriter: func(out *Output) Writer {
			return &csvWriter{out: out, rows: sheet.NewCSV(chunkAppender{out: out}, columns)}
		},
	}
}

// chunkAppender is an io.Writer that adds to the chunk of an Output, and never sends it.
type chunkAppender struct{ out *Output }

func (a chunkAppender) Write(b []byte) (int, error) {
	a.out.chunk = append(a.out.chunk, b...)
	return len(b), nil
}

// csvWriter writes a row for each point. Its chunks end with whole rows.
type csvWriter struct {
	out  *Output
	rows *sheet.CSV
	// unnamed is the series until it has had a point. Only then must its labels have columns.
	unnamed *record.Series
}

func (w *csvWriter) Begin(s *record.Series) { w.unnamed = s }

func (w *csvWriter) Point(p *gts.Point) error {
	if w.unnamed != nil {
		if err := w.rows.Begin(&w.unnamed.Series); err != nil {
			return err
		}
		w.unnamed = nil
	}
	if err := w.rows.Point(p); err != nil {
		return err
	}
	w.out.points++
	if w.out.full() {
		return w.Flush()
	}
	return nil
}

func (w *csvWriter) End() error { return nil }

func (w *csvWriter) Flush() error {
	if err := w.rows.Finish(); err != nil {
		return err
	}
	return w.out.sendIfFull()
}
