package arith

import ws "github.com/weftdb/weft/pkg/warpscript"

func logic() []ws.Function {
	const forms = "BOOLEAN BOOLEAN → BOOLEAN | terms:LIST → BOOLEAN | GTS GTS → GTS"
	const lazily = " A list holds booleans, or macros that each leave one, which run only until the answer is known."
	var all []ws.Function
	for _, name := range []string{"AND", "&&"} {
		all = append(all, ws.Function{Name: name, Signature: forms, Help: "Tells whether all are true." + lazily,
			Example: "true false " + name, Gives: "[false]", Run: func(s *ws.Stack) { connect(s, false) }})
	}
	for _, name := range []string{"OR", "||"} {
		all = append(all, ws.Function{Name: name, Signature: forms, Help: "Tells whether any is true." + lazily,
			Example: "[ false <% true %> <% 1 0 / %> ] " + name, Gives: "[true]", Run: func(s *ws.Stack) { connect(s, true) }})
	}
	for _, name := range []string{"NOT", "!"} {
		all = append(all, ws.Function{Name: name, Signature: "BOOLEAN → BOOLEAN | GTS → GTS", Help: "Gives the opposite of a boolean, or of each one in a series.",
			Example: "true " + name, Gives: "[false]", Run: negate})
	}
	return all
}

// connect is AND or OR: one term that is decisive makes the answer that.
func connect(s *ws.Stack, decisive bool) {
	if ws.Is[*ws.List](s) {
		pushBool(s, anyIs(s, s.List("terms"), decisive) == decisive)
		return
	}
	either := func(a, b bool) bool { return (a == decisive || b == decisive) == decisive }
	a, b := operands(s)
	x, xBool := a.(bool)
	if y, yBool := b.(bool); xBool && yBool {
		pushBool(s, either(x, y))
		return
	}
	g, gSeries := a.(*ws.Series)
	h, hSeries := b.(*ws.Series)
	if !gSeries || !hSeries || !holds(g, ws.Boolean) || !holds(h, ws.Boolean) {
		mismatch(s, a, b)
	}
	s.Push(zip(s, g, h, false, func(a, b ws.Scalar) ws.Scalar { return ws.BoolScalar(either(a.Bits != 0, b.Bits != 0)) }))
}

func anyIs(s *ws.Stack, terms *ws.List, wanted bool) bool {
	for _, term := range terms.Items {
		if macro, ok := term.(*ws.Macro); ok {
			s.Call(macro)
			term = s.Bool("each macro to leave its answer")
		}
		if ws.As[bool](s, term, "a list of booleans and macros") == wanted {
			return true
		}
	}
	return false
}

func negate(s *ws.Stack) {
	if ws.Is[bool](s) {
		pushBool(s, !s.Bool("a boolean"))
		return
	}
	g := ws.Arg[*ws.Series](s, "a BOOLEAN or a GTS of them")
	if !holds(g, ws.Boolean) {
		s.Failf("expects a GTS of booleans, and got %s", typeOf(g))
	}
	s.Push(mapValues(s, g, func(v ws.Scalar) ws.Scalar { return ws.BoolScalar(v.Bits == 0) }))
}
