package compute

import (
	"math"
	"slices"
)

// Estimator gives the position of quantile p among n sorted values, from 1.
type Estimator func(p, n float64) float64

// R3 is the nearest rank, ties to even. The estimators are named as in Hyndman and Fan's list.
func R3(p, n float64) float64 { return math.RoundToEven(n * p) }

// R6 takes the values to be at 1/(n+1) to n/(n+1).
func R6(p, n float64) float64 { return p * (n + 1) }

// R7 takes the least value to be at 0 and the greatest at 1.
func R7(p, n float64) float64 { return 1 + float64((n-1)*p) }

// ranked makes a reducer of a choice among sorted values, of which there is at least one.
func ranked(choose func(sorted []float64) float64) Reducer {
	return Reducer{
		Keeps: true,
		Add:   func(s *State, values []float64) { s.kept = append(s.kept, values...) },
		Join: func(s, later *State) { // order is of no account, so the few go to the many
			if len(s.kept) < len(later.kept) {
				s.kept, later.kept = later.kept, s.kept
			}
			s.kept = append(s.kept, later.kept...)
		},
		Result: func(s *State) float64 {
			s.kept = slices.DeleteFunc(s.kept, math.IsNaN)
			if len(s.kept) == 0 {
				return math.NaN()
			}
			slices.Sort(s.kept)
			return choose(s.kept)
		},
	}
}

// Median is the middle value, or the upper of two.
func Median() Reducer {
	r := ranked(func(sorted []float64) float64 { return sorted[len(sorted)/2] })
	r.Longs = func(values []int64) int64 {
		slices.Sort(values)
		return values[len(values)/2]
	}
	return r
}

// Quantile interpolates between the two values around the position of p, which is from 0 to 1.
func Quantile(p float64, position Estimator) Reducer {
	r := ranked(func(sorted []float64) float64 {
		n := float64(len(sorted))
		rank, fraction := math.Modf(min(max(1, position(p, n)), n))
		lower := sorted[int(rank)-1]
		if fraction == 0 {
			return lower
		}
		return lower + float64(fraction*(sorted[int(rank)]-lower))
	})
	r.Longs = r.throughDoubles
	return r
}
