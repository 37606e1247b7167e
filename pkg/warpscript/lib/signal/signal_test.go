package signal_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

const rounded = " VALUES <% DROP ROUND %> LMAP"

func of(values any) string {
	return "[] [] [] [] [ " + strings.Trim(fmt.Sprint(values), "[]") + " ] MAKEGTS "
}

func bucketed(values any) string {
	return "[ " + of(values) + "bucketizer.last 0 1 0 ] BUCKETIZE 0 GET SORT "
}

func TestFaultsLevelsHoldEveryDetail(t *testing.T) {
	// Haar's details of 1 1 3 7 are (2-10)/2, then 0 and (3-7)/√2.
	wstest.NewRunner(t, lib.Standard()).Gives(of("1 1 3 7")+"'haar' FDWT 'l' DWTSPLIT VALUES", "[[[-4.0],[0.0,-2.8284271247461903]]]")
}

func TestFaultsWindowsAreSymmetricAndPositive(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives(of("1 1 1 1 1")+"'welch' FFTWINDOW VALUES", "[[0.0,0.75,1.0,0.75,0.0]]")
	// 2×0.2³, and 1 - 6×0.4²×0.6.
	r.Gives(of("1 1 1 1 1")+"'parzen' FFTWINDOW VALUES", "[[0.016,0.424,1.0,0.424,0.016]]")
}

func TestFaultsDiscordsFindAnySpike(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for at := range 32 {
		values := make([]int, 32)
		for i := range values {
			values[i] = i % 4
		}
		values[at] = 50
		r.Gives(fmt.Sprint(bucketed(values), "4 2 4 1 false 0.0 DISCORDS TICKS ", at, " CONTAINS SWAP SIZE"), "[4,true]")
	}
}

func TestFaultsDiscordsAreThoseOfAFullSearch(t *testing.T) {
	const width = 6
	r := wstest.NewRunner(t, lib.Standard())
	for seed := range 20 {
		random, values := gtstest.Rand(seed), make([]int, 60)
		for i := range values {
			values[i] = random.IntN(100_000)
		}
		nearest, farthest := make([]int, len(values)-width+1), 0
		for i := range nearest {
			nearest[i] = math.MaxInt
			for j := range nearest {
				sum := 0
				for k := range width {
					sum += (values[i+k] - values[j+k]) * (values[i+k] - values[j+k])
				}
				if max(i-j, j-i) >= width {
					nearest[i] = min(nearest[i], sum)
				}
			}
			farthest = max(farthest, nearest[i])
		}
		stack, failure := r.Run(bucketed(values) + "6 3 4 1 false 0.0 DISCORDS 0 ATINDEX 0 GET")
		var found int
		_, err := fmt.Sscanf(stack, "[%d]", &found)
		require.NoError(t, err, failure)
		require.Equal(t, farthest, nearest[found])
	}
}

func TestDiscordRatio(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives(bucketed("0 0 30 0 0 -2 0")+"1 1 2 2 false 0.0 DISCORDS VALUES", "[[30,-2]]")
	r.Gives(bucketed("0 0 30 0 0 -2 0")+"1 1 2 2 false 10.0 DISCORDS VALUES", "[[30]]")
}

func TestEveryWaveletIsUndone(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	filters, err := os.ReadFile("wavelets.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(filters)) {
		if name, _, _ := strings.Cut(line, ":"); line[0] != '#' {
			for _, name := range []string{name, strings.Replace(name, "bior", "rbio", 1)} {
				r.Gives(of("3 -1 4 1 -5 9 2 6")+fmt.Sprintf("'%s' FDWT '%[1]s' IDWT", name)+rounded, "[[3,-1,4,1,-5,9,2,6]]")
			}
		}
	}
}

func TestFourierOfAPrimeLength(t *testing.T) {
	// A cosine of five cycles has half the length as its amplitude at 5 and at -5, and none elsewhere.
	wstest.NewRunner(t, lib.Standard()).Gives("[ NEWGTS 0 1008 <% DUP 10 * PI * 1009 / COS 2 ->LIST ADDVALUE %> FOR bucketizer.last 0 1 0 ] BUCKETIZE 0 GET "+
		"FFTAP 0 GET 1e-6 > DUP TICKLIST SWAP VALUES", "[[504.5,504.5],[5,1004]]")
}

func TestDecompositionBridgesGaps(t *testing.T) {
	// The line 10×i, plus 30 -10 -20 in turn, without buckets 4 and 8.
	r := wstest.NewRunner(t, lib.Standard())
	script := bucketed("30 0 0 60 NULL 30 90 60 NULL 120 90 90 150 120 120") + "{ 'PERIOD' 3 'PRECISION' 20 } STL "
	r.Gives(script+"0 GET"+rounded, "[[30,-10,-20,30,-10,-20,30,-10,-20,30,-10,-20,30,-10,-20]]")
	r.Gives(script+"1 GET"+rounded, "[[0,10,20,30,40,50,60,70,80,90,100,110,120,130,140]]")
}

func TestSmoothingDoesNotDependOnTheEpoch(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for _, shift := range []string{"-1000", "1700000000000000"} {
		r.Gives(of("0 1 8 27 64 125 216")+shift+" TIMESHIFT 7 1 0 3 RLOWESS"+rounded, "[[0,1,8,27,64,125,216]]")
	}
}

func TestInterpolatorsGiveNaNForNaN(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("NaN [ 0 1 2 ] DUP INTERPOLATOR.1D.SPLINE EVAL", "[NaN]")
	r.Gives("[ 0 NaN ] [ 0 1 ] DUP [ [ 0 1 ] DUP ] INTERPOLATOR.2D.BICUBIC EVAL", "[NaN]")
}
