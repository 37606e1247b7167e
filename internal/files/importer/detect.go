package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/wire/influx"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	formatCSV        = "csv"
	formatXLSX       = "xlsx"
	formatJSON       = "jsonl"
	formatParquet    = "parquet"
	formatGPX        = "gpx"
	formatWarp       = "warp10"
	formatWrapper    = "wrapper"
	formatInflux     = "influx"
	formatAnnotated  = "influx-csv"
	formatOpenTSDB   = "opentsdb"
	formatPrometheus = "prometheus"
	// formatExportedJSON is the JSON Lines that an export writes.
	formatExportedJSON = "exported jsonl"
)

// Formats lists the values of Options.Format.
func Formats() []string {
	return []string{
		formatCSV, formatXLSX, formatJSON, formatParquet, formatGPX, formatWarp, formatWrapper, formatInflux, formatAnnotated, formatOpenTSDB, formatPrometheus,
	}
}

// headBytes is how much of a file is looked at for its format and its header.
const headBytes = 256 << 10

func (f *file) isTable() bool {
	return slices.Contains([]string{formatCSV, formatXLSX, formatJSON, formatParquet}, f.format)
}

// isLines reports whether each line stands for itself, and names its own series.
func (f *file) isLines() bool { return !f.isTable() && f.format != formatGPX }

// findFormat sets the format, unless it is given, and refuses the options that it has no use for.
func (f *file) findFormat() error {
	head, err := f.source.head(context.Background(), headBytes)
	if err != nil {
		return err
	}
	if f.format == "" {
		f.format = f.detect(head)
	}
	namesColumns := len(f.options.Roles)+len(f.options.Renames) > 0
	if f.format == formatJSON && isExportedJSON(head) && !namesColumns && f.options.Class == "" {
		f.format = formatExportedJSON
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return errors.New("this is a workbook of Excel's old format, or one with a password; save it as .xlsx without one")
	case namesColumns && !f.isTable():
		return fmt.Errorf("a flag names a column, but the format %s says itself what it holds", f.format)
	case f.options.Class != "" && f.isLines():
		return fmt.Errorf("--class is for tables and GPX; the format %s names its own classes", f.format)
	default:
		return nil
	}
}

func (f *file) detect(head []byte) string {
	start := bytes.TrimSpace(head)
	switch {
	case bytes.HasPrefix(head, []byte("PAR1")):
		return formatParquet
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return formatXLSX
	case bytes.HasPrefix(start, []byte("<")) && bytes.Contains(start, []byte("<gpx")), f.extension == ".gpx":
		return formatGPX
	case f.options.Delimiter != 0 || f.options.Header != nil:
		return formatCSV
	case isAnnotated(start):
		return formatAnnotated
	case f.extension == ".csv" || f.extension == ".tsv":
		return formatCSV
	case isPrometheusDump(start):
		return formatPrometheus
	case isJSON(start), f.extension == ".jsonl", f.extension == ".ndjson":
		return formatJSON
	case isInfluxExport(start):
		return formatInflux
	default:
		return formatOfLines(head)
	}
}

// formatOfLines has the first lines vote. The very first may be a bad one, and a row of a table can pass for another format
// by chance, but hardly most rows.
func formatOfLines(head []byte) string {
	votes := map[string]int{}
	total := 0
	for lines := gts.NewLines(bytes.NewReader(head), -1); total < 20 && lines.Next(); total++ {
		votes[formatOfLine(lines.Text(), votes[formatWarp] > 0)]++
	}
	for _, format := range [...]string{formatWarp, formatWrapper, formatOpenTSDB, formatInflux} {
		if votes[format] > 0 && 3*votes[format] >= total {
			return format
		}
	}
	return formatCSV
}

func formatOfLine(text []byte, mayContinue bool) string {
	var warp gts.Line
	parser := gts.Parser{Now: func() int64 { return 0 }}
	if parser.Parse(text, &warp) == nil && (warp.Series != nil || (mayContinue && text[0] == '=')) {
		return formatWarp
	}
	if isWrapperLine(text) {
		return formatWrapper
	}
	var put opentsdb.Line
	if put.Parse(withoutPut(text)) == nil {
		if _, refusal := opentsdb.ParseTags(put.Tags); refusal == nil {
			return formatOpenTSDB
		}
	}
	var lines influx.Reader
	lines.Reset(bytes.NewReader(text), 0, 0)
	if lines.Next() && lines.Bad == nil {
		return formatInflux
	}
	return ""
}
