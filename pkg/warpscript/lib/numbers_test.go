package lib_test

import (
	"testing"

	"github.com/weftdb/weft/pkg/warpscript/lib"
)

// seriesOf returns a script that makes a series of some values, at the ticks from 0.
func seriesOf(values string) string { return "[] [] [] [] [ " + values + " ] MAKEGTS " }

// encoderOf returns a script that makes an encoder of two values.
func encoderOf(first, second string) string {
	return "[ [ 0 " + first + " ] [ 1 " + second + " ] ] ->ENCODER "
}

// waysToJoin returns scripts that each put two values into one series, and leave its values.
func waysToJoin(first, second string) []string {
	gappy := "[ " + seriesOf(first) + "NULL 1 1 2 ] BUCKETIZE 0 GET "
	picking := "<% TICKS 0 GET 0 == <% [ " + first + " ] %> <% [ " + second + " ] %> IFTE %> "
	scripts := []string{
		seriesOf(first + " " + second),
		seriesOf(first) + "[ 1 " + second + " ] ADDVALUE",
		seriesOf(first+" "+first) + "[ 1 " + second + " ] SETVALUE",
		"[ " + seriesOf(first) + seriesOf(second) + "1 TIMESHIFT ] MERGE",
		seriesOf(first) + seriesOf(second) + "1 TIMESHIFT APPEND",
		encoderOf(first, second) + "WRAP UNWRAP",
		encoderOf(first, second) + "{} ->GTS",
		gappy + "[ NaN NaN NaN " + second + " ] FILLVALUE",
		seriesOf(first) + "[ NaN NaN NaN " + second + " [ 1 ] ] FILLTICKS",
		"[ " + gappy + second + " filler.value ] FILL 0 GET",
		seriesOf("1 3") + "[ 2 ] [ " + first + " " + second + " ] QUANTIZE",
		"[ " + seriesOf("0 0") + picking + "0 0 0 ] MAP 0 GET",
	}
	for i := range scripts {
		scripts[i] += " SORT VALUES"
	}
	return scripts
}

func TestLongsAndDoublesTogetherAreDoubles(t *testing.T) {
	r := newRunner(t, lib.Standard())
	for _, script := range waysToJoin("9", "8.7") {
		r.Gives(script, "[[9.0,8.7]]")
	}
	for _, script := range waysToJoin("8.7", "9") {
		r.Gives(script, "[[8.7,9.0]]")
	}
	r.Gives("'0// a{} 9%0A=1// 8.7' PARSE VALUES", "[[[9.0,8.7]]]")
	r.Gives(seriesOf("9007199254740994 0.5")+"VALUES 0 GET TOLONG", "[9007199254740994]")
	r.Gives("[ [ 1 3 ] [] [] [] [ 1 2 ] MAKEGTS NULL 3 1 3 ] BUCKETIZE 0 GET INTERPOLATE SORT VALUES", "[[1.0,1.5,2.0]]")
	r.Gives("[ [ 1 3 ] [] [] [] [ 1 2 ] MAKEGTS filler.linear [ 2 ] ] FILL 0 GET SORT VALUES", "[[1.0,1.5,2.0]]")
	// A macro that widens the series being mapped must not change the windows still to come.
	r.Gives(seriesOf("1 2")+"'g' STORE [ $g <% $g [ 9 0.5 ] ADDVALUE DROP VALUES %> 0 0 0 ] MAP VALUES", "[[[1,2]]]")
}

func TestNoOtherMixInventsOrCutsANumber(t *testing.T) {
	r := newRunner(t, lib.Standard())
	for _, pair := range [][2]string{
		{"9007199254740993", "0.5"}, {"0.5", "9007199254740993"}, {"MAXLONG", "0.5"},
		{"8.7", "'ERR'"}, {"9", "true"}, {"true", "8.7"}, {"true", "'false'"},
	} {
		for _, script := range waysToJoin(pair[0], pair[1]) {
			r.Fails(script, "one series")
		}
	}
	r.Gives(seriesOf("9 '8.7' '7'")+"VALUES", "[[9.0,8.7,7.0]]")
	r.Gives(seriesOf("'a' 8.7 9007199254740993")+"VALUES", `[["a","8.7","9007199254740993"]]`)
	r.Gives(seriesOf("true 0 1")+"VALUES", "[[true,false,true]]")
}

func TestAConversionLeavesOutWhatHasNoSuchValue(t *testing.T) {
	r := newRunner(t, lib.Standard())
	const odd = "[ [ 0 8.7 ] [ 1 'ERR' ] [ 2 NaN ] [ 3 '7' ] [ 4 1e30 ] ] ->ENCODER 'a' RENAME "
	r.Gives(odd+"{ 'LONG' 'a{}' } ->GTS VALUES", "[[8,7]]")
	r.Gives(odd+"{ 'DOUBLE' 'a{}' } ->GTS VALUES", "[[8.7,NaN,7.0,1.0E30]]")
	r.Gives(odd+"'$WRITE_TOKEN' UPDATE [ '$READ_TOKEN' 'a' {} 9 10 ] FETCHLONG VALUES", "[[[7,8]]]")
	for _, mapper := range []string{"mapper.tolong", "mapper.round"} {
		r.Gives("[ "+seriesOf("8.2 NaN Infinity")+mapper+" 0 0 0 ] MAP VALUES", "[[[8]]]")
	}
}

func TestNumbersCompareAsNumbers(t *testing.T) {
	r := newRunner(t, lib.Standard())
	for _, c := range []struct{ value, threshold, passing string }{
		{"8.6", "8", "'ne' 'gt' 'ge'"},
		{"-0.5", "0", "'ne' 'lt' 'le'"},
		{"8", "8.6", "'ne' 'lt' 'le'"},
		{"8.0", "8", "'eq' 'le' 'ge'"},
		{"-0.0", "0.0", "'eq' 'le' 'ge'"},
		{"9007199254740993", "9007199254740992.0", "'ne' 'gt' 'ge'"},
		{"NaN", "0", "'ne'"},
		{"NaN", "0.0", "'ne'"},
	} {
		value := seriesOf(c.value)
		scripts := []string{
			"[ " + value + c.threshold + " 'mapper.' $c + EVAL 0 0 0 ] MAP 0 GET SIZE 1 ==",
			"[ [ " + value + "] [ " + seriesOf(c.threshold) + "] [] 'op.' $c + EVAL ] APPLY 0 GET VALUES 0 GET",
		}
		for _, scope := range []string{"all", "any", "last"} {
			scripts = append(scripts, "[ [ "+value+"] [] "+c.threshold+" 'filter."+scope+".' $c + EVAL ] FILTER SIZE 1 ==")
		}
		for _, script := range scripts {
			r.Gives("[ 'eq' 'ne' 'lt' 'le' 'gt' 'ge' ] <% 'c' STORE "+script+" %> FILTERBY [ "+c.passing+" ] ==", "[true]")
		}
	}
	r.Gives("[ [ "+seriesOf("10")+"] [] '8' filter.all.gt ] FILTER SIZE", "[1]")
	r.Gives(seriesOf("8 9")+"8.6 0 INDEXOF", "[[]]")
	r.Gives(seriesOf("8 9")+"9.0 0 INDEXOF", "[[1]]")
	r.Gives("[ [ "+seriesOf("8.1")+"] [ "+seriesOf("8.6")+"] [] 0 5 [ 'downlink.matches' ] filter.latencies ] FILTER VALUES", "[[[0]]]")
}

func TestAggregatorsCutNoNumber(t *testing.T) {
	r := newRunner(t, lib.Standard())
	for script, want := range map[string]string{
		"[ " + seriesOf("8.7") + "1 mapper.add 0 0 0 ] MAP":                                              "9.7",
		"[ " + seriesOf("8.7") + "2 mapper.mul 0 0 0 ] MAP":                                              "17.4",
		"[ " + seriesOf("8") + "2 mapper.mul 0 0 0 ] MAP":                                                "16",
		"[ " + seriesOf("1 2.0") + "mapper.rms 1 0 -1 ] MAP":                                             "1.5811388300841898",
		"[ " + seriesOf("1 2.0") + "mapper.mad 1 0 -1 ] MAP":                                             "0.5",
		"[ [ " + seriesOf("1") + seriesOf("2.0") + "] [] reducer.rms ] REDUCE":                           "1.5811388300841898",
		"[ [ " + seriesOf("8") + seriesOf("8.7") + "] [] reducer.max ] REDUCE":                           "8.7",
		"[ [ " + seriesOf("9") + seriesOf("8.7") + "] [] reducer.min ] REDUCE":                           "8.7",
		"[ [ " + seriesOf("9") + seriesOf("8.7") + "] [] reducer.max ] REDUCE":                           "9.0",
		"[ [ " + seriesOf("2 3") + "[ 1 ] [] [] [] [ 0.5 ] MAKEGTS ] [] reducer.product ] REDUCE":        "2.0,1.5",
		"[ [ " + seriesOf("2 3") + "] [ [ 1 ] [] [] [] [ 0.5 ] MAKEGTS ] [] op.add.ignore-nulls ] APPLY": "2.0,3.5",
	} {
		r.Gives(script+" 0 GET VALUES", "[["+want+"]]")
	}
}

func TestFrameworksSkipAStaleMarkerThatAScriptSpellsOut(t *testing.T) {
	r := newRunner(t, lib.Standard())
	const up = "'1// up{} 3.0%0A=2// NaN(7ff0000000000002)%0A=3// 5.0%0A=4// NaN(7ff0000000000002)' PARSE "
	r.Gives(up+"0 GET SIZE", "[4]")
	r.Gives("[ "+up+"bucketizer.mean 4 4 1 ] BUCKETIZE VALUES", "[[[4.0]]]")
	r.Gives("[ "+up+"mapper.sum 9 0 0 ] MAP VALUES", "[[[3.0,8.0]]]")
	r.Gives("[ "+up+"[] reducer.max ] REDUCE VALUES", "[[[3.0,5.0]]]")
	r.Gives("[ "+up+"[] 5 filter.last.eq ] FILTER SIZE", "[1]")
}
