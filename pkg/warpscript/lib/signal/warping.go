package signal

import (
	"cmp"
	"math"
	"slices"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
)

func warpings() []ws.Function {
	const signature = "a:GTS b:GTS [window:LONG] threshold:NUMBER [[distance:STRING] what:STRING] → DOUBLE"
	two := of("0 2 4 0") + of("0 4 4 8 0") + "0 "
	return []ws.Function{
		{Name: "RAWDTW", Scratch: 1, Signature: signature,
			Help: "Gives the distance between two series under dynamic time warping, or -1 if it is past a positive threshold. The window bounds how many points they may " +
				"drift apart. It compares values, locations, elevations or timestamps, by a distance that is manhattan, euclidean, squaredeuclidean, loxodromic or orthodromic.",
			Example: two + "RAWDTW", Gives: "[6.0]", Run: func(s *ws.Stack) { warpSeries(s, func(*ws.Stack, []float64, []float64) {}) }},
		{Name: "DTW", Scratch: 1, Signature: signature, Help: "Is RAWDTW with both series scaled to the range from 0 to 1.",
			Example: two + "DTW", Gives: "[0.0]", Run: func(s *ws.Stack) { warpSeries(s, toUnitRange) }},
		{Name: "ZDTW", Scratch: 1, Signature: signature, Help: "Is RAWDTW with both series centred as Warp 10 does it, and divided: the first by its variance, the second by its deviation.",
			Example: of("0 2") + of("0 2 4") + "0 ZDTW", Gives: "[1.0]", Run: func(s *ws.Stack) {
				warpSeries(s, func(_ *ws.Stack, a, b []float64) {
					_, deviation := MeanDeviation(a, false)
					Rescale(a, warpingCentre(a), deviation*deviation)
					score(b)
				})
			}},
		{Name: "OPTDTW", Signature: "sequence:LIST query:LIST [window:LONG] count:NUMBER → LIST",
			Help:    "Finds the stretches of a list of numbers that are nearest to a query under dynamic time warping, as [ index distance ], the best first. A count of 0 gives all.",
			Example: "[ 5 4 0 6 0 3 ] [ 0 1 0 ] 1 OPTDTW", Gives: "[[[2,0.0]]]", Run: bestMatches},
	}
}

func toUnitRange(s *ws.Stack, a, b []float64) {
	for _, numbers := range [][]float64{a, b} {
		least, most := slices.Min(numbers), slices.Max(numbers)
		if least == most {
			s.Failf("cannot scale a constant series")
		}
		Rescale(numbers, least, most-least)
	}
}

// warpingCentre is what Warp 10 takes for the mean here, on which all its distances depend. It is the mean only if some number is 0.
func warpingCentre(numbers []float64) float64 {
	mean, _ := MeanDeviation(numbers, false)
	if slices.Contains(numbers, 0) {
		return mean
	}
	last := numbers[len(numbers)-1]
	return mean - last + last/float64(len(numbers))
}

func score(numbers []float64) {
	_, deviation := MeanDeviation(numbers, true)
	Rescale(numbers, warpingCentre(numbers), deviation)
}

// warp returns the least total cost of aligning n things with m, or -1 if that is past the threshold.
// As in Warp 10, the first of the n may meet any of the m within the window, and those before cost nothing.
func warp(s *ws.Stack, n, m, window int, threshold float64, cost func(i, j int) float64) float64 {
	window = max(window, n-m, m-n)
	// Entry j+1 of a row is for thing j, and entry 0 is the edge.
	above, row := make([]float64, m+2), make([]float64, m+2)
	for i := range n {
		s.Tick()
		from, to, within := max(0, i-window), min(m, i+window+1), false
		row[from], row[to+1] = math.Inf(1), math.Inf(1)
		for j := from; j < to; j++ {
			row[j+1] = cost(i, j) + min(row[j], above[j], above[j+1])
			within = within || row[j+1] <= threshold
		}
		if above, row = row, above; !within {
			return -1
		}
	}
	if above[m] <= threshold {
		return above[m]
	}
	return -1
}

func popWindow(s *ws.Stack) int {
	if window := ws.Optional(s, int64(-1)); window >= 0 && window < math.MaxInt32 {
		return int(window)
	}
	return math.MaxInt32
}

// coordinates returns two columns of a sorted series, of which the second is nil unless they are its positions.
func coordinates(s *ws.Stack, g *ws.Series, what string) (xs, ys []float64) {
	if g.Sort(); g.Len() == 0 {
		s.Failf("expects series that have points")
	} else if what == "values" {
		return series.Numbers(s, g), nil
	}
	for i := range g.Len() {
		switch p := g.At(i); {
		case what == "timestamps":
			xs = append(xs, float64(p.Tick))
		case what == "elevations" && p.Elevation != ws.NoElevation:
			xs = append(xs, float64(p.Elevation))
		case what == "locations" && p.Position != ws.NoPosition:
			lat, lon := p.Position.LatLon()
			xs, ys = append(xs, lat), append(ys, lon)
		default:
			s.Expect("values, timestamps, or locations or elevations that every point has", what)
		}
	}
	return xs, ys
}

// metricOf returns a distance between two points. On the globe it is in metres, from degrees of latitude and longitude.
func metricOf(s *ws.Stack, name string, positions bool) func(ax, ay, bx, by float64) float64 {
	const radian, metresPerDegree = math.Pi / 180, 60 * 1852
	switch {
	case name == "manhattan":
		return func(ax, ay, bx, by float64) float64 { return math.Abs(ax-bx) + math.Abs(ay-by) }
	case name == "euclidean":
		return func(ax, ay, bx, by float64) float64 { return math.Hypot(ax-bx, ay-by) }
	case name == "squaredeuclidean":
		return func(ax, ay, bx, by float64) float64 { return (ax-bx)*(ax-bx) + (ay-by)*(ay-by) }
	case name == "loxodromic" && positions:
		return func(ax, ay, bx, by float64) float64 {
			return metresPerDegree * math.Hypot(ax-bx, (ay-by)*math.Cos((ax+bx)/2*radian))
		}
	case name == "orthodromic" && positions:
		return func(ax, ay, bx, by float64) float64 {
			cosine := math.Sin(ax*radian)*math.Sin(bx*radian) + math.Cos(ax*radian)*math.Cos(bx*radian)*math.Cos(by*radian-ay*radian)
			return metresPerDegree / radian * math.Acos(max(-1, min(cosine, 1)))
		}
	}
	s.Expect("manhattan, euclidean, squaredeuclidean, or for locations loxodromic or orthodromic", name)
	return nil
}

func warpSeries(s *ws.Stack, scale func(s *ws.Stack, a, b []float64)) {
	what := strings.ToLower(ws.Optional(s, "values"))
	metric := metricOf(s, strings.ToLower(ws.Optional(s, "manhattan")), what == "locations")
	threshold, window := s.Double("a threshold"), popWindow(s)
	if threshold <= 0 {
		threshold = math.Inf(1)
	}
	bx, by := coordinates(s, s.Series("a series"), what)
	ax, ay := coordinates(s, s.Series("a series"), what)
	if scale(s, ax, bx); ay != nil {
		scale(s, ay, by)
	} else {
		ay, by = make([]float64, len(ax)), make([]float64, len(bx))
	}
	if len(ax) < len(bx) {
		ax, ay, bx, by = bx, by, ax, ay
	}
	s.PushDouble(warp(s, len(ax), len(bx), window, threshold, func(i, j int) float64 { return metric(ax[i], ay[i], bx[j], by[j]) }))
}

func bestMatches(s *ws.Stack) {
	count, window := s.Truncated("a count"), popWindow(s)
	query, sequence := Doubles(s, s.Pop(), "a query"), Doubles(s, s.Pop(), "a sequence")
	if len(query) == 0 || len(query) > len(sequence) {
		s.Failf("expects a query that is not empty, and no longer than the sequence")
	} else if count <= 0 || count > int64(len(sequence)) {
		count = int64(len(sequence))
	}
	s.Alloc(int(count), 128)
	type match struct {
		index    int64
		distance float64
	}
	var matches []match
	worst, stretch := math.Inf(1), make([]float64, len(query))
	prune := func() {
		slices.SortFunc(matches, func(a, b match) int {
			return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.index, b.index))
		})
		if int64(len(matches)) >= count {
			matches, worst = matches[:count], matches[count-1].distance
		}
	}
	score(query)
	for at := range len(sequence) - len(query) + 1 {
		copy(stretch, sequence[at:])
		score(stretch)
		if d := warp(s, len(query), len(query), window, worst, func(i, j int) float64 { return math.Abs(stretch[i] - query[j]) }); d >= 0 {
			if matches = append(matches, match{int64(at), d}); int64(len(matches)) >= 2*count {
				prune()
			}
		}
	}
	prune()
	out := ws.NewList()
	for _, m := range matches {
		out.Items = append(out.Items, ws.NewList(m.index, m.distance))
	}
	s.Push(out)
}
