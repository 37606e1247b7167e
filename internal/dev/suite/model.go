package suite

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	modelSeries = 5
	week        = int64(7 * 24 * time.Hour / time.Microsecond) // the default span of a row
)

// model is what a deployment should hold: for each listed series, its points by time.
type model struct {
	User
	r      *rand.Rand
	app    string
	series map[int]map[int64]gts.Point
}

// Model does seeded random writes, overwrites, deletes, compactions and restarts, and compares reads
// with a plain map. Under the eager flags, flushes, packs and sweeps happen in between.
func Model(t *testing.T, d *Target, seed, steps, restarts int) {
	app := fmt.Sprint("model", seed)
	m := &model{d.User(t, app), gtstest.Rand(seed), app, map[int]map[int64]gts.Point{}}
	for step := range steps {
		id := m.r.IntN(modelSeries)
		switch choice := m.r.IntN(100); {
		case (step+1)%(steps/(restarts+1)+1) == 0:
			d.Restart()
		case choice < 60:
			m.write(id)
		case choice < 78:
			m.delete(id, m.span())
		case choice < 82:
			m.delete(id, gts.AllTime())
		case choice < 84:
			m.Compact()
		case choice < 90:
			time.Sleep(30 * time.Millisecond)
		}
		m.check(id, fmt.Sprintf("seed %d, step %d", seed, step))
	}
	m.Compact()
	for id := range modelSeries {
		m.compare(id, gts.AllTime(), -1, 0, 0, fmt.Sprintf("seed %d, at the end", seed))
	}
}

// time returns timestamps that collide often, around the edges of rows and of int64.
func (m *model) time() int64 {
	t, _ := gts.AddTime(gtstest.Pick(m.r, 0, 0, 0, week, week, -week, 3*week, math.MinInt64, math.MaxInt64), m.r.Int64N(60)-30)
	return t
}

func (m *model) span() gts.Span {
	first, last := m.time(), m.time()
	if m.r.IntN(2) == 0 {
		last, _ = gts.AddTime(first, m.r.Int64N(gtstest.Pick[int64](m.r, 10, 5000)))
	}
	return gts.Span{First: min(first, last), Last: max(first, last)}
}

func (m *model) write(id int) {
	var body []byte
	add := func(id int, p gts.Point) {
		if m.series[id] == nil {
			m.series[id] = map[int64]gts.Point{}
		}
		m.series[id][p.Time], body = p, p.AppendLine(body, fmt.Appendf(nil, "m{id=%d}", id))
	}
	if m.r.IntN(40) == 0 { // more than a cell holds
		start := gtstest.Pick(m.r, -4000, week-9000)
		for i := range int64(9000) {
			add(id, gts.Point{Time: start + i, Value: gts.Long(m.r.Int64N(50))})
		}
	}
	for range 1 + m.r.IntN(25) {
		add(gtstest.Pick(m.r, id, id, m.r.IntN(modelSeries)), gtstest.Point(m.r, m.time()))
	}
	m.Write(string(body))
}

func (m *model) delete(id int, span gts.Span) {
	m.Delete(fmt.Sprintf("m{id=%d}", id), span)
	if maps.DeleteFunc(m.series[id], func(t int64, _ gts.Point) bool { return span.Contains(t) }); span == gts.AllTime() {
		delete(m.series, id)
	}
}

func (m *model) check(id int, where string) {
	require.Equal(m, len(m.series), strings.Count(m.Find("m{}"), "\n"), "%s: the listed series", where)
	switch m.r.IntN(4) {
	case 0:
		m.compare(id, gts.AllTime(), -1, 0, 0, where)
	case 1:
		m.compare(id, m.span(), -1, 0, 0, where)
	case 2:
		m.compare(id, gts.Span{First: math.MinInt64, Last: m.time()}, m.r.IntN(40), 0, 0, where)
	default:
		m.compare(id, m.span(), -1, m.r.IntN(5), m.r.IntN(5), where)
	}
}

func (m *model) compare(id int, span gts.Span, count, pre, post int, where string) {
	var before, inside, after []int64
	for _, t := range slices.Sorted(maps.Keys(m.series[id])) {
		switch {
		case t < span.First:
			before = append(before, t)
		case t > span.Last:
			after = append(after, t)
		default:
			inside = append(inside, t)
		}
	}
	slices.Reverse(before)
	slices.Reverse(inside)
	times := slices.Concat(after[:min(post, len(after))], inside, before[:min(pre, len(before))])
	if count >= 0 {
		times = times[:min(count, len(times))]
	}
	var want []byte
	name := fmt.Appendf(nil, "m{.app=%s,id=%d}", m.app, id)
	for _, t := range times {
		p := m.series[id][t]
		want, name = p.AppendLine(want, name), nil
	}
	params := append(Range(span), "count", strconv.Itoa(count), "boundary.pre", strconv.Itoa(pre), "boundary.post", strconv.Itoa(post))
	SameLines(m, string(want), m.Fetch(fmt.Sprintf("m{id=%d}", id), params...), fmt.Sprintf("%s: series %d, %v", where, id, params))
}

// SameLines requires two texts to be equal, and shows only the first line that differs.
func SameLines(tb testing.TB, want, got, what string) {
	tb.Helper()
	if want == got {
		return
	}
	a, b := strings.Split(want+"(end)", "\n"), strings.Split(got+"(end)", "\n")
	i := 0
	for a[i] == b[i] {
		i++
	}
	tb.Fatalf("%s: line %d is %.300q, want %.300q; there are %d lines, want %d", what, i+1, b[i], a[i], len(b)-1, len(a)-1)
}
