package stats_test

import (
	"testing"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func of(values string) string { return "[] [] [] [] [ " + values + " ] MAKEGTS " }

func TestFaultsMeanIsNotRounded(t *testing.T) {
	// The mean is 5/3, and the deviation √2/3.
	wstest.NewRunner(t, lib.Standard()).Gives(of("1 2 2")+"false MUSIGMA", "[0.4714045207910317,1.6666666666666667]")
}

func TestFaultsModeCountsEveryType(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives(of("1.5 2.5 1.5 0.5")+"MODE", "[[1.5]]")
	r.Gives(of("'b' 'a' 'c' 'b'")+"MODE", `[["b"]]`)
	r.Gives(of("1000 2000 2000")+"MODE", "[[2000]]")
}

func TestLargeNumbersKeepTheirDigits(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives(of("1000000001.0 1000000002.0 1000000003.0")+"STANDARDIZE VALUES", "[[-1.0,0.0,1.0]]")
	r.Gives(of("1e20 1.0 -1e20")+"NSUMSUMSQ DROP", "[1.0,3]")
	r.Gives(of("0 2 4")+"1700000000000000 TIMESHIFT LR", "[2.0,-3.4E15]")
}

func TestGrubbsCriticalValue(t *testing.T) {
	// For seven values at 0.05 the tabled value is 2.020. The last of these lies 2.009, then 2.035 deviations out.
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives(of("-1.0 1.0 -1.0 1.0 -1.0 1.0 5.05")+"false GRUBBSTEST", "[[]]")
	r.Gives(of("-1.0 1.0 -1.0 1.0 -1.0 1.0 5.37")+"false GRUBBSTEST", "[[6]]")
}

func TestRoundingIsNoOutlier(t *testing.T) {
	// With a period of 4 the default trend goes through every point.
	wstest.NewRunner(t, lib.Standard()).Gives("[ NEWGTS 1 40 <% DUP SIN 2 ->LIST ADDVALUE %> FOR bucketizer.last 0 1 0 ] BUCKETIZE 0 GET 4 5 STLESDTEST", "[[]]")
}
