package encoder

import (
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// shapeCounts gives the length of each column of a cell.
type shapeCounts struct {
	kinds                 [gts.ShapeKind + 1]int
	positions, elevations int
}

func (s *shapeCounts) add(shape gts.Shape, n int) {
	s.kinds[shape.Kind()] += n
	if shape&gts.ShapePosition != 0 {
		s.positions += n
	}
	if shape&gts.ShapeElevation != 0 {
		s.elevations += n
	}
}

// pick returns, in the memory of column, the values of the points whose shape, under mask, is want.
func pick[T ~int64 | ~uint64](column []int64, values []T, shapes []gts.Shape, mask, want gts.Shape) []int64 {
	column = column[:0]
	for i, shape := range shapes {
		if shape&mask == want {
			column = append(column, int64(values[i]))
		}
	}
	return column
}

// scatter is the inverse of pick.
func scatter[T ~int64 | ~uint64](values []T, column []int64, shapes []gts.Shape, mask, want gts.Shape) {
	if len(column) == len(values) {
		for i, v := range column {
			values[i] = T(v)
		}
		return
	}
	for i, shape := range shapes {
		if shape&mask == want {
			values[i], column = T(column[0]), column[1:]
		}
	}
}

func zeroed[T any](buf []T, n int) []T { return append(buf[:0], make([]T, n)...) }

// sized returns n values, in buf's memory if they fit. They are not cleared.
func sized[T any](buf []T, n int) []T { return slices.Grow(buf[:0], n)[:n] }
