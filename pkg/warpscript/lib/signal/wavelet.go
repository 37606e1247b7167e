package signal

import (
	_ "embed"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
)

//go:embed wavelets.txt
var waveletFilters string

func wavelets() []ws.Function {
	return []ws.Function{
		{Name: "FDWT", Scratch: 1, Signature: "GTS|LIST wavelet:STRING → GTS|LIST",
			Help: "Gives the periodic wavelet transform of a series whose length is a power of 2: the approximation, then the details from the coarsest. " +
				"The wavelets are haar, db1 to db20, sym2 to sym20, coif1 to coif5, bior1.1 to bior6.8, rbio1.1 to rbio6.8 and dmey.",
			Example: of("1 1 3 3") + "'haar' FDWT VALUES", Gives: "[[4.0,-2.0,0.0,0.0]]", Run: forwardWavelet},
		{Name: "IDWT", Scratch: 1, Signature: "GTS|LIST wavelet:STRING → GTS|LIST", Help: "Undoes FDWT.",
			Example: of("4.0 -2.0 0.0 0.0") + "'haar' IDWT VALUES", Gives: "[[1.0,1.0,3.0,3.0]]", Run: inverseWavelet},
		{Name: "DWTSPLIT", Signature: "GTS|LIST label:STRING → LIST",
			Help:    "Splits the details that FDWT gives into a series for each level, whose number goes in a label. Level 1 is the finest, and comes last.",
			Example: of("1 1 3 3") + "'haar' FDWT 'level' DWTSPLIT TOSELECTOR", Gives: `[["{level=2}","{level=1}"]]`, Run: splitLevels},
	}
}

// popWavelet returns the low-pass filters of a wavelet, both in the order in which they meet the signal.
func popWavelet(s *ws.Stack) (analysis, synthesis []float64) {
	given := s.Text("a wavelet")
	name := given
	order, reversed := strings.CutPrefix(given, "rbio")
	if reversed {
		name = "bior" + order
	} else if given == "haar" {
		name = "db1"
	}
	for line := range strings.Lines(waveletFilters) {
		if own, filters, _ := strings.Cut(line, ": "); own == name && line[0] != '#' {
			first, second, biorthogonal := strings.Cut(filters, ";")
			if synthesis = parseFilter(first); !biorthogonal {
				return synthesis, synthesis
			}
			analysis = parseFilter(second)
			if slices.Reverse(analysis); reversed {
				return synthesis, analysis
			}
			return analysis, synthesis
		}
	}
	s.Expect("the name of a wavelet, such as haar or db4", given)
	return nil, nil
}

func parseFilter(text string) (taps []float64) {
	for word := range strings.FieldsSeq(text) {
		tap, _ := gts.ParseDouble([]byte(word))
		taps = append(taps, tap)
	}
	return taps
}

// mirrored returns the high-pass filter that goes with the other side's low-pass one.
func mirrored(low []float64) []float64 {
	high := slices.Clone(low)
	slices.Reverse(high)
	for i := 1; i < len(high); i += 2 {
		high[i] = -high[i]
	}
	return high
}

func dyadic(s *ws.Stack, g *ws.Series) []float64 {
	if g.Len()&(g.Len()-1) != 0 {
		s.Failf("expects a number of points that is a power of 2, and got %d", g.Len())
	}
	return series.Numbers(s, g)
}

func forwardWavelet(s *ws.Stack) {
	low, other := popWavelet(s)
	high := mirrored(other)
	s.EachSeries(func(g *ws.Series) any {
		g.Sort()
		values := dyadic(s, g)
		for n := len(values); n > 1; n /= 2 {
			in := slices.Clone(values[:n])
			clear(values[:n])
			for i := range n / 2 {
				s.Tick()
				for j := range low {
					v := in[(2*i+j)&(n-1)]
					values[i] += v * low[j]
					values[n/2+i] += v * high[j]
				}
			}
		}
		return series.WithNumbers(g, values)
	})
}

func inverseWavelet(s *ws.Stack) {
	other, low := popWavelet(s)
	high := mirrored(other)
	s.EachSeries(func(g *ws.Series) any {
		MustHoldDoubles(s, g)
		values := dyadic(s, g)
		for n := 2; n <= len(values); n *= 2 {
			in := slices.Clone(values[:n])
			clear(values[:n])
			for i := range n / 2 {
				s.Tick()
				for j := range low {
					values[(2*i+j)&(n-1)] += in[i]*low[j] + in[n/2+i]*high[j]
				}
			}
		}
		return series.WithNumbers(g, values)
	})
}

func splitLevels(s *ws.Stack) {
	label := s.Text("a label")
	s.EachSeries(func(g *ws.Series) any {
		MustHoldDoubles(s, g)
		if _, taken := g.Labels.Get(label); taken {
			s.Failf("is given a series that has the label '%s' already", gts.Excerpt(label))
		}
		g.Sort()
		levels, n := ws.NewList(), len(dyadic(s, g))
		for size := 1; size < n; size *= 2 {
			level := g.View(size, 2*size).Clone()
			level.Buckets = ws.Buckets{}
			levels.Items = append(levels.Items, series.Labelled(level, label, strconv.Itoa(bits.TrailingZeros(uint(n/size)))))
		}
		return levels
	})
}
