package signal

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
)

// discordSearch is HOT SAX (Keogh, Lin and Fu, 2005), which is exact. It tries windows with rare words first, and gives one up as
// soon as it has a neighbour nearer than the best so far has, which it likely finds among those with the same word.
type discordSearch struct {
	*ws.Stack
	values []float64
	width  int
	// alike is, for each window, those with its word. shuffled is all of them.
	alike    [][]int
	shuffled []int
	// nearest is the least squared distance found so far for each window, and tried how many of alike, then shuffled, that covers.
	nearest []float64
	tried   []int
}

func newDiscordSearch(s *ws.Stack, values []float64, width int, words []string) *discordSearch {
	n := len(words)
	s.Fit(128 * n)
	d := &discordSearch{s, values, width, make([][]int, n), rand.New(rand.NewPCG(1, 1)).Perm(n), slices.Repeat([]float64{math.Inf(1)}, n), make([]int, n)}
	byWord := map[string][]int{}
	for _, i := range d.shuffled {
		byWord[words[i]] = append(byWord[words[i]], i)
	}
	for i, word := range words {
		d.alike[i] = byWord[word]
	}
	return d
}

// beats reports whether a window has neighbours, and all are farther than a distance.
func (d *discordSearch) beats(i int, best float64) bool {
	for alike := d.alike[i]; d.nearest[i] > best; d.tried[i]++ {
		var j int
		if k := d.tried[i] - len(alike); k < 0 {
			j = alike[d.tried[i]]
		} else if k < len(d.shuffled) {
			j = d.shuffled[k]
		} else {
			return !math.IsInf(d.nearest[i], 1)
		}
		if d.Tick(); max(i-j, j-i) < d.width {
			continue
		}
		sum := 0.0
		for k := 0; k < d.width && sum < d.nearest[i]; k++ {
			difference := d.values[i+k] - d.values[j+k]
			sum += difference * difference
		}
		if sum < d.nearest[i] {
			d.nearest[i], d.nearest[j] = sum, min(sum, d.nearest[j])
		}
	}
	return false
}

// find returns where the discords start, the farthest first.
func (d *discordSearch) find(count int, overlap bool, ratio float64) (found []int) {
	candidates := slices.Clone(d.shuffled)
	slices.SortFunc(candidates, func(i, j int) int { return cmp.Or(len(d.alike[i])-len(d.alike[j]), i-j) })
	for len(found) < count {
		d.Tick()
		best, farthest := -1, -1.0
		for _, i := range candidates {
			if d.beats(i, farthest) {
				best, farthest = i, d.nearest[i]
			}
		}
		if best < 0 || (ratio > 0 && len(found) > 0 && farthest*ratio < d.nearest[found[0]]) {
			break
		}
		found = append(found, best)
		candidates = slices.DeleteFunc(candidates, func(i int) bool { return i == best || (!overlap && max(i-best, best-i) < d.width) })
	}
	return found
}

func discords(s *ws.Stack, standardize bool) {
	ratio, overlap, count := ws.Arg[float64](s, "a ratio (DOUBLE)"), s.Bool("whether discords may overlap"), s.Count("a count")
	if ratio < 0 {
		s.Expect("a ratio that is not negative", ratio)
	}
	x := popSAX(s, standardize)
	s.EachSeries(func(g *ws.Series) any {
		words, out, taken := x.words(s, g), g.Empty(), make([]bool, g.Len())
		for _, start := range newDiscordSearch(s, series.Numbers(s, g), x.window, words).find(count, overlap, ratio) {
			for i := start; i < start+x.window; i++ {
				if !taken[i] {
					taken[i] = true
					out.Append(g.At(i))
				}
			}
		}
		return out
	})
}
