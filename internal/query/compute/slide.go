package compute

import "github.com/weftdb/weft/pkg/gts"

// Reduce reduces the numbers of a column, as doubles.
func Reduce(c *gts.Points, r Reducer) float64 {
	var s State
	_, values := new(floats).of(c)
	r.Add(&s, values)
	return r.Result(&s)
}

// Slide reduces, at each point i of a column, the points from first(i) to i. Where first is negative the result is unfilled.
// first must not decrease, and the reducer must not keep its values. Each point is added twice, however long the
// windows, and none is ever subtracted, which would let one huge value spoil the sums after it.
func Slide(c *gts.Points, r Reducer, first func(i int) int, unfilled float64) (out gts.Points) {
	// tails[j] covers the points from j to just before pivot, and head those from pivot on.
	tails := make([]State, c.Len())
	pivot := 0
	var head State
	value := make([]float64, 1)
	for i, t := range c.Times {
		value[0] = Float(c, i)
		r.Add(&head, value)
		from := first(i)
		if from < 0 {
			AppendFloat(&out, t, unfilled)
			continue
		}
		if from >= pivot {
			for j := i; j >= from; j-- {
				value[0] = Float(c, j)
				r.Add(&tails[j], value)
				if j < i {
					r.Join(&tails[j], &tails[j+1])
				}
			}
			pivot = i + 1
			head = State{}
		}
		window := tails[from]
		if pivot <= i {
			r.Join(&window, &head)
		}
		AppendFloat(&out, t, r.Result(&window))
	}
	return out
}
