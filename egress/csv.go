package egress

import (
	"bytes"
	"context"

	"github.com/weftdb/weft/internal/files/exporter"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// csvRows is the rows of CSV that a batch is putting together.
type csvRows struct {
	*exporter.CSV
	text   bytes.Buffer
	series *record.Series
}

// findColumns goes through the series once beforehand, since the header names the key of every label.
func (f *format) findColumns(ctx context.Context, c *choice) error {
	if err := c.eachPage(ctx, func(page []*record.Series) error {
		for _, s := range page {
			if err := f.columns.Add(&s.Series); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return err
	}
	var header bytes.Buffer
	w := exporter.NewCSV(&header, f.columns)
	w.Header()
	err := w.Finish()
	f.opening = header.String()
	return err
}

func (b *batch) writeCSV(p *gts.Point) {
	t := &b.csv
	if t.CSV == nil {
		t.CSV = exporter.NewCSV(&t.text, b.format.columns)
	}
	if t.series != b.shown {
		if t.series, b.err = b.shown, t.Begin(&b.shown.Series); b.err != nil {
			return
		}
	}
	_, _ = t.Point(p), t.Finish() // a buffer takes everything
	b.text = append(b.text, t.text.Bytes()...)
	t.text.Reset()
	b.points++
	b.sendIfFull()
}
