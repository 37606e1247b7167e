package promql

import (
	"encoding/json"
	"math"
	"net/url"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/egress/internal/readtest"
	"github.com/weftdb/weft/internal/base/fault"
)

func FuzzParameters(f *testing.F) {
	for _, text := range []string{"1.5", "-1e13", "NaN", "2024-05-01T12:00:00.5+02:00", "1h30m", earliest, "9223372036.854775807"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p := parameters{readtest.Params(url.Values{"start": {text}, "end": {text}, "step": {text}, "limit": {text}}.Encode())}
		require.False(t, p.span().Empty())
		require.GreaterOrEqual(t, p.duration("step").Nanoseconds(), int64(0))
		require.Positive(t, p.limit())
		if err := p.Err(); err != nil {
			require.ErrorIs(t, err, fault.Invalid)
		}
	})
}

// FuzzNumber checks that a number is written as encoding/json would, but for the zero that this drops from an exponent.
func FuzzNumber(f *testing.F) {
	for _, v := range []float64{0, math.Copysign(0, -1), 1, -12, 0.1, 1e-3, 9.99e-4, 1e-6, 1234567.5, 1e7 + 0.5, 1e15, 1e20, 1e21, 1e-10} {
		f.Add(v)
	}
	f.Fuzz(func(t *testing.T, v float64) {
		var out output
		out.number(v)
		want, err := json.Marshal(v)
		if size := math.Abs(v); err != nil || (size >= 1e-9 && size < 1e-6) {
			want = strconv.AppendFloat(nil, v, 'e', -1, 64)
		}
		require.Equal(t, string(want), string(out.pending))
	})
}

func TestTimesAreWrittenInSeconds(t *testing.T) {
	for millis, want := range map[int64]string{0: "0", 1: "0.001", -50: "-0.050", 1_700_000_000_120: "1700000000.120"} {
		var out output
		out.time(millis)
		require.Equal(t, want, string(out.pending))
	}
}
