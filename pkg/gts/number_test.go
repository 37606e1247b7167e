package gts_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

func TestLongDecimalsAreRoundedAsStrconvDoes(t *testing.T) {
	texts := []string{
		"0.0000000000000000000", "-0.0000000000000000001", "0.9999999999999999999", "999999999999999999.9",
		// Halfway between two doubles, and either side of that.
		"9007199254740993.0", "9007199254740993.001", "9007199254740992.999", "9007199254740995.0", "4503599627370496.5", "4503599627370497.5",
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		digits := strconv.FormatUint(r.Uint64N(1e19)>>r.IntN(64), 10) + "0"
		point := 1 + r.IntN(min(18, len(digits)-1))
		widened := float64(float32(math.Exp(r.Float64()*12 - 4)))
		texts = append(texts, digits[:point]+"."+digits[point:len(digits)-1], strconv.FormatFloat(widened, 'f', -1, 64))
	}
	for _, text := range texts {
		want, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		for _, after := range []string{"", ",a=1234567890"} {
			got, n := gts.LeadingNumber([]byte(text + after))
			if n != len(text) || (got.Kind == gts.KindDouble && got.Bits != math.Float64bits(want)) {
				t.Fatalf("%d bytes of %s are read as %s", n, text, got.AppendText(nil))
			}
		}
	}
}

func FuzzParseLong(f *testing.F) {
	for _, text := range []string{
		"", "7", "-7", "+7", "1767225600000000000", "9223372036854775807", "9223372036854775808", "18446744073709551617",
		"00000000000000000000001", "12345678x", "1234567:9",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, wantErr := strconv.ParseInt(text, 10, 64)
		got, err := gts.ParseLong([]byte(text))
		require.Equal(t, wantErr, err)
		require.Equal(t, want, got)
	})
}
