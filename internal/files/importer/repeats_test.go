package importer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
)

func checked(t *testing.T, o Options, paths ...string) (*Import, error) {
	im, err := Open(nil, o, paths...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, im.Close()) })
	return im, im.Check(t.Context(), stop)
}

func TestRepeatsAreFoundInAnyOrderAndAcrossFiles(t *testing.T) {
	r := gtstest.Rand(17)
	for round := range 100 {
		var files []string
		values := map[string]int{}
		var want repeats
		// Some rounds have no repeats, and some have enough to be set aside on disk.
		rows, times := 1+r.IntN(20), 1+r.IntN(500)
		if round%25 == 0 {
			rows = 1000
		}
		for f := range 1 + r.IntN(3) {
			text := ""
			for range rows {
				at := fmt.Sprintf("%d// s%d{}", r.IntN(times), r.IntN(3))
				value := 1 + r.IntN(8)/7
				switch values[at] {
				case 0:
				case value:
					want.same++
				default:
					want.differing++
				}
				values[at] = value
				text += fmt.Sprintf("%s %d\n", at, value)
			}
			files = append(files, fmt.Sprint(f), text)
		}
		paths := written(t, files...)

		_, err := checked(t, Options{}, paths...)
		require.Equal(t, want.differing > 0, err != nil, err)
		im, err := checked(t, Options{KeepLast: true}, paths...)
		require.NoError(t, err)
		im.repeats.first = spot{}
		require.Equal(t, want, im.repeats)
		kept := 0
		for _, e := range im.census.listed {
			kept += int(e.points)
		}
		require.Len(t, values, kept)
	}
}

func TestARepeatIsFoundAmongMoreSeriesThanAreFollowed(t *testing.T) {
	var text strings.Builder
	for i := range countedSeries + 1 {
		fmt.Fprintf(&text, "1// %d{} 1\n", i)
	}
	paths := written(t, "many", text.String(), "one", fmt.Sprintf("1// %d{} 2\n", countedSeries))
	_, err := checked(t, Options{}, paths...)
	require.ErrorContains(t, err, fmt.Sprintf(`its "2" would replace the "1" of %s, line %d`, paths[0], countedSeries+1))
}

func TestOneNumberInTwoSpellingsIsNoClash(t *testing.T) {
	im, err := checked(t, Options{}, written(t, "a.csv", "time,a\n2026-01-01,3\n", "b.csv", "time,a\n2026-01-01,3\n2026-01-02,3.5\n")...)
	require.NoError(t, err)
	require.EqualValues(t, 1, im.Repeats())
}
