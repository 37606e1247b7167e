package stream

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/egress/internal/format"
	"github.com/weftdb/weft/egress/internal/readtest"
	"github.com/weftdb/weft/egress/internal/scripts"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// fetchTo writes the reply to a fetch of some series, with those parameters. All of time is read unless they say otherwise.
func fetchTo(t *testing.T, w io.Writer, view query.View, series []*record.Series, asked string, shape Shape) error {
	p := readtest.Params(asked + "&start=0&end=1000000")
	shape.Format = format.Of(p)
	page := Page{View: view, Series: series, Options: OptionsOf(p)}
	require.NoError(t, p.Err())
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second) // which only a deadlock reaches
	defer cancel()
	s := New(nil, keys.NewRing(), prometheus.NewCounter(prometheus.CounterOpts{Name: "fetched"}))
	return s.write(ctx, w, &shape, func(_ context.Context, visit func(Page) error) error { return visit(page) }, new(memory.Lease))
}

func fetch(t *testing.T, asked string, shape Shape, series ...readtest.Series) (string, error) {
	view, listed := readtest.View(t, 1, series...)
	var text strings.Builder
	err := fetchTo(t, &text, view, listed, asked, shape)
	return text.String(), err
}

// timesOf returns the time of each line of the usual format.
func timesOf(text string) string {
	var times []string
	for line := range strings.Lines(text) {
		at, _, _ := strings.Cut(strings.TrimPrefix(line, "="), "/")
		times = append(times, at)
	}
	return strings.Join(times, " ")
}

func TestSamplingStartsAfreshForEachSeries(t *testing.T) {
	for asked, want := range map[string]string{
		"":                             "9 8 7 6 5 4 3 2 1",
		"count=2":                      "9 8",
		"skip=1&step=3":                "8 5 2",
		"timestep=4":                   "9 5 1",
		"start=4&end=5":                "5 4",
		"count=0":                      "",
		"start=4&end=5&boundary.pre=2": "5 4 3 2",
		"start=4&end=5&boundary.post=2&boundary.pre=1": "6 7 5 4 3",
		"start=4&end=5&boundary.post=9":                "6 7 8 9 5 4",
	} {
		text, err := fetch(t, asked, Shape{}, readtest.Counting("a", 9), readtest.Counting("b", 9))
		require.NoError(t, err)
		require.Equal(t, strings.TrimSpace(want+" "+want), timesOf(text), asked)
	}
}

func TestDedupKeepsTheOldestOfEachSeries(t *testing.T) {
	flat := []gts.Point{{Time: 1}, {Time: 2}, {Time: 3}}
	text, err := fetch(t, "dedup", Shape{}, readtest.Series{Class: "a", Points: flat}, readtest.Series{Class: "b", Points: flat})
	require.NoError(t, err)
	require.Equal(t, "3 1 3 1", timesOf(text))
}

func TestAnOutlineSaysWhichSeriesItReduced(t *testing.T) {
	text, err := fetch(t, "showattr", Shape{Outline: 8}, readtest.Counting("long", 100), readtest.Counting("short", 8))
	require.NoError(t, err)
	require.Contains(t, text, "100// long{.app=app}{.outlined=100} 100\n")
	require.Contains(t, text, "8// short{.app=app}{} 8\n")
	require.LessOrEqual(t, strings.Count(text, "\n"), 16)
}

func TestUnpackingUndoesPacking(t *testing.T) {
	plain := readtest.Counting("a", 50)
	want, err := fetch(t, "", Shape{}, plain)
	require.NoError(t, err)
	lines, err := fetch(t, "format=pack&chunksize=20", Shape{}, plain)
	require.NoError(t, err)
	packed := readtest.Series{Class: "a:packed"}
	for line := range strings.Lines(lines) {
		packed.Points = append(packed.Points, gts.Point{Time: int64(10 - len(packed.Points)), Value: gts.String(strings.Split(line, "'")[1])})
	}
	unpack := Shape{Unpack: true, Suffix: ":packed"}
	got, err := fetch(t, "", unpack, packed, readtest.Series{Class: "empty"})
	require.NoError(t, err)
	require.Equal(t, want, got)

	_, err = fetch(t, "", unpack, plain)
	require.ErrorContains(t, err, "does not end in ':packed'")
	_, err = fetch(t, "", unpack, readtest.Counting("a:packed", 1))
	require.ErrorContains(t, err, "Cannot unpack the value at 1")
}

// countingMacro leaves one point, whose time is how many it was given, after it has called during.
type countingMacro struct {
	most   int
	during func(context.Context) error
}

func (m countingMacro) Fits(points *gts.Points) error {
	if points.Len() > m.most {
		return fault.TooLarge
	}
	return nil
}

func (m countingMacro) Run(ctx context.Context, series *gts.Series, points gts.Points) ([]scripts.Result, error) {
	count := []*gts.Point{{Time: int64(points.Len())}}
	return []scripts.Result{{Series: *series, Points: slices.Values(count)}}, m.during(ctx)
}

func TestAMacroIsGivenWholeSeriesAndMayRead(t *testing.T) {
	view, listed := readtest.View(t, 1, readtest.Counting("a", 5), readtest.Counting("b", 5), readtest.Counting("empty", 0))
	read := func(ctx context.Context) error {
		_, err := view.Tally(ctx, record.IDs(listed), gts.AllTime())
		return err
	}
	var text strings.Builder
	require.NoError(t, fetchTo(t, &text, view, listed, "skip=1", Shape{Macro: countingMacro{most: 4, during: read}}))
	require.Equal(t, "4 4", timesOf(text.String()))
	require.ErrorIs(t, fetchTo(t, &text, view, listed, "", Shape{Macro: countingMacro{most: 4, during: read}}), fault.TooLarge)
}

// hookedWriter calls a function before each write.
type hookedWriter struct {
	before func() error
	text   bytes.Buffer
}

func (w *hookedWriter) Write(b []byte) (int, error) {
	if err := w.before(); err != nil {
		return 0, err
	}
	return w.text.Write(b)
}

// Each batch has more text than may wait, so with one scanner any read gets its turn only if those that wait give theirs up.
func TestBatchesAreSentInOrderAndWaitWithoutAScanner(t *testing.T) {
	const points = 60
	value := gts.String(strings.Repeat("x", 1000))
	var series []readtest.Series
	for i := range 80 {
		s := readtest.Counting(strconv.Itoa(i), points)
		for j := range s.Points {
			s.Points[j].Value = value
		}
		series = append(series, s)
	}
	view, listed := readtest.View(t, 1, series...)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	w := &hookedWriter{before: func() error {
		_, err := view.Tally(ctx, record.IDs(listed[:1]), gts.AllTime())
		return err
	}}
	require.NoError(t, fetchTo(t, w, view, listed, "format=json", Shape{}))

	var got []struct {
		C string
		V []json.RawMessage
	}
	require.NoError(t, json.Unmarshal(w.text.Bytes(), &got))
	require.Len(t, got, len(listed))
	for i, s := range listed {
		require.Equal(t, s.Class, got[i].C)
		require.Len(t, got[i].V, points)
	}

	gone := &hookedWriter{before: func() error { return io.ErrClosedPipe }}
	require.ErrorIs(t, fetchTo(t, gone, view, listed, "", Shape{}), io.ErrClosedPipe)
}
