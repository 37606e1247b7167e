package expr

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// maxFormulaBytes bounds an expression, and so how deep it nests.
const maxFormulaBytes = 8192

// term works out a value from those of the variables.
type term func(values []float64) float64

// formula is the arithmetic of /api/query/exp.
type formula struct {
	// variables is the ids that it names, in the order in which term takes their values.
	variables []string
	term      term
}

var (
	formulaToken = regexp.MustCompile(`(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[\pL_][\pL\d_]*|[<>=!]=|&&|\|\||\S`)
	identifier   = regexp.MustCompile(`^[\pL_]`)
)

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// operator returns how tightly a sign binds, or 0 if it is none, and what it does. As in OpenTSDB, dividing by zero
// gives 0, and NaN is less than any number.
func operator(sign string) (int, func(a, b float64) float64) {
	unlessByZero := func(divide func(a, b float64) float64) func(a, b float64) float64 {
		return func(a, b float64) float64 {
			if b == 0 {
				return 0
			}
			return divide(a, b)
		}
	}
	switch sign {
	case "||":
		return 1, func(a, b float64) float64 { return truth(a != 0 || b != 0) }
	case "&&":
		return 2, func(a, b float64) float64 { return truth(a != 0 && b != 0) }
	case "==", "!=":
		return 3, func(a, b float64) float64 { return truth((cmp.Compare(a, b) == 0) == (sign == "==")) }
	case "<", ">=":
		return 4, func(a, b float64) float64 { return truth(cmp.Less(a, b) == (sign == "<")) }
	case ">", "<=":
		return 4, func(a, b float64) float64 { return truth(cmp.Less(b, a) == (sign == ">")) }
	case "+":
		return 5, func(a, b float64) float64 { return a + b }
	case "-":
		return 5, func(a, b float64) float64 { return a - b }
	case "*":
		return 6, func(a, b float64) float64 { return a * b }
	case "/":
		return 6, unlessByZero(func(a, b float64) float64 { return a / b })
	case "%":
		return 6, unlessByZero(math.Mod)
	}
	return 0, nil
}

// formulaParser keeps its first error, and then has no tokens left.
type formulaParser struct {
	formula formula
	text    string
	tokens  []string
	err     error
}

func parseFormula(text string) (*formula, error) {
	if len(text) > maxFormulaBytes {
		return nil, fault.Invalid.Errorf("An expression is longer than the limit of %d bytes", maxFormulaBytes)
	}
	p := &formulaParser{text: text, tokens: formulaToken.FindAllString(text, -1)}
	p.formula.term = p.choice()
	if len(p.tokens) > 0 {
		p.fail("an operator")
	}
	if len(p.formula.variables) == 0 {
		p.fail("the id of a metric or of an expression")
	}
	return &p.formula, p.err
}

func (p *formulaParser) fail(wanted string) {
	if p.err == nil {
		place := "its end"
		if len(p.tokens) > 0 {
			place = strconv.Quote(gts.Excerpt(strings.Join(p.tokens, " ")))
		}
		p.err = fault.Invalid.Errorf("Invalid expression %q: want %s at %s", gts.Excerpt(p.text), wanted, place)
	}
	p.tokens = nil
}

func (p *formulaParser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *formulaParser) take(token string) bool {
	if p.peek() != token || token == "" {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *formulaParser) expect(token string) {
	if !p.take(token) {
		p.fail(token)
	}
}

// choice reads a whole expression, which may be condition ? a : b.
func (p *formulaParser) choice() term {
	condition := p.binary(1)
	if !p.take("?") {
		return condition
	}
	yes := p.choice()
	p.expect(":")
	no := p.choice()
	return func(v []float64) float64 {
		if condition(v) != 0 {
			return yes(v)
		}
		return no(v)
	}
}

// binary reads operands that are joined by operators at least that tight.
func (p *formulaParser) binary(tightness int) term {
	result := p.operand()
	for {
		own, apply := operator(p.peek())
		if own < tightness {
			return result
		}
		p.take(p.peek())
		left := result
		right := p.binary(own + 1)
		result = func(v []float64) float64 { return apply(left(v), right(v)) }
	}
}

func (p *formulaParser) operand() term {
	switch token := p.peek(); {
	case p.take("("):
		defer p.expect(")")
		return p.choice()
	case p.take("-"):
		inner := p.operand()
		return func(v []float64) float64 { return -inner(v) }
	case p.take("!"):
		inner := p.operand()
		return func(v []float64) float64 { return truth(inner(v) == 0) }
	case identifier.MatchString(token):
		p.take(token)
		if !slices.Contains(p.formula.variables, token) {
			p.formula.variables = append(p.formula.variables, token)
		}
		at := slices.Index(p.formula.variables, token)
		return func(v []float64) float64 { return v[at] }
	default:
		constant, err := strconv.ParseFloat(token, 64)
		if err != nil {
			p.fail("an id, a number or (")
		}
		p.take(token)
		return func([]float64) float64 { return constant }
	}
}
