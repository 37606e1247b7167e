package keys

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
)

func TestIDsAreKeyedAndUnambiguous(t *testing.T) {
	ring := NewRing()
	seen := map[ID]bool{}
	for _, s := range []gts.Series{
		{App: "a", Class: "bc"}, {App: "ab", Class: "c"},
		{App: "a", Class: "c", Labels: gts.FromFlat([]string{"k", "vw"})},
		{App: "a", Class: "c", Labels: gts.FromFlat([]string{"kv", "w"})},
		{App: "a", Class: "c", Labels: gts.FromFlat([]string{"k", "", "vw", ""})},
	} {
		id := ring.ID(&s)
		require.False(t, seen[id])
		seen[id] = true
		require.NotEqual(t, id, NewRing().ID(&s))
		s.Attributes = gts.FromFlat([]string{"unit", "C"})
		require.Equal(t, id, ring.ID(&s))
	}
}

func TestARingIsSavedWhole(t *testing.T) {
	ring, dir := NewRing(), t.TempDir()
	require.NoError(t, ring.Save(dir))
	loaded, err := LoadRing(dir)
	require.NoError(t, err)
	require.Equal(t, ring.Text(), loaded.Text())
	require.Equal(t, ring.Fingerprint(), loaded.Fingerprint())
}

func FuzzParseRing(f *testing.F) {
	f.Add(NewRing().Text())
	f.Add([]byte(`{"format":1,"identity":"AA=="}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		ring, err := ParseRing(text)
		if err != nil {
			require.ErrorIs(t, err, fault.Corrupt)
			return
		}
		_, err = ring.Open(nil, ForToken, ring.Seal(nil, ForToken, nil, nil), nil)
		require.NoError(t, err)
	})
}

func TestASealOpensOnlyAsMade(t *testing.T) {
	ring := NewRing()
	sealed := ring.Seal(nil, ForRecord, []byte("plain"), []byte("here"))
	require.NotEqual(t, sealed, ring.Seal(nil, ForRecord, []byte("plain"), []byte("here")))
	plain, err := ring.Open(nil, ForRecord, sealed, []byte("here"))
	require.NoError(t, err)
	require.Equal(t, "plain", string(plain))

	refused := func(_ []byte, err error) { t.Helper(); require.ErrorIs(t, err, fault.Corrupt) }
	refused(ring.Open(nil, ForRecord, sealed, []byte("there")))
	refused(ring.Open(nil, ForSeries, sealed, []byte("here")))
	refused(NewRing().Open(nil, ForRecord, sealed, []byte("here")))
	for i := range sealed {
		refused(ring.Open(nil, ForRecord, sealed[:i], []byte("here")))
		sealed[i] ^= 1
		refused(ring.Open(nil, ForRecord, sealed, []byte("here")))
		sealed[i] ^= 1
	}
}

func FuzzOpenAndParseRow(f *testing.F) {
	ring := NewRing()
	f.Add(NewRing().Seal(nil, ForCall, []byte("x"), nil))
	f.Add(Layout{Salts: 1, RowSpan: 1}.ValueRow(ID{1, 2}, 3))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := ring.Open(nil, ForCall, data, nil)
		require.ErrorIs(t, err, fault.Corrupt)
		if id, _, err := ParseRow(data); err == nil {
			require.Equal(t, data[2:seriesKeySize], id.Append(nil))
		}
	})
}

func TestRowsSortBySeriesThenNewestFirst(t *testing.T) {
	r := gtstest.Rand(1)
	l := Layout{Partitions: 6, Salts: MaxSalts, RowSpan: 86400e6}
	pick := func() (ID, int64) {
		return ID{r.Uint64N(2), gtstest.Pick(r, 1, 257, r.Uint64())}, gtstest.Pick(r, math.MinInt64, math.MaxInt64, -1, 0, r.Int64N(1e12)-5e11)
	}
	for range 5000 {
		a, at := pick()
		b, bt := pick()
		require.True(t, l.RowOf(at).Contains(at))
		require.Equal(t, cmp.Or(l.Compare(a, b), cmp.Compare(l.RowOf(bt).First, l.RowOf(at).First)), bytes.Compare(l.ValueRow(a, at), l.ValueRow(b, bt)))
		require.Negative(t, bytes.Compare(l.MarkerRow(a), l.ValueRow(a, at)))
		require.Contains(t, l.SaltsOf(l.Partition(a)), l.Salt(a))
	}
}

func TestOneClassSpreadsOverEveryRegion(t *testing.T) {
	l, ring := Layout{Salts: MaxSalts}, NewRing()
	splits := l.SplitKeys(16)
	counts := make([]int, 17)
	for i := range 3200 {
		row := l.MarkerRow(ring.ID(&gts.Series{Class: "hot", Labels: gts.FromFlat([]string{"n", string(rune(i))})}))
		region, _ := slices.BinarySearchFunc(splits, row, bytes.Compare)
		counts[region]++
	}
	require.Greater(t, slices.Min(counts[1:]), 100)
}

func TestVersionsFollowTheLog(t *testing.T) {
	l, next := Layout{}, Layout{Epoch: 1}
	require.True(t, slices.IsSorted([]Version{l.Packed(-1), l.Delta(0), l.Packed(0), l.Delta(1), l.Packed(1 << 50), next.Packed(-1)}))
	require.EqualValues(t, 41, next.Packed(41).Offset())
	require.True(t, l.Packed(3).IsPacked())
	require.False(t, l.Delta(3).IsPacked())
}
