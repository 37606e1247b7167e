package retention

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// withRoles runs a test that starts at midnight.
func withRoles(t *testing.T, test func(*testing.T, *roles)) {
	synctest.Test(t, func(t *testing.T) { test(t, startRoles(t, memory.NewLog(2), memory.NewTable(), 2, format.Two)) })
}

func hosts(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

func TestARuleCutsAtTheEndOfAPeriodThatIsATwentiethOfItAtMost(t *testing.T) {
	layout := keys.Layout{RowSpan: week.Microseconds()}
	now := time.Date(2030, time.June, 12, 15, 4, 5, 0, time.UTC)
	for keep, want := range map[time.Duration]string{
		time.Hour: "2030-06-12 14:04:05",
		19 * day:  "2030-05-24 15:04:05",
		20 * day:  "2030-05-23 00:00:00",
		139 * day: "2030-01-24 00:00:00",
		140 * day: "2030-01-17 00:00:00", // rows begin on Thursdays, as 1970 did
	} {
		require.Equal(t, want, time.UnixMicro(cutOf(keep, layout, now)).UTC().Format(time.DateTime), keep)
	}
	for _, keep := range []time.Duration{365 * day, 100 * 365 * day} {
		expired := gts.AllTime().Before(cutOf(keep, layout, now))
		require.Equal(t, expired, cells.WholeRows(layout, expired), keep)
	}
}

func TestAPassTakesOnlyTheSeriesOfPeriodsThatHaveEnded(t *testing.T) {
	withRoles(t, func(t *testing.T, r *roles) {
		r.set(wholeApp, 30*day)
		r.set("long{}", 1000*day)
		r.write("long", hosts("long", 20), r.ago(100*day))
		r.write("c", hosts("young", 20), r.ago(5*day))
		r.write("c", hosts("due", 3), r.ago(26*day+12*time.Hour))
		r.passFor(3 * day)

		for range 3 {
			r.skip(6 * time.Hour)
			require.Zero(t, r.pass())
		}
		require.True(t, r.isListed(r.idOf("c", "due0")))
		r.skip(6 * time.Hour)
		require.Equal(t, 3, r.pass())
		require.False(t, r.isListed(r.idOf("c", "due0")))
		require.Zero(t, r.pass())
	})
}

func TestPostingsGoWithTheLastPointOfAnyClass(t *testing.T) {
	withRoles(t, func(t *testing.T, r *roles) {
		r.set(wholeApp, 30*day)
		r.set("long{}", 40*day)
		id, old := r.idOf("c", "h"), r.ago(29*day)
		r.write("c", []string{"h"}, old)
		r.write("long", []string{"h"}, old)
		r.skip(time.Hour)
		r.write("unexpired", []string{"h"}, r.ago(0))

		r.passFor(10 * day)
		require.False(t, r.isListed(id))
		require.True(t, gts.AnyContains(r.posted(id), old))
		r.passFor(4 * day)
		require.False(t, gts.AnyContains(r.posted(id), old))
		require.NotEmpty(t, r.posted(id))
	})
}

func TestALatePointInADroppedPeriodIsFoundAndThenGoes(t *testing.T) {
	withRoles(t, func(t *testing.T, r *roles) {
		r.set(wholeApp, 30*day)
		id, old := r.idOf("c", "h"), r.ago(100*day)
		times := []int64{old, r.ago(-50 * day)} // by the second, the Directory keeps the series and what it has posted in memory
		r.write("c", []string{"h"}, times...)
		r.passFor(3 * day)
		require.False(t, gts.AnyContains(r.posted(id), old))

		r.write("c", []string{"h"}, old)
		r.skip(0)
		r.restartDirectory()
		require.Equal(t, []keys.ID{id}, r.find(query.Matching(gts.Everything()).During(gts.Span{First: old, Last: old})))
		r.pass()
		require.Equal(t, times[1:], r.times(id))

		announced := r.ends()[log.Metadata]
		r.write("c", []string{"h"}, old+1)
		require.Equal(t, announced, r.ends()[log.Metadata], "the Ingress has used the same announcement")
		r.passFor(6 * time.Hour)
		require.Equal(t, times[1:], r.times(id))

		r.passFor(2 * day)
		require.False(t, gts.AnyContains(r.posted(id), old))
	})
}

func TestAPostingStaysWhileAnIngressMayWriteUnderIt(t *testing.T) {
	withRoles(t, func(t *testing.T, r *roles) {
		r.set(wholeApp, 30*day)
		r.passFor(2 * day)
		old := r.ago(100 * day)
		r.write("c", []string{"h"}, old, r.ago(0))
		r.skip(time.Minute)
		r.pass()
		r.write("c", []string{"h"}, old)
		r.skip(0)
		require.True(t, gts.AnyContains(r.posted(r.idOf("c", "h")), old))
	})
}

func TestASeriesThatWasEmptiedWhileActiveIsUnlistedOnceItIsIdle(t *testing.T) {
	withRoles(t, func(t *testing.T, r *roles) {
		r.set(wholeApp, 140*day)
		id := r.idOf("c", "h")
		r.write("c", []string{"h"}, r.ago(136*day))
		for len(r.times(id)) > 0 {
			change := service.SeriesAttributes{Class: "c", Labels: labelsOf("h"), Attributes: gts.Labels{{Key: "k", Value: "v"}}}
			require.NoError(t, r.ingress.SetAttributes(t.Context(), r.token(), []service.SeriesAttributes{change}, false))
			r.passFor(6 * time.Hour)
		}
		r.passFor(12 * time.Hour)
		require.True(t, r.isListed(id))
		r.passFor(12 * time.Hour)
		require.False(t, r.isListed(id))
	})
}

func TestTheAnnotationsOfAnUnlistedSeriesAreClaimedAgain(t *testing.T) {
	f := newFixture(t)
	id := f.Series("c{}").ID
	f.enforcer.follower.take(t.Context(), f.Ends()[log.Metadata])
	require.NoError(t, f.Deletes.Publish(t.Context(), []keys.ID{id}, gts.AllTime()))
	news := f.enforcer.follower.take(t.Context(), f.Ends()[log.Metadata])
	require.Equal(t, map[keys.ID]bool{id.Companion(): true}, news.reclaimed)
}

func TestAfterTooManyChangesToRememberAPassLooksEverywhereOnce(t *testing.T) {
	withRoles(t, func(t *testing.T, r *roles) {
		r.set("c{}", 30*day)
		r.set("~.*{tier=high}", 100*day)
		r.write("c", []string{"h"}, r.ago(50*day))
		setAttributes := func(attributes ...gts.Label) {
			change := service.SeriesAttributes{Class: "c", Labels: labelsOf("h"), Attributes: attributes}
			require.NoError(t, r.ingress.SetAttributes(t.Context(), r.token(), []service.SeriesAttributes{change}, false))
		}
		setAttributes(gts.Label{Key: "tier", Value: "high"})
		r.passFor(3 * day)
		r.restartDirectory()
		require.Len(t, r.times(r.idOf("c", "h")), 1)

		for i := range uint64(rememberedSeries) {
			r.enforcer.follower.news.reclaim(keys.ID{Labels: i})
		}
		setAttributes()
		r.pass()
		require.Empty(t, r.times(r.idOf("c", "h")))
	})
}

// BenchmarkPass compares passes over 2,000 series, of which a day expires, with and without 200,000 that are idle and not expired.
func BenchmarkPass(b *testing.B) {
	for b.Loop() {
		quiet, ending := timePasses(b, 0)
		quietWithIdle, endingWithIdle := timePasses(b, 200_000)
		b.ReportMetric(quietWithIdle.Seconds()*1e3, "quiet-ms")
		b.ReportMetric(endingWithIdle.Seconds()*1e3, "ending-ms")
		b.ReportMetric(float64(quietWithIdle)/float64(quiet), "quiet-ratio")
		b.ReportMetric(float64(endingWithIdle)/float64(ending), "ending-ratio")
	}
}

// timePasses returns the median times of the passes in which no day ends, and of those in which one does. Each finds the series
// in the table's files, and none in the Directory's memory.
func timePasses(b *testing.B, idleSeries int) (quiet, ending time.Duration) {
	const days = 9
	d := deploytest.New(b, 2)
	r := startRoles(b, d.Log, d.Table, keys.MaxSalts, format.Two)
	r.skip(r.now().Truncate(day).Add(day + time.Hour).Sub(r.now()))
	r.set(wholeApp, 30*day)
	for i := range 10 {
		r.write("c", hosts(fmt.Sprint("idle", i, "-"), idleSeries/10), r.ago(time.Duration(i+1)*day))
	}
	for i := range 30 {
		r.write("c", hosts("expiring", 2000), r.ago(time.Duration(i)*day))
	}
	r.passFor(2 * day)
	for partition := range r.layout.Partitions {
		require.NoError(b, r.store.Upkeep(b.Context(), service.Upkeep{Partition: partition, Flush: true, Pack: true}))
	}
	require.NoError(b, d.Table.Compact(b.Context()))

	bySeriesChecked := map[int][]time.Duration{}
	for range 4 * days {
		r.skip(6 * time.Hour)
		r.restartDirectory()
		runtime.GC()
		began := time.Now()
		checked := r.pass()
		bySeriesChecked[checked] = append(bySeriesChecked[checked], time.Since(began))
	}
	median := func(checked, passes int) time.Duration {
		require.Len(b, bySeriesChecked[checked], passes)
		slices.Sort(bySeriesChecked[checked])
		return bySeriesChecked[checked][passes/2]
	}
	return median(0, 3*days), median(2000, days)
}
