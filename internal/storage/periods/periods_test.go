package periods

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func TestASearchFindsThePostingsThatOverlapIt(t *testing.T) {
	d := deploytest.New(t, 1)
	r := gtstest.Rand(1)
	draw := func() gts.Span {
		a := gtstest.Pick(r, math.MinInt64, math.MaxInt64, 0, -1, r.Int64(), -r.Int64(), r.Int64N(1e12))
		b := gtstest.Pick(r, math.MinInt64, math.MaxInt64, a, a, r.Int64N(1e12))
		return gts.Span{First: min(a, b), Last: max(a, b)}
	}
	posted := map[uint64]gts.Span{}
	for n := range uint64(200) {
		labelsID := n * uint64(d.Layout.Salts) // of salt 0
		span := draw()
		covering := Covering(span, gtstest.Pick(r, gts.Nothing(), draw()))
		require.LessOrEqual(t, len(covering), 9)
		posted[labelsID] = covering[0].Span().Join(covering[len(covering)-1].Span())
		require.True(t, posted[labelsID].Covers(span))
		for _, period := range covering {
			cell := Posting{Period: period, LabelsID: labelsID}.Cell(d.Layout, 2)
			require.NoError(t, d.Table.Put(t.Context(), table.Meta, []table.Cell{cell}))
		}
	}
	for range 200 {
		span := draw()
		found := map[uint64]bool{}
		require.NoError(t, Each(t.Context(), d.Table, 0, Rounded(span), func(p Posting, _ *table.Cell) error {
			found[p.LabelsID] = true
			return nil
		}))
		for labelsID, times := range posted {
			require.Equal(t, times.Overlaps(span), found[labelsID], "%v in %v", times, span)
		}
	}
}

func TestARemovalSparesOtherSetsAndLaterPostings(t *testing.T) {
	d := deploytest.New(t, 1)
	erased, other := uint64(0), uint64(d.Layout.Salts)
	at := func(time int64, labelsID uint64) Posting {
		return Posting{Period: periodAt(lowestLevel, time), LabelsID: labelsID}
	}
	require.NoError(t, d.Table.Put(t.Context(), table.Meta, []table.Cell{
		at(0, erased).Cell(d.Layout, 4), at(0, other).Cell(d.Layout, 4), at(1e12, erased).Cell(d.Layout, 6),
	}))
	require.NoError(t, Gone{erased: 4}.Remove(t.Context(), d.Table, d.Layout))
	var left []Posting
	require.NoError(t, Each(t.Context(), d.Table, 0, gts.AllTime(), func(p Posting, _ *table.Cell) error {
		left = append(left, p)
		return nil
	}))
	require.Equal(t, []Posting{at(0, other), at(1e12, erased)}, left)
}

func FuzzParse(f *testing.F) {
	layout := keys.Layout{Salts: 256}
	f.Add(Posting{Period: periodAt(40, -5e15), LabelsID: 7}.Cell(layout, 2).Row)
	f.Fuzz(func(t *testing.T, row []byte) {
		if posting, err := Parse(row); err == nil {
			require.Equal(t, row[levelAt:], posting.Cell(layout, 2).Row[levelAt:])
			require.False(t, posting.Period.Span().Empty())
		}
	})
}
