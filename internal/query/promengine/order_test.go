package promengine

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// randomText returns one of many that begin alike.
func randomText(r *rand.Rand) string {
	var text strings.Builder
	for range r.IntN(5) {
		text.WriteString(gtstest.Pick(r, "\x00", "\x01", "a", "b", "é", "\x7f", "\U0010ffff", "a long shared part"))
	}
	return text.String()
}

func TestNamesGiveTheirLabelsInPrometheusOrder(t *testing.T) {
	for seed := range 40 {
		r := gtstest.Rand(seed)
		var page []*record.Series
		var want []labels.Labels
		for range r.IntN(600) {
			s := &record.Series{Series: gts.Series{Class: "c" + randomText(r)}}
			named := labels.NewBuilder(labels.FromStrings("__name__", s.Class))
			for _, key := range []string{"A", "a", "a\x00", "ab"} {
				value := gtstest.Pick(r, "", "same", randomText(r))
				s.Labels = append(s.Labels, gts.Label{Key: key, Value: value})
				named.Set(key, value)
			}
			page = append(page, s)
			want = append(want, named.Labels())
		}
		slices.SortFunc(want, labels.Compare)

		names, _ := new(namer).append(nil, page)
		sortTexts(names)
		var builder labels.ScratchBuilder
		for i, n := range names {
			require.Equal(t, want[i].String(), n.labels(&builder).String(), "seed %d, place %d", seed, i)
		}
	}
}

func TestATextSetHoldsLittleMoreThanItsDistinctTexts(t *testing.T) {
	for _, distinct := range []int{0, 5, 3 * mostLookedUp} {
		r := gtstest.Rand(distinct)
		var set textSet
		want := map[string]bool{}
		for range 50 * distinct {
			text := fmt.Sprint("host", r.IntN(distinct))
			set.add(text)
			want[text] = true
		}
		require.LessOrEqual(t, set.bytes, int64((repeatsAtMost*distinct+1)*(nameBytes+len("host1000"))))
		require.Equal(t, slices.Sorted(maps.Keys(want)), set.sorted())
	}
}
