package dates_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/wstest"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func TestFaultsOfDurationsAndLeapYears(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for _, text := range []string{"garbage", "", "P", "PT1Hgarbage", "P1.5D"} {
		r.Fails("'"+text+"' DURATION", "expects a duration")
	}
	r.Gives("0 'PT-0.5S' ADDDURATION '-PT1M-1.25S' DURATION", "[-58750000,-500000]")
	r.Gives("[ 2000 2 28 ] 1 ADDDAYS [ 2000 1 31 ] 1 ADDMONTHS [ 1996 2 29 ] 4 ADDYEARS", "[[2000,2,29],[2000,2,29],[2000,2,29]]")
	r.Gives("[ 2100 2 28 ] 1 ADDDAYS", "[[2100,3,1]]")
}

func TestChangesOfTheClocks(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for _, c := range [][3]string{
		{"2021-03-27T02:30+01:00", "Europe/Paris", "2021-03-28T03:30:00.000000+02:00"},
		{"2021-10-30T02:30+02:00", "Europe/Paris", "2021-10-31T02:30:00.000000+02:00"},
		{"2021-03-13T02:30-05:00", "America/New_York", "2021-03-14T03:30:00.000000-04:00"},
		{"2021-11-06T01:30-04:00", "America/New_York", "2021-11-07T01:30:00.000000-04:00"},
		{"2011-12-29T12:00-10:00", "Pacific/Apia", "2011-12-31T12:00:00.000000+14:00"},
	} {
		r.Gives(fmt.Sprintf("'%s' TOTIMESTAMP '%s' 1 ADDDAYS '%[2]s' ISO8601", c[0], c[1]), `["`+c[2]+`"]`)
	}
	r.Fails("[ 2021 3 28 2 30 ] 'Europe/Paris' TSELEMENTS->", "skip")
}

func TestZones(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("0 '-0830' ISO8601", `["1969-12-31T15:30:00.000000-08:30"]`)
	for _, name := range []string{"", "Local", "localtime", "Europe", "Europe/../UTC", "+24", "+01:"} {
		r.Fails("0 '"+name+"' ISO8601", "expects a time zone")
	}
}

func TestRoundTrips(t *testing.T) {
	r, random := wstest.NewRunner(t, lib.Standard()), gtstest.Rand(1)
	for range 300 {
		at := int64(random.Uint64()) >> random.IntN(20)
		r.Gives(fmt.Sprint(at, " TSELEMENTS TSELEMENTS->"), fmt.Sprintf("[%d]", at))
		r.Gives(fmt.Sprint(at, " ISODURATION DURATION"), fmt.Sprintf("[%d]", at/1000*1000))
		r.Gives(fmt.Sprint(at>>8, " 'Asia/Kathmandu' ISO8601 TOTIMESTAMP"), fmt.Sprintf("[%d]", at>>8))
	}
	r.Gives("9007199254740993 us", "[9007199254740993]")
}

func TestOverflowIsRefused(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for _, script := range []string{"0 300000 ADDYEARS", "[ 2020 1 1 ] MAXLONG ADDDAYS", "MAXLONG 'PT1S' ADDDURATION", "0 'P2D' MINLONG ADDDURATION", "'P99999999999W' DURATION", "[ 999999 ] TSELEMENTS->"} {
		r.Fails(script, "a LONG cannot hold")
	}
}

func FuzzParsers(f *testing.F) {
	library := lib.Standard()
	for _, seed := range []string{"-P1Y2M3W4DT5H6M-7.8S", "2020-02-29T01:02:03.4+05:30[Asia/Kolkata]", "+05:30"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"DURATION", "ADDDURATION", "TOTIMESTAMP", "ISO8601"} {
			_, failure := wstest.NewRunner(t, library).Run("0 " + string(ws.AppendQuoted(nil, text)) + " " + name)
			require.NotContains(t, failure, "internal error")
		}
	})
}
