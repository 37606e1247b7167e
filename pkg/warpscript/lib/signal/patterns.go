package signal

import (
	"encoding/base64"
	"math"
	"math/bits"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
)

func patterns() (all []ws.Function) {
	const shape = "window:LONG letters:LONG alphabet:LONG "
	zigzag, spike := bucketed("-1 1 -1 -1"), bucketed("0 1 0 1 0 1 0 9 0 1 0 1")
	for _, f := range []struct {
		ws.Function
		run func(s *ws.Stack, standardize bool)
		raw string
	}{
		{ws.Function{Name: "PATTERNS", Scratch: 2, Signature: "GTS|LIST " + shape + "→ GTS|LIST",
			Help: "Gives the word (SAX) for the window that starts at each point of a bucketized series. The window is cut into as many parts as the word has letters, " +
				"and their standardized means are quantized to an alphabet of 2 to 65536 symbols, a power of 2.",
			Example: zigzag + "2 2 2 PATTERNS VALUES", Gives: `[["F.","V.",".."]]`}, words, zigzag + "2 2 2 ZPATTERNS VALUES"},
		{ws.Function{Name: "PATTERNDETECTION", Scratch: 2, Signature: "GTS|LIST words:LIST " + shape + "→ GTS|LIST", Help: "Keeps the points in the windows for which PATTERNS gives one of some words.",
			Example: zigzag + "[ 'V.' ] 2 2 2 PATTERNDETECTION TICKLIST", Gives: "[[1,2]]"}, detect, zigzag + "[ 'V.' ] 2 2 2 ZPATTERNDETECTION TICKLIST"},
		{ws.Function{Name: "DISCORDS", Signature: "GTS|LIST " + shape + "count:LONG overlap:BOOLEAN ratio:DOUBLE → GTS|LIST",
			Help: "Keeps the points of the windows that are farthest from their nearest like. A ratio other than 0.0 drops those whose squared distance is less than " +
				"the first's by more than that factor. The words of PATTERNS only guide the search.",
			Example: spike + "1 1 2 1 false 0.0 DISCORDS VALUES", Gives: "[[9]]"}, discords, spike + "1 1 2 1 false 0.0 ZDISCORDS VALUES"},
	} {
		raw := f.Function
		raw.Name, raw.Help, raw.Example = "Z"+f.Name, "Is "+f.Name+" for a series that has been standardized as a whole, so that its windows are not.", f.raw
		f.Run, raw.Run = func(s *ws.Stack) { f.run(s, true) }, func(s *ws.Stack) { f.run(s, false) }
		all = append(all, f.Function, raw)
	}
	return all
}

// sax is the symbolic aggregate approximation of Lin, Keogh, Lonardi and Chiu (2003).
type sax struct {
	window, letters int
	standardize     bool
	// bounds cut the normal distribution into equally likely symbols.
	bounds []float64
}

func popSAX(s *ws.Stack, standardize bool) *sax {
	alphabet, letters, window := s.Truncated("the size of an alphabet"), s.Truncated("the length of a word"), s.Truncated("a window")
	if alphabet < 2 || alphabet > 1<<16 || alphabet&(alphabet-1) != 0 {
		s.Expect("an alphabet whose size is a power of 2 from 2 to 65536", alphabet)
	} else if letters < 1 || window < 1 || window%letters != 0 {
		s.Failf("expects a window that is a positive multiple of the length of a word")
	}
	x := &sax{int(window), int(letters), standardize, make([]float64, alphabet-1)}
	for i := range x.bounds {
		x.bounds[i] = math.Sqrt2 * math.Erfinv(2*float64(i+1)/float64(alphabet)-1)
	}
	return x
}

// words sorts a series, and returns the word of each window. A word has the highest bit of every letter first, so that a prefix is a coarser word.
func (x *sax) words(s *ws.Stack, g *ws.Series) []string {
	series.MustBeBucketized(s, g)
	g.Sort()
	values := series.Numbers(s, g)
	if x.window > len(values) {
		return nil
	}
	depth, width := bits.Len(uint(len(x.bounds))), x.window/x.letters
	words, means, packed := make([]string, len(values)-x.window+1), make([]float64, x.letters), make([]byte, (depth*x.letters+7)/8)
	s.Alloc(len(words), 24+2*len(packed))
	encoding := base64.NewEncoding(".0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz").WithPadding(base64.NoPadding)
	for at := range words {
		s.Tick()
		clear(means)
		clear(packed)
		for letter := range means {
			for _, v := range values[at+letter*width:][:width] {
				means[letter] += v
			}
			means[letter] /= float64(width)
		}
		if x.standardize {
			Standardize(means)
		}
		for letter, mean := range means {
			symbol, _ := slices.BinarySearch(x.bounds, mean)
			for level := range depth {
				bit := level*x.letters + letter
				packed[bit/8] |= byte(symbol>>(depth-1-level)&1) << (7 - bit%8)
			}
		}
		words[at] = encoding.EncodeToString(packed)
	}
	return words
}

func words(s *ws.Stack, standardize bool) {
	x := popSAX(s, standardize)
	s.EachSeries(func(g *ws.Series) any {
		out := g.Empty()
		for i, word := range x.words(s, g) {
			out.Append(ws.NewPoint(g.Ticks[i], ws.TextScalar(word)))
		}
		return out
	})
}

func detect(s *ws.Stack, standardize bool) {
	x, wanted := popSAX(s, standardize), map[string]bool{}
	for _, item := range s.List("words").Items {
		if word, ok := item.(string); ok {
			s.Tick()
			wanted[word] = true
		}
	}
	s.EachSeries(func(g *ws.Series) any {
		words, until := x.words(s, g), 0
		return series.Where(g, func(i int) bool {
			if i < len(words) && wanted[words[i]] {
				until = i + x.window
			}
			return i < until
		})
	})
}
