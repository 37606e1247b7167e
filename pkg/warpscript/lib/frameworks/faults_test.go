package frameworks_test

import (
	"testing"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func runner(tb testing.TB) *wstest.Runner { return wstest.NewRunner(tb, lib.Standard()) }

// series returns a script that makes one.
func series(ticks, values string) string {
	return " [ " + ticks + " ] [] [] [] [ " + values + " ] MAKEGTS "
}

func TestFaultsOfMappers(t *testing.T) {
	r := runner(t)
	course := func(lats, lons string) string {
		return "[ [ 1 2 ] [ " + lats + " ] [ " + lons + " ] [] [ 0 0 ] MAKEGTS mapper.truecourse 1 0 -1 ] MAP 0 GET VALUES"
	}
	r.Gives(course("0.0 0.0", "0.0 45.0"), "[[90.0]]")
	r.Gives(course("0.0 0.0", "45.0 0.0"), "[[270.0]]")
	r.Gives(course("45.0 0.0", "45.0 45.0"), "[[180.0]]")
	r.Gives(course("45.0 45.0", "0.0 90.0"), "[[54.735610317245346]]") // atan √2

	// K(0) = √2/4 = 0.353553, and K(1) = exp(-0.707107) × sin(1.492505) / 2 = 0.245779.
	r.Gives("["+series("1 2 3", "0 1 0")+"1 3 mapper.kernel.silverman 1 1 [ 2 ] ] MAP 0 GET VALUES 0 GET 1e4 * ROUND", "[4184]")
	r.Gives("["+series("1", "3")+"1 1 mapper.kernel.cosine ] MAP 0 GET VALUES", "[[3.0]]")

	gapped := "[ [" + series("1 3", "2 5") + "bucketizer.last 3 1 3 ] BUCKETIZE "
	r.Gives(gapped+"mapper.median 0 0 0 ] MAP 0 GET VALUES", "[[2.0,5.0]]")
	r.Gives(gapped+"mapper.mad 0 0 0 ] MAP 0 GET VALUES", "[[0,0]]")
	r.Gives(gapped+"mapper.product 0 0 0 ] MAP 0 GET VALUES", "[[2,5]]")
	r.Gives(gapped+"mapper.product 1 1 0 ] MAP 0 GET VALUES", "[[2,10,5]]")

	for name, want := range map[string]string{"year": "1969", "month": "12", "day": "31", "weekday": "3", "hour": "23", "minute": "59", "second": "59.999999"} {
		r.Gives("["+series("-1", "0")+"'UTC' mapper."+name+" ] MAP 0 GET VALUES", "[["+want+"]]")
	}
}

func TestFaultsOfReducers(t *testing.T) {
	r := runner(t)
	gapFirst := "[ [" + series("2", "9") + series("1", "2") + series("1", "6") + "] [] "
	r.Gives(gapFirst+"false reducer.var.welford ] REDUCE 0 GET VALUES", "[[4.0,0.0]]")
	r.Gives(gapFirst+"false reducer.sd.welford ] REDUCE 0 GET VALUES", "[[2.0,0.0]]")
	r.Gives(gapFirst+"'-' reducer.join ] REDUCE 0 GET VALUES", `[["2-6","9"]]`)
	r.Gives("[ ["+series("1", "''")+series("1", "'a'")+"] [] '-' reducer.join ] REDUCE 0 GET VALUES", `[["-a"]]`)

	longFirst := "[ [" + series("1 2", "1 2") + series("2", "0.5") + "] [] "
	r.Gives(longFirst+"reducer.sum ] REDUCE 0 GET VALUES", "[[1.0,2.5]]")
	r.Gives(longFirst+"reducer.mean ] REDUCE 0 GET VALUES", "[[1.25]]")
	r.Gives("["+series("1 2 3", "1000000001.0 1000000002.0 1000000003.0")+"true bucketizer.var 3 3 1 ] BUCKETIZE 0 GET VALUES", "[[1.0]]")
}

func TestFaultsOfFrameworks(t *testing.T) {
	r := runner(t)
	r.Fails("[ ["+series("1", "'a'")+"] ["+series("1", "'b'")+"] [] op.mul ] APPLY", "APPLY expects a series of numbers")
	r.Gives("[ [ NEWGTS 'a' RENAME NEWGTS 'b' RENAME NEWGTS 'c' RENAME ] [] [ NEWGTS 'c' RENAME NEWGTS 'b' RENAME ] filter.bymetadata ] FILTER <% DROP NAME %> LMAP", `[["b","c"]]`)

	for _, skip := range []string{"NULL", "[ NULL ]", "0 NaN NaN NaN NULL"} {
		r.Gives("'below' ["+series("1 2", "4 1")+"<% DROP "+skip+" %> 2 1 2 ] BUCKETIZE 0 GET SIZE", `[0,"below"]`)
	}
	r.Gives("[ [ 1 d 40 d 70 d ] [] [] [] [ 4 7 2 ] MAKEGTS bucketizer.sum 90 d 1 - 'P1M' 2 ] BUCKETIZE.CALENDAR 0 GET VALUES", "[[7,2]]")

	r.Gives("[ ["+series("1 4", "5 6")+"bucketizer.last 4 1 4 ] BUCKETIZE <% SWAP SIZE * %> ] FILL 0 GET SORT VALUES", "[[5,4,6,6]]")
	r.Gives(series("1", "5")+series("2", "6")+"<% SWAP DROP 10 * %> FILL VALUES SWAP VALUES", "[[5,20],[6,10]]")
	r.Gives("["+series("1 3", "5 6")+"0 filler.value [ 2 2 3 ] ] FILL 0 GET TICKLIST", "[[1,3,2]]")
	r.Gives("[ [ 1 2 ] [] [] [ 100 200 ] [ 0.0 1.0 ] MAKEGTS filler.trend [ 4 ] ] FILL 0 GET 4 ATTICK", "[[4,NaN,NaN,400,3.0]]")
}
