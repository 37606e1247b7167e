package exporter

import (
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// The columns, in order. Those of values are in the order of gts.Kind.
const (
	timeColumn = iota
	classColumn
	firstValueColumn
	latColumn = iota + int(gts.KindHistogram)
	lonColumn
	elevationColumn
	firstLabelColumn
)

// A row group, which waits in memory, ends at either size.
const (
	groupRows  = 1 << 20
	groupBytes = 32 << 20
)

// inOrder is a group whose fields are not sorted by name.
type inOrder struct {
	parquet.Group
	fields []parquet.Field
}

func (g inOrder) Fields() []parquet.Field { return g.fields }

type parquetWriter struct {
	*parquet.Writer
	columns *sheet.Columns
	rows    []parquet.Row // one
	bytes   int
}

func newParquet(out io.Writer, c *sheet.Columns) *parquetWriter {
	names := slices.Concat([]string{"time", "class", sheet.LongHeader, "value_double", "value_boolean", "value_string", "value_binary", sheet.HistogramHeader, "latitude", "longitude", "elevation_mm"}, c.Headers())
	word, double := parquet.Encoded(parquet.String(), &parquet.RLEDictionary), parquet.Leaf(parquet.DoubleType)
	nodes := []parquet.Node{
		parquet.Encoded(parquet.Timestamp(parquet.Microsecond), &parquet.DeltaBinaryPacked), word,
		parquet.Int(64), double, parquet.Leaf(parquet.BooleanType), parquet.String(), parquet.Leaf(parquet.ByteArrayType), parquet.String(), double, double, parquet.Int(64),
	}
	root := inOrder{Group: parquet.Group{}}
	for i, name := range names {
		node := word
		if i < len(nodes) {
			node = nodes[i]
		}
		if i > classColumn {
			node = parquet.Optional(node)
		}
		root.Group[name], root.fields = node, append(root.fields, parquet.Group{name: node}.Fields()[0])
	}
	w := parquet.NewWriter(out, parquet.NewSchema("points", root), parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows))
	return &parquetWriter{Writer: w, columns: c, rows: []parquet.Row{make(parquet.Row, len(names))}}
}

func (w *parquetWriter) set(column int, v parquet.Value) {
	defined := 0
	if column > classColumn && !v.IsNull() {
		defined = 1
	}
	w.rows[0][column] = v.Level(0, defined, column)
}

// bytesValue is never null, even for no bytes.
func bytesValue(b []byte) parquet.Value { return parquet.ByteArrayValue(append([]byte{}, b...)) }

func (w *parquetWriter) Begin(s *gts.Series) error {
	cells, err := w.columns.Cells(s)
	w.set(classColumn, bytesValue([]byte(s.Class)))
	w.bytes += len(s.Class) + s.Labels.Chars() + s.Attributes.Chars()
	for i, cell := range cells {
		if w.set(firstLabelColumn+i, parquet.NullValue()); cell != nil {
			w.set(firstLabelColumn+i, bytesValue([]byte(*cell)))
		}
	}
	return err
}

func (w *parquetWriter) Point(p *gts.Point) error {
	for column := firstValueColumn; column < firstLabelColumn; column++ {
		w.set(column, parquet.NullValue())
	}
	w.set(timeColumn, parquet.Int64Value(p.Time))
	switch column := firstValueColumn + int(p.Kind); p.Kind {
	case gts.KindLong:
		w.set(column, parquet.Int64Value(int64(p.Bits)))
	case gts.KindDouble:
		w.set(column, parquet.DoubleValue(math.Float64frombits(p.Bits)))
	case gts.KindBool:
		w.set(column, parquet.BooleanValue(p.Bits != 0))
	case gts.KindHistogram:
		w.set(column, bytesValue(p.Value.AppendText(nil)))
	default:
		w.set(column, bytesValue(p.Bytes))
	}
	if p.HasPosition {
		lat, lon := p.Position.LatLon()
		w.set(latColumn, parquet.DoubleValue(lat))
		w.set(lonColumn, parquet.DoubleValue(lon))
	}
	if p.HasElevation {
		w.set(elevationColumn, parquet.Int64Value(p.Elevation))
	}
	if _, err := w.WriteRows(w.rows); err != nil {
		return err
	} else if w.bytes += len(p.Bytes); w.bytes < groupBytes {
		return nil
	}
	w.bytes = 0
	return w.Flush()
}

func (w *parquetWriter) Finish() error { return w.Close() }
