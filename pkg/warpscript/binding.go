package warpscript

// Binding is what a function that a script has made, as with NPDF or POLYFUNC, is made of.
type Binding struct {
	// Arguments, followed by the function's name, make it again. No script can reach them.
	Arguments []any
	// Bytes is about what it holds beside them.
	Bytes int
	// OfTick or OfValue, if set, makes it a mapper too, and OfValues a reducer.
	OfTick, OfValue func(x float64) float64
	OfValues        func(s *Stack, xs []float64) float64
}

// Memory implements Sized.
func (b *Binding) Memory() (int, []any) { return 256 + b.Bytes, b.Arguments }

// Bind returns such a function. Its name is that of the one that makes it.
func Bind(name string, b *Binding, run func(s *Stack)) *Function {
	// The macro never runs: it is how a function holds values, so that they count as the script's memory.
	return &Function{Name: name, Run: run, macro: &Macro{Statements: []Statement{{Value: SlotOf(b)}}}}
}

// Binding returns what Bind was given, or nil for another function.
func (f *Function) Binding() (b *Binding) {
	if f.macro != nil && len(f.macro.Statements) == 1 {
		b, _ = f.macro.Statements[0].Value.ref.(*Binding)
	}
	return b
}
