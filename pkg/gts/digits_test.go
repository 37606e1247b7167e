package gts_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
)

func TestNumbersAreWrittenAsStrconvDoes(t *testing.T) {
	r := gtstest.Rand(1)
	for i := range int64(300_000) {
		for _, long := range []int64{i, 1e8 - i, 1e16 + 9 - i, int64(r.Uint64()) >> r.IntN(64)} {
			if got := string(gts.AppendLong([]byte("x"), long)); got != "x"+strconv.FormatInt(long, 10) {
				t.Fatal(got, long)
			}
		}
		double := float64(int64(r.Uint64())>>r.IntN(64)) / math.Pow10(r.IntN(14))
		want := strconv.FormatFloat(double, 'f', -1, 64)
		if !strings.Contains(want, ".") {
			want += ".0"
		}
		if got := string(gts.AppendDouble(nil, double)); got != want && math.Abs(double) >= 1e-3 && math.Abs(double) < 1e7 {
			t.Fatal(got, want)
		}
	}
}

func TestAppendNumbersStopsAtAnythingElse(t *testing.T) {
	ps := gtstest.Columns(gts.Point{Time: 1}, gts.Point{Time: 2, Value: gts.Bool(true)},
		gts.Point{Time: 3, Value: gts.Double(1.5)}, gts.Point{Time: 4, Value: gts.Long(-7)})
	for _, text := range []string{"|", "| longer than a word |"} {
		a := gts.Affixes{Before: []byte("<" + text), Between: []byte(text), After: []byte(">")}
		got, left := a.AppendNumbers(nil, ps, 1000)
		require.Equal(t, strings.ReplaceAll("<|4|-7><|3|1.5>", "|", text), string(got))
		require.Equal(t, 2, left)
	}
}

func TestAppendNumbersWritesAnyTime(t *testing.T) {
	var ps gts.Points
	want := ""
	for _, at := range []int64{math.MinInt64, 5, 1e15 - 1, 1e15, 1e15 + 1e8 - 1, 1e15 + 1e8, 1e15 + 1e8 + 7, 1e16 - 1, 1e16} {
		ps.Append(&gts.Point{Time: at})
		want = strconv.FormatInt(at, 10) + " 0;" + want
	}
	got, _ := (&gts.Affixes{Between: []byte(" "), After: []byte(";")}).AppendNumbers(nil, &ps, 1000)
	require.Equal(t, want, string(got))
}

func TestAppendNumbersIsTheSameWhateverRoomItHas(t *testing.T) {
	r := gtstest.Rand(2)
	for range 2000 {
		text := func() string { return "<=-.:|~^>"[:r.IntN(10)] }
		before, between, after := text(), text(), text()
		var ps gts.Points
		at := gtstest.Pick[int64](r, 1e15-3e8, 1.8e15, 1e16-3e8)
		for range r.IntN(12) {
			at += r.Int64N(9e7)
			value := gtstest.Pick(r, gts.Long(r.Int64()>>r.IntN(64)), gts.Long(-r.Int64N(9)), gts.Double(float64(r.IntN(999))/10))
			ps.Append(&gts.Point{Time: at, Value: value})
		}
		a := gts.Affixes{Before: []byte(before), Between: []byte(between), After: []byte(after)}
		limit := r.IntN(500)
		got, left := a.AppendNumbers(make([]byte, 0, r.IntN(500)), &ps, limit)

		want := ""
		var p gts.Point
		for i := ps.Len() - 1; i >= left; i-- {
			require.Less(t, len(want+before), limit)
			ps.Get(i, &p)
			want += before + strconv.FormatInt(p.Time, 10) + between + string(p.Value.AppendText(nil)) + after
		}
		require.Equal(t, want, string(got))
		require.True(t, left == 0 || len(want+before) >= limit)
	}
}
