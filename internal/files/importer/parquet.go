package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/weftdb/weft/internal/wire/sheet"
)

// recoverDamage is deferred around a library that trusts some of what a file says of itself. It turns a panic into an error.
func recoverDamage(what string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the %s is damaged: %v", what, cause)
	}
}

// emptyPages is a codec that also reads no bytes at all, which is what some writers leave of a page of nulls.
type emptyPages struct{ compress.Codec }

func (c emptyPages) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.Codec.Decode(dst, src)
}

// parquetColumn is how a leaf of the schema is read. read is nil for one that is left out.
type parquetColumn struct {
	index int // in a row
	read  func(parquet.Value) typed
}

func (p *pass) readParquet() error {
	return p.source.seekable(p.ctx, "PAR1", func(in io.ReaderAt, size int64) (err error) {
		defer recoverDamage("Parquet file", &err)
		var codecs []compress.Codec
		for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw} {
			codecs = append(codecs, emptyPages{codec})
		}
		file, err := parquet.OpenFile(in, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(codecs...))
		if err != nil {
			return err
		}
		headers, columns := p.parquetColumns(file.Schema())
		if len(headers) == 0 {
			return errors.New("it has no columns of single values")
		}
		if p.layout == nil {
			p.layout = &layout{names: headers, exported: slices.Contains(headers, sheet.LongHeader)}
		}
		p.heading = csvLine(headers)
		return p.readTable(func(visit func(*row) error) error {
			r := &row{cells: make([]string, len(headers)), typed: make([]typed, len(headers))}
			for _, group := range file.RowGroups() {
				if err := p.eachOfGroup(group, columns, r, visit); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// parquetColumns returns the names of the table's columns, and how each leaf of the schema is read. Lists and maps are no values of a point.
func (p *pass) parquetColumns(schema *parquet.Schema) (headers []string, columns []parquetColumn) {
	for _, path := range schema.Columns() {
		leaf, _ := schema.Lookup(path...)
		ignored := p.options.Roles[Fold(path[0])] == Ignore
		if !ignored && leaf.MaxRepetitionLevel == 0 {
			columns = append(columns, parquetColumn{index: len(headers), read: readerOf(leaf.Node.Type())})
			headers = append(headers, strings.Join(path, "."))
			continue
		}
		columns = append(columns, parquetColumn{})
		note := fmt.Sprintf("the column %q holds lists or maps, which are left out", path[0])
		if ignored {
			headers = append(headers, path[0])
		} else if !slices.Contains(p.notes, note) {
			p.notef("%s", note)
		}
	}
	return headers, columns
}

func (p *pass) eachOfGroup(group parquet.RowGroup, columns []parquetColumn, r *row, visit func(*row) error) error {
	rows := group.Rows()
	defer rows.Close()
	batch := make([]parquet.Row, 128)
	for {
		n, err := rows.ReadRows(batch)
		for _, values := range batch[:n] {
			r.setValues(values, columns)
			r.line++
			if err := visit(r); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err = cmp.Or(err, p.ctx.Err()); err != nil {
			return fmt.Errorf("after row %d: %w", r.line, err)
		}
	}
}

func (r *row) setValues(values parquet.Row, columns []parquetColumn) {
	clear(r.typed)
	for _, v := range values {
		if c := columns[v.Column()]; c.read != nil && !v.IsNull() {
			cell := c.read(v)
			cell.is = cmp.Or(cell.is, plain)
			r.typed[c.index] = cell
		}
	}
}
