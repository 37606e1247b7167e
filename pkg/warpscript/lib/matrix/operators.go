package matrix

import (
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/arith"
)

// Operate implements arith.Operand.
func (m *Matrix) Operate(s *ws.Stack, operator string, left, right any) any {
	a, aMatrix := left.(*Matrix)
	b, bMatrix := right.(*Matrix)
	if operator == "*" {
		if vector, ok := left.(*Vector); ok {
			return &Vector{product(s, vector.asRow(), m).cells}
		} else if vector, ok := right.(*Vector); ok {
			return &Vector{product(s, m, vector.asColumn()).cells}
		} else if aMatrix && bMatrix {
			return product(s, a, b)
		}
	}
	var cells []float64
	if aMatrix && bMatrix {
		cells = pairwise(s, operator, a, b)
	} else {
		cells = withNumber(s, operator, m.cells, left, right)
	}
	if cells == nil {
		return nil
	}
	return &Matrix{m.rows, m.columns, cells}
}

// Operate implements arith.Operand.
func (v *Vector) Operate(s *ws.Stack, operator string, left, right any) any {
	a, aVector := left.(*Vector)
	b, bVector := right.(*Vector)
	var cells []float64
	if aVector && bVector {
		cells = pairwise(s, operator, a.asColumn(), b.asColumn())
	} else {
		cells = withNumber(s, operator, v.cells, left, right)
	}
	if cells == nil {
		return nil
	}
	return &Vector{cells}
}

func cellwise(s *ws.Stack, n int, cell func(i int) float64) []float64 {
	s.Alloc(n, 8)
	cells := make([]float64, n)
	for i := range cells {
		cells[i] = cell(i)
	}
	return cells
}

// pairwise adds or subtracts, and returns nil for another operator.
func pairwise(s *ws.Stack, operator string, a, b *Matrix) []float64 {
	switch {
	case operator != "+" && operator != "-":
		return nil
	case a.rows != b.rows || a.columns != b.columns:
		misfit(s, a, b)
	case operator == "+":
		return cellwise(s, len(a.cells), func(i int) float64 { return a.cells[i] + b.cells[i] })
	}
	return cellwise(s, len(a.cells), func(i int) float64 { return a.cells[i] - b.cells[i] })
}

// withNumber applies an operator to each cell and whichever operand is a number, or returns nil.
func withNumber(s *ws.Stack, operator string, cells []float64, left, right any) []float64 {
	k, ok := toDouble(right)
	if !ok {
		if k, ok = toDouble(left); !ok {
			return nil
		}
	}
	switch _, vectorFirst := left.(*Vector); {
	case operator == "+":
		return cellwise(s, len(cells), func(i int) float64 { return cells[i] + k })
	case operator == "*":
		return cellwise(s, len(cells), func(i int) float64 { return cells[i] * k })
	case operator == "/" && vectorFirst:
		return cellwise(s, len(cells), func(i int) float64 { return cells[i] / k })
	}
	return nil
}

func toDouble(v any) (float64, bool) {
	if decimal, ok := v.(*arith.Decimal); ok {
		return decimal.Double(), true
	}
	return ws.ToDouble(v)
}

func misfit(s *ws.Stack, a, b *Matrix) {
	s.Failf("does not apply to sizes %d×%d and %d×%d", a.rows, a.columns, b.rows, b.columns)
}

func product(s *ws.Stack, a, b *Matrix) *Matrix {
	if a.columns != b.rows {
		misfit(s, a, b)
	}
	out := newMatrix(s, a.rows, b.columns)
	for i := range a.rows {
		for k, factor := range a.row(i) {
			s.Tick()
			addScaled(out.row(i), factor, b.row(k))
		}
	}
	return out
}

func addScaled(sum []float64, factor float64, terms []float64) {
	for i, term := range terms[:len(sum)] {
		sum[i] += factor * term
	}
}
