package compute

import (
	"math"
	"slices"

	"github.com/weftdb/weft/internal/base/kernel"
)

// Reducer makes one value of many. Doubles go through a State, so they can come in pieces.
type Reducer struct {
	// Add takes in values that follow those of s.
	Add func(s *State, values []float64)
	// Join takes in a state whose values follow those of s. Neither is empty.
	Join func(s, later *State)
	// Result may change s.
	Result func(s *State) float64
	// Longs reduces one long or more, which it may reorder. It wraps on overflow and truncates toward zero.
	Longs func(values []int64) int64
	// Keeps says that a state holds every value.
	Keeps bool
}

// State is a reduction in progress. The zero value is empty.
type State struct {
	// n counts the values taken in. What a and b hold is up to the reducer.
	n    int
	a, b float64
	kept []float64
}

// Reset empties s and keeps its memory.
func (s *State) Reset() { *s = State{kept: s.kept[:0]} }

// orNaN returns v, or NaN if s has counted no value.
func (s *State) orNaN(v float64) float64 {
	if s.n == 0 {
		return math.NaN()
	}
	return v
}

// Sum skips NaN, as every reducer does unless it says otherwise. Of nothing else the result is NaN.
func Sum() Reducer {
	return Reducer{
		Add: func(s *State, values []float64) {
			if sum := kernel.Sum(s.a, values); !math.IsNaN(sum) {
				s.a = sum
				s.n += len(values)
				return
			}
			for _, v := range values {
				if !math.IsNaN(v) {
					s.a += v
					s.n++
				}
			}
		},
		Join: func(s, later *State) {
			s.a += later.a
			s.n += later.n
		},
		Result: func(s *State) float64 { return s.orNaN(s.a) },
		Longs:  func(values []int64) int64 { return kernel.Sum(0, values) },
	}
}

// Mean is the arithmetic mean.
func Mean() Reducer {
	r := Sum()
	r.Result = func(s *State) float64 { return s.orNaN(s.a / float64(s.n)) }
	r.Longs = func(values []int64) int64 { return kernel.Sum(0, values) / int64(len(values)) }
	return r
}

// Count gives 0 for nothing but NaN.
func Count() Reducer {
	r := Sum()
	r.Result = func(s *State) float64 { return float64(s.n) }
	r.Longs = func(values []int64) int64 { return int64(len(values)) }
	return r
}

// SumOfSquares adds up the squares.
func SumOfSquares() Reducer {
	r := Sum()
	r.Add = func(s *State, values []float64) {
		for _, v := range values {
			if !math.IsNaN(v) {
				s.a += v * v
				s.n++
			}
		}
	}
	r.Longs = func(values []int64) (sum int64) {
		for _, v := range values {
			sum += v * v
		}
		return sum
	}
	return r
}

// chain makes a reducer of an associative step.
func chain(step func(a, b float64) float64, longs func([]int64) int64) Reducer {
	add := func(s *State, values []float64) {
		for _, v := range values {
			s.n++
			if s.n > 1 {
				v = step(s.a, v)
			}
			s.a = v
		}
	}
	return Reducer{
		Add: add, Longs: longs,
		Join:   func(s, later *State) { add(s, []float64{later.orNaN(later.a)}) },
		Result: func(s *State) float64 { return s.orNaN(s.a) },
	}
}

// extreme makes a reducer of kernel.Min or kernel.Max. beats says whether one number is to replace another.
func extreme(of func([]float64) float64, beats func(a, b float64) bool, longs func([]int64) int64) Reducer {
	take := func(s *State, v float64) {
		if !math.IsNaN(v) && (s.n == 0 || beats(v, s.a)) {
			s.a = v
			s.n = 1
		}
	}
	return Reducer{
		Add:    func(s *State, values []float64) { take(s, of(values)) },
		Join:   func(s, later *State) { take(s, later.orNaN(later.a)) },
		Result: func(s *State) float64 { return s.orNaN(s.a) },
		Longs:  longs,
	}
}

// below orders numbers, with -0 below 0.
func below(a, b float64) bool { return a < b || (a == b && math.Signbit(a)) }

// Min is the least value.
func Min() Reducer { return extreme(kernel.Min, below, slices.Min[[]int64]) }

// Max is the greatest value.
func Max() Reducer {
	return extreme(kernel.Max, func(a, b float64) bool { return below(b, a) }, slices.Max[[]int64])
}

// First is the first value, even a NaN.
func First() Reducer {
	r := chain(func(a, _ float64) float64 { return a }, func(values []int64) int64 { return values[0] })
	add := r.Add
	r.Add = func(s *State, values []float64) { add(s, values[:min(1, len(values))]) }
	return r
}

// Last is the last value, even a NaN.
func Last() Reducer {
	r := chain(func(_, b float64) float64 { return b }, func(values []int64) int64 { return values[len(values)-1] })
	add := r.Add
	r.Add = func(s *State, values []float64) { add(s, values[max(0, len(values)-1):]) }
	return r
}

// Product is NaN if any value is.
func Product() Reducer {
	return chain(func(a, b float64) float64 { return a * b }, func(values []int64) int64 {
		product := int64(1)
		for _, v := range values {
			product *= v
		}
		return product
	})
}

// Change is the last value, even a NaN, minus the first.
func Change() Reducer {
	return Reducer{
		Add: func(s *State, values []float64) {
			for _, v := range values {
				s.b = v
				if s.n == 0 && !math.IsNaN(v) {
					s.a = v
					s.n = 1
				}
			}
		},
		Join: func(s, later *State) {
			s.b = later.b
			if s.n == 0 {
				s.a = later.a
				s.n = later.n
			}
		},
		Result: func(s *State) float64 { return s.orNaN(s.b - s.a) },
		Longs:  func(values []int64) int64 { return values[len(values)-1] - values[0] },
	}
}

// Deviation is the standard deviation of a population. Its state is the mean and the summed squares of the distances from it.
func Deviation() Reducer {
	r := Reducer{
		Add: func(s *State, values []float64) {
			for _, v := range values {
				if !math.IsNaN(v) {
					distance := v - s.a
					s.n++
					s.a += distance / float64(s.n)
					s.b += float64(distance * (v - s.a))
				}
			}
		},
		Join: func(s, later *State) {
			if later.n == 0 {
				return
			}
			distance := later.a - s.a
			share := float64(later.n) / float64(s.n+later.n)
			s.a += distance * share
			s.b = s.b + later.b + distance*distance*share*float64(s.n)
			s.n += later.n
		},
		Result: func(s *State) float64 { return s.orNaN(math.Sqrt(s.b / float64(s.n))) },
	}
	r.Longs = r.throughDoubles
	return r
}

// throughDoubles reduces longs as doubles, and truncates the result.
func (r Reducer) throughDoubles(values []int64) int64 {
	var s State
	r.Add(&s, kernel.AppendAsDoubles(nil, values))
	v := r.Result(&s)
	if v >= math.MaxInt64 { // where Go's conversion depends on the machine
		return math.MaxInt64
	}
	return int64(v)
}
