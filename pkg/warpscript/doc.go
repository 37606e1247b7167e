// Package warpscript is the WarpScript language: its values, its parser and the stack that runs it. It has no
// functions of its own, and knows nothing of HTTP or of where data is kept. Package lib has the standard functions.
//
//	stack := warpscript.NewStack(ctx, &warpscript.Env{Library: lib.Standard(), Limits: warpscript.DefaultLimits()})
//	err := stack.Run("[ 1 2 3 ] <% 2 * %> FOREACH")
//	err = stack.WriteJSON(os.Stdout)
//
// A Stack is for one goroutine. An Env, a Library and a Macro may be shared by many.
//
// # Writing a function
//
// A Function pops its arguments, the last first, and pushes its results:
//
//	{Name: "REPEAT", Signature: "text:STRING n:LONG → STRING", Help: "Repeats a text.",
//		Example: "'ab' 2 REPEAT", Gives: `["abab"]`, Run: func(s *warpscript.Stack) {
//			n, text := s.Count("a count"), s.Text("a text")
//			s.Alloc(n, len(text))
//			s.Push(strings.Repeat(text, n))
//		}}
//
// It fails by Failf, Must or a typed pop, which unwind to the script's TRY or to Run. It keeps the limits by three rules:
//
//   - Call Alloc before making anything whose size an argument decides, or that may be far larger than the arguments.
//     Call FitGrowing before appending to something long. For what is in proportion to the arguments, set Scratch.
//   - Call Tick in each turn of a loop that may run long. It costs one atomic load.
//   - Bound any recursion over a script's values with Nest, since they may be deep or hold themselves.
//
// # Values
//
// A value is nil, int64, float64, bool, string, []byte, *List, *Map, *Set, *Macro, *Series, *Encoder, *Function, Mark,
// or a pointer to a type that implements Object. Strings and []byte are never changed once pushed.
package warpscript
