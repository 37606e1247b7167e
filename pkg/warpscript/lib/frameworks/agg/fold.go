package agg

import "unsafe"

const (
	// block is how many points a leaf of a tree covers.
	block = 32
	// Wide is the size from which a sliding window is put together from blocks.
	Wide = 4 * block
)

// tree holds the summary of each block of a series in its second half, and at i the join of 2i and 2i+1.
type tree[T any] []T

// fold returns over(w.From, w.To), a summary of points. join makes one of two that are next to each other.
//
// A wide sliding window costs the logarithm of its size. Nothing is ever subtracted, which would let one huge value or NaN
// spoil the windows after it. The folds of one aggregator must differ in T.
func fold[T any](w *Window, over func(i, j int) T, join func(a, b T) T) T {
	if !w.Slides || w.Size() < Wide {
		return over(w.From, w.To)
	}
	memo, n := Memo[tree[T]](w), w.Len()/block
	if *memo == nil {
		w.Stack.Fit(2 * n * int(unsafe.Sizeof(*new(T))))
		*memo = make(tree[T], 2*n)
		for i := 2*n - 1; i > 0; i-- {
			if i >= n {
				(*memo)[i] = over((i-n)*block, (i-n+1)*block)
			} else {
				(*memo)[i] = join((*memo)[2*i], (*memo)[2*i+1])
			}
		}
	}
	lo, hi := w.From/block+1, (w.To-1)/block
	left, right := over(w.From, lo*block), over(hi*block, w.To)
	for lo, hi = lo+n, hi+n; lo < hi; lo, hi = (lo+1)/2, hi/2 {
		if lo%2 == 1 {
			left = join(left, (*memo)[lo])
		}
		if hi%2 == 1 {
			right = join((*memo)[hi-1], right)
		}
	}
	return join(left, right)
}

func add[T int64 | float64](a, b T) T { return a + b }

// best returns the point that no later one beats.
func best(w *Window, beats func(later, earlier int) bool) int {
	join := func(a, b int) int {
		if beats(b, a) {
			return b
		}
		return a
	}
	return fold(w, func(i, j int) int {
		winner := i
		for i++; i < j; i++ {
			winner = join(winner, i)
		}
		return winner
	}, join)
}

// find returns the first point that passes a test, or -1.
func find(w *Window, test func(i int) bool) int {
	return fold(w, func(i, j int) int {
		for ; i < j; i++ {
			if test(i) {
				return i
			}
		}
		return -1
	}, func(a, b int) int {
		if a < 0 {
			return b
		}
		return a
	})
}
