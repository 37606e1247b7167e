package wrapper_test

import (
	"bytes"
	"encoding/hex"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
)

// fromWarp10 is the wrapper that Warp 10 3.5.0 made of sample.
const fromWarp10 = "60V0Nlg0X.4f.MNL.0N.5k..P3Gg..F.......2F2stB.g.........." +
	"1VA8LFPoQg1cZ9c33o.3........JF3N.FA2eGZ05V30zkF01.3F.........0NJ.."

func sample() []gts.Point {
	place := func(position gts.Position, elevation int64) gts.Place {
		return gts.Place{Position: position, HasPosition: true, Elevation: elevation, HasElevation: true}
	}
	origin := gts.PositionOf(0, 0)
	return []gts.Point{
		{Time: 1 << 50, Value: gts.Long(1000)},
		{Time: 1<<50 + 1, Place: place(origin, 5), Value: gts.Long(1001)},
		{Time: 3, Place: place(origin, 5), Value: gts.Long(1001)},
		{Time: 0, Place: place(gts.PositionOf(0.001, 0), -5), Value: gts.Double(2.5)},
		{Time: -1, Value: gts.Double(2.5)},
		{Time: -2, Value: gts.String("é")},
		{Time: -3, Value: gts.String("é")},
		{Time: -4, Value: gts.Binary([]byte{0xff})},
		{Time: -5, Value: gts.Bool(true)},
		{Time: -6, Value: gts.Long(1 << 60)},
	}
}

func unwrap(tb testing.TB, data []byte) (*wrapper.Wrapper, []gts.Point) {
	w, err := wrapper.Parse(data, wrapper.Limit(1<<24))
	require.NoError(tb, err)
	var points gts.Points
	require.NoError(tb, w.Points(&points, wrapper.Limit(1<<24)))
	return w, gtstest.Rows(&points)
}

func requireSame(tb testing.TB, want, got []gts.Point) {
	require.Len(tb, got, len(want))
	for i := range want {
		require.True(tb, want[i].Equal(&got[i]), "point %d: want %v, got %v", i, want[i], got[i])
	}
}

func encode(decimals bool, points ...gts.Point) *wrapper.Wrapper {
	e := wrapper.Encoder{Decimals: decimals}
	for _, p := range points {
		e.Add(&p)
	}
	return &wrapper.Wrapper{Count: e.Count(), Encoded: e.Bytes()}
}

func TestTheBytesAreWarp10s(t *testing.T) {
	w := encode(false, sample()...)
	w.Class, w.Labels = "c", gts.Labels{{Key: "k", Value: "v"}}
	data := w.Append(nil)
	require.Equal(t, fromWarp10, wrapper.Text().EncodeToString(data))
	read, points := unwrap(t, data)
	require.Equal(t, w, read)
	requireSame(t, sample(), points)
}

func TestRoundTrips(t *testing.T) {
	var c wrapper.Compressor
	for seed := range 200 {
		r := gtstest.Rand(seed)
		var points []gts.Point
		for range r.IntN(50) {
			p := gtstest.Point(r, gtstest.Pick(r, 0, r.Int64N(100)-50, int64(r.Uint64()), math.MinInt64, math.MaxInt64))
			if r.IntN(3) == 0 {
				p.Value = gts.Double(gtstest.Pick(r,
					0, math.Copysign(0, -1), 1e22, 1e-127, 1e-128, 1e128, 1e129, -float64(r.IntN(1e6))/1000, 0.1+r.Float64()))
			}
			for range 1 + r.IntN(2) {
				points = append(points, p)
			}
		}
		w := encode(seed%2 == 0, points...)
		w.Attributes = gts.Labels{{Key: "a"}, {Key: "b", Value: "é"}}
		w.LastActivity = 1
		w.LastBucket, w.BucketSpan, w.BucketCount = -2, 3, 4
		c.Compress(w, wrapper.AnyGain)
		read, got := unwrap(t, w.Append(nil))
		requireSame(t, points, got)
		read.Encoded = w.Encoded
		require.Equal(t, w, read)
	}
}

func TestFormsThatOnlyWarp10Writes(t *testing.T) {
	// With the base 100: a long at the base, a deletion, then binary that a string repeats, and 12 × 10².
	encoded, _ := hex.DecodeString("2c02" + "4702" + "5a0401e9" + "1902" + "1002fe18")
	_, points := unwrap(t, (&wrapper.Wrapper{Base: 100, Encoded: encoded}).Append(nil))
	requireSame(t, []gts.Point{
		{Time: 100, Value: gts.Long(1)}, {Time: 102, Value: gts.Binary([]byte{0xe9})},
		{Time: 103, Value: gts.String("é")}, {Time: 104, Value: gts.Double(1200)},
	}, points)
}

func TestMultivaluesOfTheTextFormatAreWrappers(t *testing.T) {
	var line gts.Line
	require.Nil(t, new(gts.Parser).Parse([]byte("1// c{} [ 7 5//9/'a' "+string(bytes.Repeat([]byte("T "), 200))+"]"), &line))
	w, points := unwrap(t, line.Bytes)
	require.Equal(t, 1, w.Passes)
	require.Len(t, points, 202)
	requireSame(t, []gts.Point{
		{Value: gts.Long(7)}, {Time: 5, Place: gts.Place{Elevation: 9, HasElevation: true}, Value: gts.String("a")},
	}, points[:2])
}

func TestBombsAreRefused(t *testing.T) {
	many := &wrapper.Wrapper{Encoded: bytes.Repeat([]byte{0x24}, 4<<20)}
	new(wrapper.Compressor).Compress(many, wrapper.AnyGain)
	require.Greater(t, many.Passes, 1)
	require.Less(t, len(many.Encoded), 1000)
	repeats := encode(false, gts.Point{Value: gts.Binary(make([]byte, 1<<16))})
	repeats.Encoded = append(repeats.Encoded, bytes.Repeat([]byte{0x3b}, 1000)...)
	for _, w := range []*wrapper.Wrapper{many, repeats} {
		require.ErrorIs(t, w.Points(new(gts.Points), wrapper.Limit(1<<20)), wrapper.ErrTooLarge)
	}
	require.ErrorContains(t, (&wrapper.Wrapper{Passes: 1 << 30}).Points(new(gts.Points), wrapper.Limit(1<<20)), "times over")
	_, err := wrapper.Parse((&wrapper.Wrapper{Labels: make(gts.Labels, 10_000)}).Append(nil), wrapper.Limit(100_000))
	require.ErrorIs(t, err, wrapper.ErrTooLarge)
}

func TestDamageSaysWhere(t *testing.T) {
	for encoded, words := range map[string]string{
		"\x24\x34\x00": "at byte 1 is cut short", "\x00\x01\x00": "at byte 0 is encrypted",
		"\x24\x20": "at byte 1 is a boolean", "\x39": "none before it", "\x2c\x80": "varint",
	} {
		require.ErrorContains(t, wrapper.Decode([]byte(encoded), 0, func(*gts.Point) error { return nil }), words)
	}
}

func FuzzWrapper(f *testing.F) {
	w := encode(true, append(sample(), sample()...)...)
	w.Labels = gts.Labels{{Key: "k", Value: "v"}}
	f.Add(w.Append(nil))
	new(wrapper.Compressor).Compress(w, wrapper.AnyGain)
	f.Add(w.Append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		var points gts.Points
		if w, err := wrapper.Parse(data, wrapper.Limit(1<<20)); err == nil && w.Points(&points, wrapper.Limit(1<<20)) == nil {
			_, again := unwrap(t, encode(true, gtstest.Rows(&points)...).Append(nil))
			requireSame(t, gtstest.Rows(&points), again)
		}
	})
}
