package promengine

import (
	"math"

	"github.com/prometheus/prometheus/promql/parser"
)

// arithmeticOf returns the function of an operator, or nil if it is not one of arithmetic.
func arithmeticOf(op parser.ItemType) func(a, b float64) float64 {
	switch op {
	case parser.ADD:
		return func(a, b float64) float64 { return a + b }
	case parser.SUB:
		return func(a, b float64) float64 { return a - b }
	case parser.MUL:
		return func(a, b float64) float64 { return a * b }
	case parser.DIV:
		return func(a, b float64) float64 { return a / b }
	case parser.MOD:
		return math.Mod
	case parser.POW:
		return math.Pow
	case parser.ATAN2:
		return math.Atan2
	}
	return nil
}

// comparisonOf returns the function of an operator, or nil if it is no comparison.
func comparisonOf(op parser.ItemType) func(a, b float64) bool {
	switch op {
	case parser.EQLC:
		return func(a, b float64) bool { return a == b }
	case parser.NEQ:
		return func(a, b float64) bool { return a != b }
	case parser.LSS:
		return func(a, b float64) bool { return a < b }
	case parser.LTE:
		return func(a, b float64) bool { return a <= b }
	case parser.GTR:
		return func(a, b float64) bool { return a > b }
	case parser.GTE:
		return func(a, b float64) bool { return a >= b }
	}
	return nil
}

// constantOf returns the value of an expression that is a number, or arithmetic on numbers.
func constantOf(e parser.Expr) (value float64, ok bool) {
	switch e := e.(type) {
	case *parser.NumberLiteral:
		return e.Val, true
	case *parser.ParenExpr:
		return constantOf(e.Expr)
	case *parser.StepInvariantExpr:
		return constantOf(e.Expr)
	case *parser.BinaryExpr:
		arithmetic := arithmeticOf(e.Op)
		right, ok := constantOf(e.RHS)
		if !ok || arithmetic == nil {
			return 0, false
		}
		left, ok := constantOf(e.LHS)
		return arithmetic(left, right), ok
	}
	return 0, false
}

// operator is arithmetic or a comparison. One of its functions is set.
type operator struct {
	arithmetic func(a, b float64) float64
	// filter lets through the samples that it accepts, as they are.
	filter func(a, b float64) bool
	// isReversed says that the sample is the right operand.
	isReversed bool
}

// apply returns what becomes of a sample beside the other operand, and whether anything does.
func (o *operator) apply(sample, other float64) (float64, bool) {
	left, right := sample, other
	if o.isReversed {
		left, right = right, left
	}
	if o.filter != nil {
		return sample, o.filter(left, right)
	}
	return o.arithmetic(left, right), true
}

// keeps is the filter of the labels that its result has.
func (o *operator) keeps(key string) bool { return o.filter != nil || isNoMetadata(key) }

// operatorOf returns that of an expression, or nil if it is one on sets.
func operatorOf(e *parser.BinaryExpr) *operator {
	if arithmetic := arithmeticOf(e.Op); arithmetic != nil {
		return &operator{arithmetic: arithmetic}
	}
	comparison := comparisonOf(e.Op)
	switch {
	case comparison == nil:
		return nil
	case !e.ReturnBool:
		return &operator{filter: comparison}
	}
	return &operator{arithmetic: func(a, b float64) float64 {
		if comparison(a, b) {
			return 1
		}
		return 0
	}}
}
