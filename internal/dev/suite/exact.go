package suite

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// PositionsOffTheGlobe checks that no way of writing turns an impossible position into another place.
func PositionsOffTheGlobe(t *testing.T, d *Target) {
	u := d.User(t, "globe")
	for line, cause := range map[string]string{
		"1/91.0:200.0/ c{} 1":    "latitude",
		"1/-90.001:0/ c{} 1":     "latitude",
		"1/48.5:4250000/ c{} 1":  "longitude",
		"1// c{} HH:91:0":        "latitude",
		"1// c{} [ 1/91:0/2.5 ]": "latitude",
	} {
		Refused(t, u.Writer().Update(t.Context(), strings.NewReader(line)), http.StatusBadRequest, cause)
	}
	const series = "NEWGTS 'c' RENAME 1 NaN NaN NaN 1 ADDVALUE "
	for _, script := range []string{
		"NEWGTS 1 91.0 200.0 NaN 1 ADDVALUE",
		"NEWGTS [ 1 91.0 200.0 1 ] SETVALUE",
		"NEWENCODER 1 91.0 200.0 NaN 1 ADDVALUE",
		"[ 1 ] [ 91.0 ] [ 200.0 ] [] [ 1 ] MAKEGTS",
		"[ [ 1 91.0 200.0 1 ] ] ->ENCODER",
		"'1/91.0:200.0/ c{} 1' PARSE",
		"'91 200 1' '(?<lat>.*) (?<lon>.*) (?<VLc>.*)' SMARTPARSE",
		"[ " + series + "bucketizer.last 2 1 2 ] BUCKETIZE [ 91.0 200.0 NaN 1 ] FILLVALUE",
		"[ " + series + "<% DROP [ 1 91.0 200.0 NaN 1 ] %> MACROMAPPER 0 0 0 ] MAP",
	} {
		u.ExecFails(script, "latitude")
	}
	assert.Empty(t, u.Find("~.*{}"))

	u.Write("1/45:270/ c{} 1")
	assert.Equal(t, "1/45.0:-90.0/ c{.app=globe} 1\n", u.Fetch("c{}"), "a longitude counted to 360 is the same place")
}

// NaNsKeepTheirBits follows a stale marker and other NaNs through the ways in which a script stores them again.
func NaNsKeepTheirBits(t *testing.T, d *Target) {
	u := d.User(t, "nans")
	const points = "3// c{.app=nans} NaN(7ff0000000000002)\n=2// NaN(fff8000000000123)\n=1// NaN\n"
	u.Write(points)
	wrapper := strings.Fields(u.Fetch("c{}", "format", "wrapper"))[2]
	const fetch = "[ $token 'c' {} 9 9 ] FETCH 0 GET "

	for class, script := range map[string]string{
		"fetched":  fetch,
		"wrapper":  "'" + wrapper + "' UNWRAPENCODER",
		"snapshot": "[ 3 2 1 ] [] [] [] '" + wrapper + "' UNWRAPENCODER VALUES SNAPSHOT EVAL MAKEGTS",
	} {
		u.Exec(script + " '" + class + "' RENAME $token UPDATE")
		require.Equal(t, strings.Replace(points, "c{", class+"{", 1), u.Fetch(class+"{}", "format", "exact"))
	}
}
