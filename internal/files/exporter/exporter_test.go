package exporter

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

func TestStackSpillsAndGivesLinesBackInReverse(t *testing.T) {
	var s stack
	defer s.close()
	for _, n := range []int{10_000, 3, 5_000} {
		for i := range n {
			require.NoError(t, s.push(fmt.Appendf(nil, "%01000d", i)))
		}
		require.NoError(t, s.drain(func(line []byte) error {
			n--
			require.Equal(t, fmt.Sprintf("%01000d", n), string(line))
			return nil
		}))
		require.Zero(t, n)
	}
	require.NotNil(t, s.file)
}

func TestPlacesAreWrittenAsTheyWereGiven(t *testing.T) {
	lat, lon := degrees(gts.PositionOf(-0.0000123, 179.9999999))
	require.Equal(t, "-0.0000123 179.9999999 -0.05 12", fmt.Sprint(lat, " ", lon, " ", metres(-50), " ", metres(12000)))
}
