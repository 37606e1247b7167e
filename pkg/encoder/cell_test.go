package encoder_test

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

func boundsOf(ps *gts.Points) encoder.Bounds {
	return encoder.Bounds{Points: ps.Len(), Span: ps.Span()}
}

func samePoints(a, b *gts.Points) bool {
	var p, q gts.Point
	for i := range min(a.Len(), b.Len()) {
		a.Get(i, &p)
		b.Get(i, &q)
		if !p.Equal(&q) {
			return false
		}
	}
	return a.Len() == b.Len()
}

// units turn the level of a walk into a value, in each of the ways that the codec looks for.
func units() map[string]func(level int64) gts.Value {
	return map[string]func(int64) gts.Value{
		"long":                 gts.Long,
		"common factor":        func(n int64) gts.Value { return gts.Long(4096*n + 17) },
		"tenths":               func(n int64) gts.Value { return gts.Double(float64(n) / 10) },
		"millionths":           func(n int64) gts.Value { return gts.Double(float64(n) / 1e6) },
		"scaled reading":       func(n int64) gts.Value { return gts.Double(float64(n) * 0.001) },
		"sixteenths":           func(n int64) gts.Value { return gts.Double(float64(n) / 16) },
		"fine binary fraction": func(n int64) gts.Value { return gts.Double(float64(n) / (1 << 40)) },
		"32-bit hundredths":    func(n int64) gts.Value { return gts.Double(float64(float32(float64(n) / 100))) },
		"32-bit float":         func(n int64) gts.Value { return gts.Double(float64(math.Float32frombits(0x3c23d70a + uint32(n)))) },
	}
}

// measured returns a walk in some unit at times near a grid, perhaps with gaps, restarts and values that fit no unit.
func measured(r *rand.Rand, n int) *gts.Points {
	all := units()
	all["few values"] = func(n int64) gts.Value { return gts.Double(float64(n%40) / 3) }
	unit := all[gtstest.Pick(r, slices.Sorted(maps.Keys(all))...)]
	tick, jitter := gtstest.Pick[int64](r, 1, 1e3, 1e6), gtstest.Pick[int64](r, 1, 3, 500)
	stride, drift := gtstest.Pick[int64](r, 1, 8, 1000, 1<<40), r.Int64N(2)
	gaps, oddities := r.IntN(3) == 0, r.IntN(3) == 0
	start, level := r.Int64N(1<<52)-1<<51, r.Int64N(1e5)

	var ps gts.Points
	for slot := int64(0); ps.Len() < n; slot++ {
		if gaps && r.IntN(50) == 0 {
			slot += r.Int64N(100)
		}
		level += r.Int64N(2*stride+1) - stride + drift*stride
		value := unit(level)
		if oddities && r.IntN(700) == 0 {
			level = 0
			value.Bits = gtstest.Pick(r, r.Uint64(), 1<<63, 0x7ff0<<48, 0xfff0<<48, 0x7ff0<<48|2, 1)
		}
		ps.Append(&gts.Point{Time: start + tick*(10_000*slot+r.Int64N(jitter)), Value: value})
	}
	return &ps
}

// requireSummary compares a block's summary with one that is worked out from its points.
func requireSummary(t *testing.T, cell *encoder.Cell, block int, ps *gts.Points) {
	got, ok, err := cell.Summary(block)
	require.NoError(t, err)
	kind := ps.Shapes[0].Kind()
	less := func(a, b uint64) bool { return int64(a) < int64(b) }
	number := func(raw uint64) float64 { return float64(int64(raw)) }
	if kind == gts.KindDouble {
		number = math.Float64frombits
		less = func(a, b uint64) bool { return number(a) < number(b) }
	}

	value := func(i int) gts.Value { return gts.Value{Kind: kind, Bits: ps.Values[i]} }
	want := encoder.Summary{Count: ps.Len(), First: value(0), Last: value(ps.Len() - 1), Least: value(0), Greatest: value(0)}
	summable := kind == gts.KindLong || kind == gts.KindDouble
	for i, raw := range ps.Values {
		summable = summable && ps.Shapes[i].Kind() == kind && !math.IsNaN(number(raw))
		want.Sum += number(raw)
		if less(raw, want.Least.Bits) {
			want.Least = value(i)
		}
		if less(want.Greatest.Bits, raw) {
			want.Greatest = value(i)
		}
		if i > 0 && less(raw, ps.Values[i-1]) {
			want.Resets++
		}
	}
	require.Equal(t, summable, ok)
	if !ok {
		return
	}
	if math.Float64bits(want.Sum) != math.Float64bits(got.Sum) {
		require.InEpsilon(t, want.Sum, got.Sum, 1e-13)
	}
	want.Sum, got.Sum = 0, 0
	require.Equal(t, want, got)
}

func TestBlocksDecodeAloneAndAreSummarized(t *testing.T) {
	var writer, reader encoder.Codec
	var got gts.Points
	for seed := range 600 {
		r := gtstest.Rand(seed)
		want := gtstest.Pick(r, measured, measured, series)(r, 1+r.IntN(gtstest.Pick(r, 12, 100, 600, 2500, encoder.MaxCellPoints)))
		cell, err := reader.Open(writer.AppendBareCell([]byte("x"), want)[1:], boundsOf(want))
		require.NoError(t, err, "seed %d", seed)

		points := 0
		for _, block := range r.Perm(len(cell.Blocks())) {
			part := want.Within(cell.Blocks()[block].Span)
			require.Equal(t, boundsOf(&part), cell.Blocks()[block], "seed %d", seed)
			require.NoError(t, cell.Decode(block, block+1, &got), "seed %d", seed)
			require.True(t, samePoints(&part, &got), "seed %d", seed)
			requireSummary(t, cell, block, &part)
			points += got.Len()
		}
		require.Equal(t, want.Len(), points)

		span := gts.Span{First: gtstest.Pick(r, want.Times...) + r.Int64N(2), Last: gtstest.Pick(r, want.Times...) - r.Int64N(2)}
		from, to := cell.Overlapping(span)
		require.NoError(t, cell.Decode(from, to, &got))
		if !span.Empty() {
			require.True(t, samePoints(new(want.Within(span)), new(got.Within(span))), "seed %d", seed)
			require.Less(t, got.Len(), new(want.Within(span)).Len()+2*1024)
		}
	}
}

func TestAColumnsUnitIsFound(t *testing.T) {
	for name, unit := range units() {
		r := gtstest.Rand(1)
		var ps gts.Points
		for i, level := int64(0), int64(5000); i < 4000; i++ {
			level += r.Int64N(16) - 8
			ps.Append(&gts.Point{Time: i * 10e6, Value: unit(level)})
		}
		require.Less(t, len(new(encoder.Codec).AppendCell(nil, &ps)), 4000*4/8+150, "%s: a step has four bits", name)
	}
}

func TestFewOrRareValuesAreSmall(t *testing.T) {
	r := gtstest.Rand(1)
	var thirds, rare gts.Points
	for i := range int64(4000) {
		thirds.Append(&gts.Point{Time: i, Value: gts.Double(float64(r.IntN(16)) / 3)})
		p := gts.Point{Time: i, Value: gts.Double(0)}
		if i%100 == 57 {
			p.Value = gts.Double(float64(r.IntN(1000)) / 100)
		}
		rare.Append(&p)
	}
	require.Less(t, len(new(encoder.Codec).AppendCell(nil, &thirds)), 4000*4/8+16*8+150)
	require.Less(t, len(new(encoder.Codec).AppendCell(nil, &rare)), 40*4+80)
}

func TestJitterIsPaidForOnce(t *testing.T) {
	r := gtstest.Rand(1)
	var ps gts.Points
	for i := range int64(4000) {
		ps.Append(&gts.Point{Time: i*10e6 + 1000*r.Int64N(512), Value: gts.Long(1)})
	}
	require.Less(t, len(new(encoder.Codec).AppendCell(nil, &ps)), 4000*9/8+100)
}

func TestACellOpensOnlyWithItsBounds(t *testing.T) {
	var codec encoder.Codec
	ps := measured(gtstest.Rand(1), 50)
	decode := func(value []byte, bounds encoder.Bounds) error {
		cell, err := codec.Open(value, bounds)
		if err != nil {
			return err
		}
		return cell.Decode(0, len(cell.Blocks()), new(gts.Points))
	}
	fewer, later := boundsOf(ps), boundsOf(ps)
	fewer.Points--
	later.Span = gts.Span{First: later.Span.First + 1, Last: later.Span.Last + 1}
	for _, value := range [][]byte{codec.AppendCell(nil, ps), codec.AppendBareCell(nil, ps), codec.AppendFormat1Cell(nil, ps)} {
		require.NoError(t, decode(value, boundsOf(ps)))
		require.ErrorIs(t, decode(value, fewer), fault.Corrupt)
		require.ErrorIs(t, decode(value, later), fault.Corrupt)
	}
	require.ErrorIs(t, codec.DecodeCell(codec.AppendBareCell(nil, ps), new(gts.Points)), fault.Corrupt)
}

func writePoints(out io.Writer, ps *gts.Points) {
	for i, p := range gtstest.Rows(ps) {
		if p.Kind.HasBytes() {
			p.Bits = 0
		}
		_, _ = fmt.Fprintf(out, "%d %d %x %x %d %d\n", p.Time, ps.Shapes[i], p.Bits, p.Bytes, p.Position, p.Elevation)
	}
}

// The file has cells of every unit and coding, each behind its length. It is never written anew.
func TestStoredCellsOfFormat2KeepTheirMeaning(t *testing.T) {
	stored, err := os.ReadFile("testdata/format-2.cells")
	require.NoError(t, err)
	var codec encoder.Codec
	var ps gts.Points
	digest := sha256.New()
	for in := encoder.NewCursor(stored); in.Len() > 0; {
		value := in.Field()
		require.NoError(t, codec.DecodeCell(value, &ps))
		writePoints(digest, &ps)
		cell, err := codec.Open(value, boundsOf(&ps))
		require.NoError(t, err)
		for block, bounds := range cell.Blocks() {
			requireSummary(t, cell, block, new(ps.Within(bounds.Span)))
		}
	}
	require.Equal(t, "9aa4bfd1f6ac667f21b90a6cc96b0f0379fe0ef3f06bf3d924a4c0a68cc8ce64", hex.EncodeToString(digest.Sum(nil)))
}

func BenchmarkCell(b *testing.B) {
	r := gtstest.Rand(1)
	var all, out gts.Points
	for i, level := int64(0), 200.0; i < encoder.MaxCellPoints; i++ {
		level += math.Round(2 * r.NormFloat64())
		all.Append(&gts.Point{Time: i*10e6 + 1000*r.Int64N(501), Value: gts.Double(level / 10)})
	}
	var codec encoder.Codec
	formats := []func([]byte, *gts.Points) []byte{codec.AppendFormat1Cell, codec.AppendBareCell}
	for _, n := range []int{10, 180, all.Len()} {
		for i, appendCell := range formats {
			ps := all.Slice(0, n)
			value := appendCell(nil, &ps)
			read := func(b *testing.B, span gts.Span) {
				for b.Loop() {
					cell, err := codec.Open(value, boundsOf(&ps))
					if err == nil {
						from, to := cell.Overlapping(span)
						err = cell.Decode(from, to, &out)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			name := fmt.Sprintf("%d points/format %d/", n, i+1)
			b.Run(name+"write", func(b *testing.B) {
				for b.Loop() {
					value = appendCell(value[:0], &ps)
				}
				b.ReportMetric(float64(len(value)), "bytes")
			})
			b.Run(name+"read", func(b *testing.B) { read(b, gts.AllTime()) })
			b.Run(name+"last", func(b *testing.B) { read(b, gts.AllTime().After(ps.Span().Last-1)) })
		}
	}
}
