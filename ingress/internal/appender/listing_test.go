package appender

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func TestASeriesIsAnnouncedOnceAndAgainAfterItsDelete(t *testing.T) {
	f := newFixture(t)
	f.write("1// a{k=a} 1", "1// b{k=b} 1", "2// a{k=a} 1")
	f.write("3// a{k=a} 1", "3// b{k=b} 1")
	require.Equal(t, 2, f.announced())

	f.delete("a{k=a}")
	f.write("4// a{k=a} 1", "4// b{k=b} 1")
	require.Equal(t, 3, f.announced())
	require.Equal(t, []string{"b@1", "b@3", "a@4", "b@4"}, f.stored())
}

func TestNothingIsPublishedBeforeTheFollowerHasCaughtUp(t *testing.T) {
	for name, before := range map[string]func(*fixture){
		"with a delete":          func(f *fixture) { f.delete("a{}") },
		"with the announcements": func(f *fixture) { f.now = f.now.Add(time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.write("1// a{} 1")
			f.tapped.paused.Lock()
			defer f.tapped.paused.Unlock()
			before(f)
			published := f.ends()[log.Data][0]

			w, err := f.appender.Open(impatient(t), f.caller(), Options{})
			require.NoError(t, err)
			defer w.Close()
			require.NoError(t, f.add(w, "2// a{} 1"))
			_, err = w.Commit()
			require.Error(t, err)
			require.Equal(t, published, f.ends()[log.Data][0])
		})
	}
}

// impatient returns a context for a write that would otherwise wait for ever.
func impatient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func TestADeleteBetweenAnnouncementAndStampHasTheSeriesAnnouncedAgain(t *testing.T) {
	f := newFixture(t)
	f.tapped.afterAppend = func() {
		f.delete("a{k=a}")
		f.catchUp()
	}
	f.write("1// a{k=a} 1", "1// b{k=b} 1")
	require.Equal(t, 3, f.announced())
	require.Equal(t, []string{"a@1", "b@1"}, f.stored())
}

func TestADeleteIsHeededAfterTheRememberedOnesOverflow(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.RememberedDeletes = 3 })
	f.write("1// gone{k=gone} 1", "1// idle{k=idle} 1", "1// busy{k=busy} 1")
	f.delete("gone{k=gone}")
	for i := range 10 {
		f.delete(fmt.Sprintf("other{k=%d}", i))
		f.write("1// busy{k=busy} 1")
	}
	require.Equal(t, 3, f.announced(), "a series that is written between the deletes stays known")

	f.write("2// gone{k=gone} 1")
	require.Equal(t, 4, f.announced())
	require.Contains(t, f.stored(), "gone@2")
	require.NotContains(t, f.stored(), "gone@1")

	f.write("2// idle{k=idle} 1")
	require.Equal(t, 5, f.announced(), "any of the forgotten deletes may have been its own")
}

func TestAnOverflowBetweenAnnouncementAndStampHasTheSeriesAnnouncedAgain(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.RememberedDeletes = 1 })
	f.tapped.afterAppend = func() {
		for _, name := range []string{"a{k=a}", "other{k=1}", "other{k=2}"} {
			f.delete(name)
		}
		f.catchUp()
	}
	f.write("1// a{k=a} 1")
	require.Equal(t, []string{"a@1"}, f.stored())
}

func TestAFollowerThatATrimOvertakesForgetsWhatIsListed(t *testing.T) {
	f := newFixture(t)
	f.write("1// a{k=a} 1", "1// b{k=b} 1")
	f.tapped.trimmed.Store(true)
	f.delete("a{k=a}") // which it never reads

	f.write("2// a{k=a} 1", "2// b{k=b} 1")
	require.Equal(t, 4, f.announced())
	require.Equal(t, []string{"b@1", "a@2", "b@2"}, f.stored())
	require.NoError(t, f.appender.Ready())
}

func TestASeriesIsAnnouncedAgainAfterTheActivityWindow(t *testing.T) {
	f := newFixture(t)
	f.write("1// a{} 1")
	f.now = f.now.Add(10 * time.Minute)
	f.write("2// a{} 1")
	require.Equal(t, 1, f.announced())
	f.now = f.now.Add(time.Millisecond)
	f.write("3// a{} 1")
	f.write("4// a{} 1")
	require.Equal(t, 2, f.announced())
}

func TestAWriteThatOutlastsTheDeadlineIsNotAcknowledged(t *testing.T) {
	f := newFixture(t)
	f.write("1// a{} 1")
	f.tapped.afterAppend = func() { f.now = f.now.Add(time.Minute + 1) }
	require.ErrorIs(t, f.try("2// a{} 1"), fault.Unavailable)
	require.Equal(t, 1, f.metric("points_total"))
}

func TestALongRequestIsNotAcknowledgedWithAStampFromItsStart(t *testing.T) {
	f := newFixture(t)
	f.write("1// a{} 1")
	w, err := f.appender.Open(impatient(t), f.caller(), Options{})
	require.NoError(t, err)
	defer w.Close()
	require.NoError(t, f.add(w, "2// a{} 1"))

	// The follower misses a delete, whose marker could expire if the request lasted long enough.
	f.tapped.paused.Lock()
	defer f.tapped.paused.Unlock()
	f.delete("other{}")
	f.now = f.now.Add(time.Minute + 1)
	_, err = w.Commit()
	require.Error(t, err)
	require.Equal(t, []string{"a@1"}, f.stored())
}

func TestAnEvictedNameIsAnnouncedAgainAndStillHeedsDeletes(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.NameCache = 1 })
	f.write("1// a{k=a} 1", "1// b{k=b} 1", "2// a{k=a} 1")
	before := f.announced()
	f.delete("b{k=b}")
	f.write("3// b{k=b} 1", "3// a{k=a} 1")
	require.Equal(t, before+2, f.announced())
	require.Equal(t, []string{"a@1", "a@2", "b@3", "a@3"}, f.stored())
}

func TestFieldsThatComeInTurnAreEachAnnouncedOnce(t *testing.T) {
	f := newFixture(t)
	writeFields := func(keys ...string) {
		w, err := f.appender.Open(t.Context(), f.caller(), Options{Protocol: InfluxDB})
		require.NoError(t, err)
		defer w.Close()
		var fields [][]byte
		for _, key := range keys {
			fields = append(fields, []byte(key))
		}
		series, known := w.LookupFields([]byte("cpu"))
		if known {
			series, err = w.WithFields(series, fields)
		} else {
			series, err = w.RememberFields([]byte("cpu"), "cpu", nil, fields)
		}
		require.NoError(t, err)
		row := w.Row(series)
		for i, key := range keys {
			require.Equal(t, key, series.Field(i))
			row.Add(i, &gts.Point{Time: 1})
		}
		_, err = w.Commit()
		require.NoError(t, err)
	}
	writeFields("a", "b")
	writeFields("c")
	writeFields("c", "a")
	writeFields("b")
	require.Equal(t, 3, f.announced())
	require.Equal(t, []string{"cpu.a@1", "cpu.b@1", "cpu.c@1", "cpu.c@1", "cpu.a@1", "cpu.b@1"}, f.stored())
}

func TestClassesThatShareLabelsAreEachAnnouncedOnce(t *testing.T) {
	f := newFixture(t)
	f.write("1// a{k=1} 1", "1// b{k=1} 1", "1// a{k=2} 1")
	f.write("2// b{k=2} 1", "2// c{k=1} 1")
	f.write("3// c{k=1} 1", "3// a{k=1} 1", "3// b{k=2} 1", "3// a{k=2} 1")
	require.Equal(t, 5, f.announced())
	require.Equal(t, []string{"a{k=1}{}", "a{k=2}{}", "b{k=1}{}", "b{k=2}{}", "c{k=1}{}"}, f.listed())
}

func TestClassesThatShareLabelsAreListedForTheTimesOfTheirPoints(t *testing.T) {
	f := newFixture(t)
	r := rand.New(rand.NewPCG(1, 2))
	name := func() string { return fmt.Sprintf("c%d{k=%d}", r.IntN(4), r.IntN(2)) }
	for range 40 {
		var lines []string
		for range 1 + r.IntN(4) {
			at := f.now.Add(time.Duration(r.NormFloat64() * float64(time.Second<<r.IntN(14))))
			lines = append(lines, fmt.Sprintf("%d// %s 1", at.UnixMicro(), name()))
		}
		f.write(lines...)
		f.now = f.now.Add(time.Minute)
		if r.IntN(10) == 0 {
			f.delete(name())
		}
	}
	require.NotEmpty(t, f.stored()) // which checks each point
}

func TestADeleteTakesTheAnnotationsToo(t *testing.T) {
	f := newFixture(t)
	f.write("1// a{} 1")
	w := f.appender.OpenReserved(t.Context(), f.caller())
	defer w.Close()
	w.Add(w.Reserved(gts.CompanionPrefix+"a", nil), &gts.Point{Time: 1})
	_, err := w.Commit()
	require.NoError(t, err)
	require.Len(t, f.listed(), 2)

	a := gts.Series{App: app, Class: "a"}
	var reported []string
	selection := query.Among([]keys.ID{f.ring.ID(&a)})
	require.NoError(t, f.appender.Delete(t.Context(), f.caller(), selection, gts.AllTime(), func(page []*record.Series) error {
		reported = append(reported, page[0].Class)
		return nil
	}))
	require.Equal(t, []string{"a"}, reported)
	require.Empty(t, f.listed())
	require.Equal(t, 1, f.metric("deleted_series_total"))
}
