package matrix

import (
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// negligible is the size below which a pivot is taken for what rounding has left of 0.
const negligible = 1e-11

func algebra() []ws.Function {
	const square = "[ [ 4 2 ] [ 1 1 ] ] ->MAT "
	return []ws.Function{
		{Name: "TRANSPOSE", Signature: "MATRIX → MATRIX", Help: "Exchanges rows and columns.",
			Example: square + "TRANSPOSE", Gives: "[[[4.0,1.0],[2.0,1.0]]]", Run: func(s *ws.Stack) {
				m := popMatrix(s)
				s.Push(&Matrix{m.columns, m.rows, cellwise(s, len(m.cells), func(i int) float64 { return m.row(i % m.rows)[i/m.rows] })})
			}},
		{Name: "TR", Signature: "MATRIX → DOUBLE", Help: "Gives the trace of a square matrix: the sum of its diagonal.",
			Example: square + "TR", Gives: "[5.0]", Run: func(s *ws.Stack) {
				m, trace := popSquare(s), 0.0
				for i := range m.rows {
					trace += m.row(i)[i]
				}
				s.PushDouble(trace)
			}},
		{Name: "DET", Signature: "MATRIX → DOUBLE", Help: "Gives the determinant of a square matrix.",
			Example: square + "DET", Gives: "[2.0]", Run: func(s *ws.Stack) {
				m := popSquare(s)
				determinant, _ := triangulate(s, widened(s, m, m.columns))
				s.PushDouble(determinant)
			}},
		{Name: "INV", Signature: "MATRIX → MATRIX", Help: "Gives the inverse of a square matrix, and fails if it has none.",
			Example: square + "INV", Gives: "[[[0.5,-1.0],[-0.5,2.0]]]", Run: func(s *ws.Stack) { s.Push(inverse(s, popSquare(s))) }},
	}
}

func popSquare(s *ws.Stack) *Matrix {
	m := popMatrix(s)
	if m.rows != m.columns {
		s.Failf("expects a square matrix, and got one of %d×%d", m.rows, m.columns)
	}
	return m
}

// widened returns a copy with zeros on its right.
func widened(s *ws.Stack, m *Matrix, columns int) *Matrix {
	out := newMatrix(s, m.rows, columns)
	for i := range m.rows {
		copy(out.row(i), m.row(i))
	}
	return out
}

// triangulate does Gaussian elimination, with partial pivoting, on the square at the left of m, and returns its determinant.
// A library's would not stop when the script must.
func triangulate(s *ws.Stack, m *Matrix) (determinant float64, regular bool) {
	largest := 0.0
	for i := range m.rows {
		for _, cell := range m.row(i)[:m.rows] {
			largest = max(largest, math.Abs(cell))
		}
	}
	determinant = 1
	for k := range m.rows {
		best := k
		for i := k + 1; i < m.rows; i++ {
			if math.Abs(m.row(i)[k]) > math.Abs(m.row(best)[k]) {
				best = i
			}
		}
		pivots := m.row(k)
		if best != k {
			determinant = -determinant
			for j, cell := range m.row(best) {
				pivots[j], m.row(best)[j] = cell, pivots[j]
			}
		}
		if math.Abs(pivots[k]) <= negligible*min(1, largest) {
			return 0, false
		}
		determinant *= pivots[k]
		for i := k + 1; i < m.rows; i++ {
			s.Tick()
			addScaled(m.row(i)[k:], -m.row(i)[k]/pivots[k], pivots[k:])
		}
	}
	return determinant, true
}

func inverse(s *ws.Stack, m *Matrix) *Matrix {
	n := m.rows
	system := widened(s, m, 2*n)
	for i := range n {
		system.row(i)[n+i] = 1
	}
	if _, regular := triangulate(s, system); !regular {
		s.Failf("is given a singular matrix, which has no inverse")
	}
	out := newMatrix(s, n, n)
	for i := n - 1; i >= 0; i-- {
		equation, solution := system.row(i), out.row(i)
		copy(solution, equation[n:])
		for k := i + 1; k < n; k++ {
			s.Tick()
			addScaled(solution, -equation[k], out.row(k))
		}
		for j := range solution {
			solution[j] /= equation[i]
		}
	}
	return out
}
