package importer

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// typed is a cell of Parquet. A time is a long, in microseconds.
type typed struct {
	gts.Value
	is      meaning
	present bool
	err     error
}

type meaning uint8

const (
	plain meaning = iota
	instant
	wallClock
	day
	timeOfDay
)

func (r *row) has(i int) bool {
	if r.typed != nil {
		return r.typed[i].present
	}
	return r.cells[i] != ""
}

func (r *row) text(i int) string {
	if r.typed == nil {
		return r.cells[i]
	}
	switch c := &r.typed[i]; {
	case !c.present:
		return ""
	case c.is == instant:
		return string(sheet.AppendTime(nil, int64(c.Bits)))
	case c.is != plain:
		return time.UnixMicro(int64(c.Bits)).UTC().Format([...]string{wallClock: time.DateTime + ".999999", day: time.DateOnly, timeOfDay: time.TimeOnly + ".999999"}[c.is])
	case c.Kind.HasBytes():
		return string(c.Bytes)
	case c.Kind == gts.KindBool:
		return strconv.FormatBool(c.Bits != 0)
	case c.Kind == gts.KindDouble:
		return strconv.FormatFloat(floatOf(c.Value), 'f', -1, 64)
	default:
		return string(c.AppendText(nil))
	}
}

// String returns the row as a line of CSV.
func (r *row) String() string {
	if r.typed == nil {
		return strings.Trim(string(r.raw), "\r\n")
	}
	cells := make([]string, len(r.typed))
	for i := range cells {
		cells[i] = r.text(i)
	}
	return csvLine(cells)
}

func csvLine(cells []string) string {
	var line bytes.Buffer
	_ = csv.NewWriter(&line).WriteAll([][]string{cells}) // to memory
	return strings.TrimSuffix(line.String(), "\n")
}

func (p *pass) readParquet() error {
	return p.source.seekable(p.ctx, "PAR1", func(in io.ReaderAt, size int64) (err error) {
		defer func() { // the library trusts some of what a file says of itself
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the Parquet file is damaged: %v", cause)
			}
		}()
		file, err := parquet.OpenFile(in, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		if err != nil {
			return err
		}
		var headers []string
		var readers []func(parquet.Value) typed
		for _, path := range file.Schema().Columns() {
			leaf, _ := file.Schema().Lookup(path...)
			name := strings.Join(path, ".")
			if p.options.Roles[Fold(path[0])] == Ignore {
				name = path[0]
			} else if leaf.MaxRepetitionLevel > 0 {
				return fmt.Errorf("column %q holds lists or maps; give --column %q", path[0], path[0]+"=ignore")
			}
			headers, readers = append(headers, name), append(readers, readerOf(leaf.Node.Type()))
		}
		if p.heading = csvLine(headers); len(headers) == 0 {
			return errors.New("it has no columns")
		}
		return p.readTable(headers, func(visit func(*row) error) error {
			r := &row{cells: make([]string, len(headers)), typed: make([]typed, len(headers))}
			for _, group := range file.RowGroups() {
				if err := p.eachOfGroup(group, readers, r, visit); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (p *pass) eachOfGroup(group parquet.RowGroup, readers []func(parquet.Value) typed, r *row, visit func(*row) error) error {
	rows := group.Rows()
	defer rows.Close()
	for batch := make([]parquet.Row, 128); ; {
		n, err := rows.ReadRows(batch)
		for _, values := range batch[:n] {
			clear(r.typed)
			for _, v := range values {
				if i := v.Column(); !v.IsNull() {
					r.typed[i] = readers[i](v)
					r.typed[i].present = true
				}
			}
			r.line++
			if err := visit(r); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err = cmp.Or(err, p.ctx.Err()); err != nil {
			return fmt.Errorf("after row %d: %w", r.line, err)
		}
	}
}

func integerOf(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func timeReader(is meaning, unit time.Duration) func(parquet.Value) typed {
	return func(v parquet.Value) typed {
		t := integerOf(v)
		if unit < time.Microsecond {
			return typed{Value: gts.Long((t - (t%1000+1000)%1000) / 1000), is: is}
		}
		scale := unit.Microseconds()
		if t > math.MaxInt64/scale || t < math.MinInt64/scale {
			return typed{Value: gts.Long(t), err: errors.New("is too large for a time")}
		}
		return typed{Value: gts.Long(t * scale), is: is}
	}
}

func readerOf(t parquet.Type) func(parquet.Value) typed {
	if logical := t.LogicalType(); logical != nil {
		switch l := logical.Value.(type) {
		case *format.TimestampType:
			if l.IsAdjustedToUTC {
				return timeReader(instant, l.Unit.Value.Duration())
			}
			return timeReader(wallClock, l.Unit.Value.Duration())
		case *format.DateType:
			return timeReader(day, 24*time.Hour)
		case *format.TimeType:
			return timeReader(timeOfDay, l.Unit.Value.Duration())
		case *format.StringType, *format.EnumType, *format.JsonType:
			return func(v parquet.Value) typed {
				return typed{Value: gts.Value{Kind: gts.KindString, Bytes: v.ByteArray()}}
			}
		case *format.UUIDType:
			return func(v parquet.Value) typed {
				b := v.ByteArray()
				return typed{Value: gts.String(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))}
			}
		case *format.Float16Type:
			return func(parquet.Value) typed {
				return typed{err: errors.New("is a 16-bit float, which cannot be imported")}
			}
		case *format.DecimalType:
			return func(v parquet.Value) typed { return decimalOf(v, l.Scale) }
		case *format.IntType:
			if !l.IsSigned {
				return unsignedOf
			}
		}
	}
	return physicalOf
}

func unsignedOf(v parquet.Value) typed {
	if v.Kind() == parquet.Int32 {
		return typed{Value: gts.Long(int64(v.Uint32()))}
	} else if v.Uint64() > math.MaxInt64 {
		return typed{Value: gts.String(strconv.FormatUint(v.Uint64(), 10)), err: errors.New("does not fit in a 64-bit integer")}
	}
	return physicalOf(v)
}

func decimalOf(v parquet.Value, scale int32) typed {
	digits := big.NewInt(integerOf(v))
	if v.Kind() >= parquet.ByteArray {
		b := v.ByteArray()
		if digits.SetBytes(b); len(b) > 0 && b[0] >= 0x80 {
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	if scale == 0 && digits.IsInt64() {
		return typed{Value: gts.Long(digits.Int64())}
	}
	double, err := strconv.ParseFloat(fmt.Sprintf("%de%d", digits, -scale), 64)
	return typed{Value: gts.Double(double), err: err}
}

func physicalOf(v parquet.Value) typed {
	switch v.Kind() {
	case parquet.Boolean:
		return typed{Value: gts.Bool(v.Boolean())}
	case parquet.Int32, parquet.Int64:
		return typed{Value: gts.Long(integerOf(v))}
	case parquet.Int96: // Spark's timestamps: nanoseconds of the day, and a Julian day
		parts := v.Int96()
		return typed{Value: gts.Long((int64(parts[2])-2440588)*86400e6 + parts.Int64()/1000), is: instant}
	case parquet.Float:
		return typed{Value: gts.Double(float64(v.Float()))}
	case parquet.Double:
		return typed{Value: gts.Double(v.Double())}
	}
	return typed{Value: gts.Binary(v.ByteArray())}
}
