// Package matrix is WarpScript's functions on matrices, vectors and quaternions.
package matrix

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "matrix", Help: "Matrices and quaternions", Functions: slices.Concat(conversions(), algebra(), quaternions())}
}

// Matrix is a MATRIX of doubles, row after row. It is not empty, and does not change once it is pushed.
type Matrix struct {
	rows, columns int
	cells         []float64
}

// Vector is a VECTOR of doubles, which does not change once it is pushed.
type Vector struct{ cells []float64 }

func newMatrix(s *ws.Stack, rows, columns int) *Matrix {
	if rows == 0 || columns == 0 {
		s.Failf("cannot make an empty matrix")
	}
	s.Alloc(rows, 8*columns)
	return &Matrix{rows, columns, make([]float64, rows*columns)}
}

func (m *Matrix) row(i int) []float64 { return m.cells[i*m.columns:][:m.columns] }

func (v *Vector) asColumn() *Matrix { return &Matrix{len(v.cells), 1, v.cells} }
func (v *Vector) asRow() *Matrix    { return &Matrix{1, len(v.cells), v.cells} }

func conversions() []ws.Function {
	return []ws.Function{
		{Name: "->MAT", Signature: "rows:LIST → MATRIX | VECTOR → MATRIX", Help: "Makes a matrix of lists of numbers, one for each row, or of a vector as its one column.",
			Example: "[ [ 1 2 ] [ 3 4 ] ] ->MAT 2 *", Gives: "[[[2.0,4.0],[6.0,8.0]]]", Run: func(s *ws.Stack) { s.Push(toMatrix(s, s.Pop())) }},
		{Name: "MAT->", Signature: "MATRIX → rows:LIST", Help: "Gives the rows of a matrix, as lists of doubles.",
			Example: "[ [ 1 2 ] ] ->MAT MAT->", Gives: "[[[1.0,2.0]]]", Run: func(s *ws.Stack) {
				m := popMatrix(s)
				s.Alloc(m.rows, 64+24*m.columns)
				s.Push(m.Export())
			}},
		{Name: "->VEC", Signature: "LIST → VECTOR | MATRIX → VECTOR", Help: "Makes a vector of a list of numbers, or of a matrix with one column.",
			Example: "[ 1 2 ] ->VEC 1 +", Gives: "[[2.0,3.0]]", Run: func(s *ws.Stack) { s.Push(toVector(s, s.Pop())) }},
		{Name: "VEC->", Signature: "VECTOR → LIST", Help: "Gives a vector as a list of doubles.",
			Example: "[ 1 2 ] ->VEC VEC->", Gives: "[[1.0,2.0]]", Run: func(s *ws.Stack) {
				v := ws.Arg[*Vector](s, "a VECTOR")
				s.Alloc(len(v.cells), 24)
				s.Push(v.Export())
			}},
	}
}

func popMatrix(s *ws.Stack) *Matrix { return ws.Arg[*Matrix](s, "a MATRIX") }

func toMatrix(s *ws.Stack, v any) *Matrix {
	if vector, ok := v.(*Vector); ok && len(vector.cells) > 0 {
		return vector.asColumn()
	}
	const what = "a list of rows, each a list of numbers"
	rows, columns := ws.As[*ws.List](s, v, what).Items, 0
	if len(rows) > 0 {
		columns = len(ws.As[*ws.List](s, rows[0], what).Items)
	}
	m := newMatrix(s, len(rows), columns)
	for i, row := range rows {
		items := ws.As[*ws.List](s, row, what).Items
		if len(items) != columns {
			s.Failf("expects rows of one length, and got %d and %d", columns, len(items))
		}
		fill(s, m.row(i), items)
	}
	return m
}

func toVector(s *ws.Stack, v any) *Vector {
	if m, ok := v.(*Matrix); ok && m.columns == 1 {
		return &Vector{m.cells}
	}
	items := ws.As[*ws.List](s, v, "a list of numbers or a matrix with one column").Items
	s.Alloc(len(items), 8)
	vector := &Vector{make([]float64, len(items))}
	fill(s, vector.cells, items)
	return vector
}

func fill(s *ws.Stack, cells []float64, items []any) {
	s.Tick()
	for i, item := range items {
		cells[i] = s.AsDouble(item, "numbers")
	}
}
