package importer

import (
	"bytes"
	"context"
	"errors"

	"github.com/weftdb/weft/internal/wire/influx"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// headBytes is how much of a file is looked at for its format and its header.
const headBytes = 256 << 10

func (f *File) detect(extension string) (string, error) {
	head, err := f.source.head(context.Background(), headBytes)
	switch start := bytes.TrimSpace(head); {
	case err != nil:
		return "", err
	case bytes.HasPrefix(head, []byte("PAR1")):
		return "parquet", nil
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return "", errors.New("this is a workbook or a zip archive; save its sheet as CSV, or unpack it")
	case bytes.HasPrefix(start, []byte("<")) && bytes.Contains(start, []byte("<gpx")), extension == ".gpx":
		return "gpx", nil
	case extension == ".csv" || extension == ".tsv" || f.options.Delimiter != 0 || f.options.Header != nil:
		return "csv", nil
	case bytes.HasPrefix(start, []byte(`{"`)) || bytes.HasPrefix(start, []byte("[{")):
		return "", errors.New("JSON cannot be imported; export as text or parquet to move points between servers")
	}
	// The first line may be the bad one. A row of a table can pass for another format by chance, but hardly most rows.
	votes, total := map[string]int{}, 0
	for lines := gts.NewLines(bytes.NewReader(head), -1); total < 20 && lines.Next(); total++ {
		votes[formatOfLine(lines.Text(), votes["warp10"] > 0)]++
	}
	for _, format := range [...]string{"warp10", "wrapper", "opentsdb", "influx"} {
		if votes[format] > 0 && 3*votes[format] >= total {
			return format, nil
		}
	}
	return "csv", nil
}

func formatOfLine(text []byte, mayContinue bool) string {
	var warp gts.Line
	if parser := (gts.Parser{Now: func() int64 { return 0 }}); parser.Parse(text, &warp) == nil && (warp.Series != nil || (mayContinue && text[0] == '=')) {
		return "warp10"
	} else if isWrapperLine(text) {
		return "wrapper"
	}
	var put opentsdb.Line
	if put.Parse(withoutPut(text)) == nil {
		if _, refusal := opentsdb.ParseTags(put.Tags); refusal == nil {
			return "opentsdb"
		}
	}
	var lines influx.Reader
	if lines.Reset(bytes.NewReader(text), 0, 0); lines.Next() && lines.Bad == nil {
		return "influx"
	}
	return ""
}
