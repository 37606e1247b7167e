package format

import (
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/arrow"
	"github.com/weftdb/weft/pkg/gts"
)

func arrowFormat() Format {
	return Format{
		ContentType: arrow.ContentType,
		Opening:     string(arrow.AppendSchema(nil)),
		Closing:     arrow.End,
		ErrorNote:   arrow.AppendFailure,
		NewWriter:   func(out *Output) Writer { return &arrowWriter{out: out} },
	}
}

// arrowWriter makes points the rows of Arrow batches, which may hold several series.
type arrowWriter struct {
	out    *Output
	rows   arrow.Batch
	series *gts.Series
}

func (w *arrowWriter) Begin(s *record.Series) { w.series = &s.Series }

func (w *arrowWriter) Point(p *gts.Point) error {
	w.rows.Add(w.series, p)
	w.out.points++
	if w.rows.Full() {
		return w.Flush()
	}
	return nil
}

func (w *arrowWriter) End() error { return nil }

func (w *arrowWriter) Flush() error {
	w.out.chunk = w.rows.Flush(w.out.chunk)
	return w.out.sendIfFull()
}
