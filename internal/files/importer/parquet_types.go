package importer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"github.com/weftdb/weft/pkg/gts"
)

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

// readerOf returns the function that reads the values of a type. It leaves the meaning unset for those that are no times.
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
			return func(v parquet.Value) typed {
				return typed{Value: gts.Double(float64(float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray())).Float32()))}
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
	}
	if v.Uint64() > math.MaxInt64 {
		return typed{Value: gts.String(strconv.FormatUint(v.Uint64(), 10)), err: errors.New("does not fit in a 64-bit integer")}
	}
	return physicalOf(v)
}

func decimalOf(v parquet.Value, scale int32) typed {
	digits := big.NewInt(integerOf(v))
	if v.Kind() >= parquet.ByteArray {
		b := v.ByteArray()
		digits.SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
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
