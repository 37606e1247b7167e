package sheet

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

func TestPlacesAreWrittenAsTheyWereGiven(t *testing.T) {
	lat, lon := Degrees(gts.PositionOf(-0.0000123, 179.9999999))
	require.Equal(t, "-0.0000123 179.9999999 -0.05 12", fmt.Sprint(lat, " ", lon, " ", Metres(-50), " ", Metres(12000)))
}

func TestHeadersKeepTheRolesOfTheirColumns(t *testing.T) {
	var c Columns
	labels := gts.FromFlat([]string{"Room", "", "alt_ft", "", "host", "", "time", ""})
	require.NoError(t, c.Add(&gts.Series{Labels: labels, Attributes: gts.FromFlat([]string{"host", ""})}))
	require.Equal(t, []string{"label:Room", "label:alt_ft", "host", "label:time", "attribute:host"}, c.Headers())
}
