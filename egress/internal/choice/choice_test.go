package choice

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/egress/internal/readtest"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

func TestPagingRunsOverAllSelectorsTogether(t *testing.T) {
	var series []readtest.Series
	for i, class := range strings.Split("aaabccccc", "") {
		series = append(series, readtest.Series{Class: class, Labels: gts.Labels{{Key: "n", Value: strconv.Itoa(i)}}})
	}
	view, listed := readtest.View(t, 1, series...)

	for _, classes := range []string{"c", "c none a b", "a a"} {
		var all []*record.Series
		var selectors []string
		for class := range strings.FieldsSeq(classes) {
			all = append(all, slices.DeleteFunc(slices.Clone(listed), func(s *record.Series) bool { return s.Class != class })...)
			selectors = append(selectors, class+"{}")
		}
		for skip := range len(all) + 2 {
			for _, count := range []int{-1, 0, 1, 2, 5, 6, 100, math.MaxInt64} {
				asked := fmt.Sprintf("selector=%s&gskip=%d&gcount=%d", strings.Join(selectors, "+"), skip, count)
				p := readtest.Params(asked)
				c := Of(p, view)
				require.NoError(t, p.Err())
				got := []*record.Series{}
				require.NoError(t, c.EachPage(t.Context(), func(page []*record.Series) error {
					require.NotEmpty(t, page)
					got = append(got, page...)
					return nil
				}))
				want := all[min(skip, len(all)):]
				if count >= 0 {
					want = want[:min(count, len(want))]
				}
				require.Equal(t, want, got, asked)
				total, err := c.Count(t.Context())
				require.NoError(t, err)
				require.EqualValues(t, len(all), total, asked)
			}
		}
	}
}

func TestMistakesAreFoundBeforeAnythingIsAsked(t *testing.T) {
	for asked, want := range map[string]string{
		"":                    "Missing 'selector'",
		"uuid=12":             "Invalid parameter uuid",
		"uuid=1&selector=a{}": "both",
		"selector=" + strings.Repeat("a{}+", maxSelectors+1): "the limit is",
	} {
		p := readtest.Params(asked)
		Of(p, query.View{})
		require.ErrorContains(t, p.Err(), want)
	}
}
