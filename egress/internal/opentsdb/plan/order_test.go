package plan

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

func TestSeriesAreSortedAsComparingThemDoes(t *testing.T) {
	for seed := range 200 {
		r := gtstest.Rand(seed)
		text := func() (text string) {
			for range 1 + r.IntN(3) {
				text += gtstest.Pick(r, "a", "b", "\x00", "é", "host_0", "a long text")
			}
			return text
		}
		series := make([]*record.Series, r.IntN(200))
		for i := range series {
			var labels []gts.Label
			for range r.IntN(4) {
				labels = append(labels, gts.Label{Key: gtstest.Pick(r, "k", "kk", "l"), Value: gtstest.Pick(r, text(), "a")})
			}
			series[i] = &record.Series{Series: gts.Series{Class: gtstest.Pick(r, "m", "m", "m", text()), Labels: gts.NewLabels(labels...)}}
		}
		tags := gtstest.Pick(r, nil, []string{"k"}, []string{"k", "l"})
		byTags := func(a, b *record.Series) int {
			return slices.CompareFunc(tags, tags, func(key, _ string) int {
				ofA, _ := a.Labels.Get(key)
				ofB, _ := b.Labels.Get(key)
				return strings.Compare(ofA, ofB)
			})
		}
		want := slices.SortedFunc(slices.Values(series), func(a, b *record.Series) int { return cmp.Or(byTags(a, b), CompareSeries(a, b)) })

		var order, groupSizes []int
		for _, group := range groupByTags(series, tags) {
			order = append(order, group...)
			groupSizes = append(groupSizes, len(group))
		}
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(order))), len(series))
		var wantSizes []int
		for i, s := range want {
			require.Zero(t, CompareSeries(s, series[order[i]]), "seed %d, place %d", seed, i)
			if i == 0 || byTags(want[i-1], s) != 0 {
				wantSizes = append(wantSizes, 0)
			}
			wantSizes[len(wantSizes)-1]++
		}
		require.Equal(t, wantSizes, groupSizes, "seed %d", seed)
	}
}

func TestTagsAreCommonIfTheirKeyHasOneValue(t *testing.T) {
	var tags tagSet
	for _, flat := range []string{"b 1 d 1 e 1", "a 1 b 1 d 2", "b 1 c 1 d 1 e 2 f 1", "a 1 d 2"} {
		tags.add(gts.FromFlat(strings.Fields(flat)))
	}
	common, aggregated := tags.split()
	require.Equal(t, gts.FromFlat(strings.Fields("a 1 b 1 c 1 f 1")), common)
	require.Equal(t, []string{"d", "e"}, aggregated)
}
