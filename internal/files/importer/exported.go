package importer

import (
	"encoding/base64"
	"errors"
	"strings"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// exportLayout returns the layout of a file that is an export, and nil for any other, or if a flag sets the layout.
func exportLayout(head string, o *Options) *layout {
	if o.Header != nil || o.HeaderLine > 1 || (o.Delimiter != 0 && o.Delimiter != ',') {
		return nil
	}
	fixed := strings.Join(sheet.ExportHeaders(), ",")
	if !strings.HasPrefix(head, fixed+"\n") && !strings.HasPrefix(head, fixed+",") {
		return nil
	}
	records := newCSV(strings.NewReader(head), ',')
	if _, err := records.Read(); err != nil {
		return nil
	}
	heading, whole := strings.CutSuffix(head[:records.InputOffset()], "\n")
	if !whole || strings.HasSuffix(heading, "\r") {
		return nil
	}
	l := &layout{delimiter: ',', exported: true, heading: heading, header: 1, skip: 1 + strings.Count(heading, "\n")}
	for _, name := range splitExactly(heading) {
		l.names = append(l.names, sheet.UnguardName(name))
	}
	if len(l.names) < len(sheet.ExportHeaders()) {
		return nil
	}
	return l
}

// splitExactly splits a row of an export, and keeps each CR LF inside its cells, of which a csv.Reader drops the CR.
func splitExactly(row string) []string {
	row = strings.ReplaceAll(strings.Trim(row, "\r\n"), "\r\n", "\r\r\n")
	records := newCSV(strings.NewReader(row), ',')
	records.TrimLeadingSpace = false
	cells, _ := records.Read() // a row that is not sound has too few, and is refused for that
	return cells
}

// trimExported trims the cells of an export's row that hold its time and its place.
func trimExported(cells []string) {
	trim(cells[:min(len(cells), 1)])
	trim(cells[min(len(cells), 3):min(len(cells), 6)])
}

// exportedValue reads a value as an export writes it. number reads a number, or returns sheet.ErrNoNumber.
func exportedValue(cell string, number func(string) (gts.Value, error)) (v gts.Value, present bool, err error) {
	trimmed := strings.TrimSpace(cell)
	if v, err = number(trimmed); !errors.Is(err, sheet.ErrNoNumber) {
		return v, true, err
	}
	if yes, isBool := sheet.ParseBool(trimmed); isBool {
		return gts.Bool(yes), true, nil
	}
	if sheet.IsNull(trimmed) {
		return v, false, nil
	}
	v = gts.String(sheet.UnguardValue(cell))
	if encoded, isBytes := strings.CutPrefix(cell, sheet.BytesPrefix); isBytes {
		if data, err := base64.RawURLEncoding.DecodeString(encoded); err == nil {
			v = gts.Binary(data)
		}
	}
	if strings.HasPrefix(cell, gts.HistogramPrefix) {
		if histogram, err := gts.ParseHistogram([]byte(cell)); err == nil {
			v = histogram
		}
	}
	return v, true, checkValue(&v)
}
