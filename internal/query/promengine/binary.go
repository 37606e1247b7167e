package promengine

import (
	"slices"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
)

// combine returns the value of an expression, given those of its operands that have been computed. It then has changed them.
// It returns nil if only Prometheus's engine can tell: so for two series that would get the same labels, which may be a mistake.
func combine(e *parser.BinaryExpr, left, right *result) *result {
	op := operatorOf(e)
	switch {
	case op == nil || (left == nil && right == nil):
		return nil
	case left == nil:
		op.isReversed = true
		return withConstant(op, right, e.LHS)
	case right == nil:
		return withConstant(op, left, e.RHS)
	}
	return oneToOne(op, e.VectorMatching, left, right)
}

func withConstant(op *operator, operand *result, other parser.Expr) *result {
	constant, isConstant := constantOf(other)
	if !isConstant {
		return nil
	}
	series := slices.Clone(operand.series)
	for i, name := range operand.names(op.keeps) {
		series[i].name = name
	}
	if !sortDistinct(series, func(o *outcome) Name { return o.name }) {
		return nil
	}
	for i, o := range series {
		kept := o.samples[:0]
		for _, sample := range o.samples {
			if value, ok := op.apply(sample.F, constant); ok {
				kept = append(kept, promql.FPoint{T: sample.T, F: value})
			}
		}
		series[i].samples = kept
	}
	return withoutEmpty(series)
}

// pair is a series of a left operand, under the name that it gets, and the samples of the one on the right that it matches.
type pair struct {
	outcome
	matched []promql.FPoint
}

func oneToOne(op *operator, matching *parser.VectorMatching, left, right *result) *result {
	if matching.Card != parser.CardOneToOne || matching.FillValues != (parser.VectorMatchFillValues{}) {
		return nil
	}
	pairs, ok := pairUp(op, matching, left, right)
	if !ok {
		return nil
	}
	series := make([]outcome, len(pairs))
	for i, p := range pairs {
		series[i] = outcome{name: p.name, samples: p.combined(op)}
	}
	return withoutEmpty(series)
}

// pairUp returns the series that match, sorted by name, unless one could match several, or two pairs get the same name.
func pairUp(op *operator, matching *parser.VectorMatching, left, right *result) (pairs []pair, ok bool) {
	isListed := func(key string) bool { return slices.Contains(matching.MatchingLabels, key) }
	isMatchedOn := isListed
	if !matching.On {
		isMatchedOn = func(key string) bool { return isNoMetadata(key) && !isListed(key) }
	}
	// unmatched gives a series on the right by the labels that it is matched on, or nil once it has been.
	unmatched := make(map[Name][]promql.FPoint, len(right.series))
	for i, signature := range right.names(isMatchedOn) {
		unmatched[signature] = right.series[i].samples
	}
	if len(unmatched) < len(right.series) {
		return nil, false
	}

	names := left.names(func(key string) bool { return op.keeps(key) && isListed(key) == matching.On })
	for i, signature := range left.names(isMatchedOn) {
		matched, exists := unmatched[signature]
		switch {
		case !exists:
		case matched == nil:
			return nil, false
		default:
			pairs = append(pairs, pair{outcome: outcome{name: names[i], samples: left.series[i].samples}, matched: matched})
			unmatched[signature] = nil
		}
	}
	return pairs, sortDistinct(pairs, func(p *pair) Name { return p.name })
}

// combined returns, in the memory of the left samples, the results at the steps that both sides have.
func (p *pair) combined(op *operator) []promql.FPoint {
	kept, others := p.samples[:0], p.matched
	for _, sample := range p.samples {
		for len(others) > 0 && others[0].T < sample.T {
			others = others[1:]
		}
		if len(others) == 0 || others[0].T != sample.T {
			continue
		}
		if value, ok := op.apply(sample.F, others[0].F); ok {
			kept = append(kept, promql.FPoint{T: sample.T, F: value})
		}
	}
	return kept
}
