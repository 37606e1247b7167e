package reference

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func namesFound(t *testing.T, index *Index, text string) (names []string) {
	found, err := index.Search(text)
	require.NoError(t, err)
	for _, entry := range found {
		names = append(names, entry.Name)
	}
	return names
}

func TestSearchFindsWhatPeopleMean(t *testing.T) {
	index := NewIndex(lib.Standard())
	// The first name is the best match, and the others are among the best eight.
	for text, want := range map[string]string{
		"hourly mean":             "bucketizer.mean BUCKETIZE",
		"Averages for each hour":  "bucketizer.mean BUCKETIZE",
		"daily totals":            "bucketizer.sum",
		"group by":                "GROUPBY REDUCE PARTITION",
		"calendar":                "BUCKETIZE.CALENDAR UNBUCKETIZE.CALENDAR ADDDAYS",
		"moving average":          "mapper.mean",
		"reducer.avg":             "reducer.mean",
		"bucketize":               "BUCKETIZE",
		"bucketi":                 "BUCKETIZE",
		"geofence":                "GEO.WKT mapper.geo.within",
		"fill gaps":               "FILL FILLPREVIOUS",
		"distance travelled":      "HAVERSINE mapper.hdist",
		"divide two series":       "op.div APPLY",
		"daylight saving":         "BUCKETIZE.CALENDAR",
		"if":                      "IFT IFTE",
		"stddev across the label": "reducer.sd",
	} {
		names, wanted := namesFound(t, index, text), strings.Fields(want)
		require.NotEmpty(t, names, text)
		best := names[:min(len(names), 8)]
		assert.Equal(t, wanted[0], best[0], "%s: %v", text, best)
		assert.Subset(t, best, wanted, text)
	}
	assert.Equal(t, namesFound(t, index, "hourly mean"), namesFound(t, index, "mean, hourly"))
	assert.Len(t, namesFound(t, index, "mapper"), maxMatches)
	assert.Empty(t, namesFound(t, index, "xyzzy"))
	assert.Empty(t, namesFound(t, index, " "))
	_, err := index.Search(strings.Repeat("a", maxSearchBytes+1))
	assert.ErrorContains(t, err, "256 bytes")
}

func TestANameFindsItsFunctionFirst(t *testing.T) {
	library := lib.Standard()
	index := NewIndex(library)
	for _, family := range library.Families() {
		for _, f := range listed(family) {
			assert.Equal(t, f.Name, namesFound(t, index, f.Name)[0])
		}
	}
}

func TestTopicsNameFunctions(t *testing.T) {
	all := lib.Standard().Names()
	for line := range strings.Lines(topics) {
		names, _, _ := strings.Cut(line, ":")
		for name := range strings.FieldsSeq(names) {
			assert.True(t, slices.ContainsFunc(all, func(function string) bool { return standsFor(name, function) }), name)
		}
	}
}

func FuzzSearch(f *testing.F) {
	library := lib.Standard()
	index := NewIndex(library)
	for _, seed := range []string{"hourly mean", "->", "1.5h", "reducer.avg", "é\xff's"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found, err := index.Search(text)
		require.Equal(t, len(text) > maxSearchBytes, err != nil)
		require.LessOrEqual(t, len(found), maxMatches)
		if suggested := strings.Fields(library.Nearest(text)); len(suggested) > 0 {
			require.NotNil(t, library.Lookup(suggested[len(suggested)-1]))
		}
	})
}
