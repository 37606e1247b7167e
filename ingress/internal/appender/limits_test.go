package appender

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

func TestALargeRequestIsSpooledAndPublishedInOrderAtItsCommit(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.Buffer = MinBuffer })
	lines, points := bulky("a")
	w, err := f.appender.Open(t.Context(), f.caller(), Options{})
	require.NoError(t, err)
	require.NoError(t, f.add(w, "1// first{}{k=early} 1"))
	require.NoError(t, f.add(w, lines...))
	require.NoError(t, f.add(w, "2// first{}{k=late} 1"))
	require.Positive(t, f.metric("spooled_bytes"))
	require.Empty(t, f.listed())

	outcome, err := w.Commit()
	require.NoError(t, err)
	w.Close()
	require.Equal(t, len(points)+2, outcome.Points)
	require.Equal(t, slices.Concat([]string{"first@1"}, points, []string{"first@2"}), f.stored())
	require.Equal(t, []string{"a{}{}", "first{}{k=late}"}, f.listed())
	require.Equal(t, 2, f.announced())
	require.Zero(t, f.metric("spooled_bytes"))
	require.Zero(t, f.metric("buffered_bytes"))
}

func TestARequestThatCannotBeSpooledStoresNothing(t *testing.T) {
	lines, _ := bulky("a")
	f := newFixture(t, func(c *Config) { c.Spool = size.KiB })
	err := f.try(lines...)
	require.ErrorIs(t, err, fault.TooLarge)
	require.ErrorContains(t, err, "--spool-size")
	require.Empty(t, f.stored())
	require.Zero(t, f.metric("spooled_bytes"))

	f = newFixture(t, func(c *Config) { c.SpoolDir += "/missing" })
	err = f.try(lines...)
	require.ErrorIs(t, err, fault.Unavailable)
	require.ErrorContains(t, err, "--spool-dir")
}

func TestWritesShareTheBuffer(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.Buffer = size.MiB })
	large, err := f.appender.Open(t.Context(), f.caller(), Options{})
	require.NoError(t, err)
	require.NoError(t, large.EndLine(980<<10))
	require.ErrorIs(t, f.try("1// a{} 1"), fault.Unavailable)
	require.ErrorIs(t, large.EndLine(1<<20), fault.TooLarge)
	large.Close()
	f.write("2// a{} 1")
	require.Equal(t, []string{"a@2"}, f.stored())
}

func TestAWriteWaitsForStoresThatLag(t *testing.T) {
	f := newFixture(t)
	f.lagging = fault.Unavailable.Errorf("behind")
	require.ErrorIs(t, f.try("1// a{} 1"), f.lagging)
	require.Zero(t, f.metric("buffered_bytes"))
}

func TestTheRateIsSharedAndPaidOffOverTime(t *testing.T) {
	f := newFixture(t)
	f.limit = limits.Limit{Rate: 2} // so one point a second for each of the two Ingresses, after a burst of ten
	f.write(slices.Repeat([]string{"1// a{} 1"}, 13)...)

	var later fault.Later
	err := f.try("2// a{} 1")
	require.ErrorIs(t, err, fault.OverLimit)
	require.ErrorAs(t, err, &later)
	require.Equal(t, 3*time.Second, later.After)
	require.Equal(t, 1, f.metric("limited_requests_total"))

	f.now = f.now.Add(later.After)
	f.write("3// a{} 1")
	require.ErrorAs(t, f.try("4// a{} 1"), &later)
	require.Equal(t, time.Second, later.After)
	require.Len(t, f.stored(), 14)
}

func TestTheLimitOnSeriesRefusesAWholeRequest(t *testing.T) {
	f := newFixture(t)
	f.limit = limits.Limit{Series: 2}
	f.write("1// a{} 1")
	require.ErrorIs(t, f.try("2// a{} 1", "2// b{} 1", "2// c{} 1"), fault.OverLimit)
	f.write("3// a{} 1", "3// b{} 1")
	require.ErrorIs(t, f.try("4// c{} 1"), fault.OverLimit)

	f.now = f.now.Add(limits.ActiveFor + time.Second)
	f.write("5// c{} 1")
	require.Equal(t, []string{"a@1", "a@3", "b@3", "c@5"}, f.stored())
}

func TestADeleteMakesRoomOnceTheSeriesAreCountedAgain(t *testing.T) {
	f := newFixture(t)
	f.limit = limits.Limit{Series: 1}
	f.write("1// a{k=a} 1")
	f.delete("a{k=a}")
	require.ErrorIs(t, f.try("2// b{} 1"), fault.OverLimit)
	f.now = f.now.Add(2 * time.Second)
	f.write("3// b{} 1")
}

func TestAPartialWriteLosesOnlyTheSeriesPastTheLimit(t *testing.T) {
	f := newFixture(t)
	f.limit = limits.Limit{Series: 1}
	f.write("1// a{} 1")
	outcome, err := f.send(t.Context(), Options{Partial: true}, "2// b{k=v} 'first'", "2// a{} 1", "3// b{k=v} 1")
	require.NoError(t, err)
	require.Equal(t, 1, outcome.Points)
	require.Equal(t, 2, outcome.Excess.Points)
	require.Len(t, outcome.Excess.Examples, 1)
	require.Equal(t, "first", string(outcome.Excess.Examples[0].Point.Bytes))
	require.Contains(t, outcome.Excess.Summary(), "2 points of new series were dropped, such as those of b{k=v}")
	require.Equal(t, []string{"a{}{}"}, f.listed())
	require.Equal(t, []string{"a@1", "a@2"}, f.stored())
}

func TestASeriesInSeveralChunksCountsOnce(t *testing.T) {
	f := newFixture(t)
	f.limit = limits.Limit{Series: 1}
	lines, points := bulky("a")
	require.ErrorIs(t, f.try(append(lines, "1// b{} 1")...), fault.OverLimit)
	require.Empty(t, f.stored())
	f.now = f.now.Add(2 * time.Second)
	f.write(lines...)
	require.Equal(t, points, f.stored())
}

func TestAMergeMayNotTakeAttributesPastTheirLimit(t *testing.T) {
	f := newFixture(t)
	half := strings.Repeat("v", gts.MaxAttributeChars/2)
	f.write("1// a{}{j=" + half + "} 1")
	_, err := f.send(t.Context(), Options{Merge: true}, "2// a{}{k="+half+"} 1")
	require.ErrorIs(t, err, fault.Invalid)
	require.ErrorContains(t, err, "Invalid metadata for 'a{}': once merged")

	_, err = f.send(t.Context(), Options{Merge: true}, "3// a{}{j=,k=1} 1", "4// a{}{l=2} 1")
	require.NoError(t, err)
	require.Equal(t, []string{"a{}{k=1,l=2}"}, f.listed())
}

func TestARestoreMeetsNoLimitAndNoBlockByAttribute(t *testing.T) {
	f := newFixture(t)
	f.limit = limits.Limit{Series: 1, Rate: 1}
	f.blocks.block.Store(&fakeBlock{version: 1, attribute: owner, span: gts.AllTime()})
	w, err := f.appender.OpenRestore(t.Context(), app)
	require.NoError(t, err)
	defer w.Close()
	restored := func(class string, attributes ...gts.Label) Series {
		s := gts.Series{App: app, Class: class, Attributes: attributes}
		return w.Restored(&record.Series{ID: f.ring.ID(&s), Series: s})
	}
	restored("empty")
	w.Add(restored("a", owner), &gts.Point{Time: 1})
	_, err = w.Commit()
	require.NoError(t, err)
	require.Equal(t, []string{"a{}{owner=x}", "empty{}{}"}, f.listed())
	require.Equal(t, []string{"a@1"}, f.stored())
}

func TestAKnownSeriesTakesAPointWithoutAllocating(t *testing.T) {
	f := newFixture(t)
	f.write("1// a{} 1", "1// b{} 1")
	w, err := f.appender.Open(t.Context(), f.caller(), Options{})
	require.NoError(t, err)
	defer w.Close()
	texts := [][]byte{[]byte("a{}"), []byte("b{}")}
	var point gts.Point
	require.Zero(t, testing.AllocsPerRun(1000, func() { // which rounds the growth of the buffers away
		for _, text := range texts {
			series, _ := w.Resolve(text)
			w.Add(series, &point)
			_ = w.EndLine(0)
		}
	}))
}
