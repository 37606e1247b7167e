package warpscript

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Error is why a script failed.
type Error struct {
	// Line and Position, both from 1, are those of the script's own statement that was running.
	Line, Position int
	// Word is the innermost word of the script that failed, also within a macro; or what opens the macro, list, map, comment or
	// string that is not closed. It is nowhere if no script had begun.
	Word    Place
	Section string
	// Function is the one that failed, if any, and Message goes on from its name.
	Function, Message string
	// Inner is where that function stands, if it is in a macro: its line, after the macro's name if it has one.
	Inner string
	// Cause is the error that a function passed on, if any.
	Cause error
	// Fatal says that TRY does not catch it: time, memory or operations have run out, or the caller has gone.
	Fatal bool
	// Trace is set if a function panicked, which is a fault of its own.
	Trace string

	placed bool
}

// Text returns the error without its line.
func (e *Error) Text() string {
	text := e.Message
	if e.Function != "" {
		text = e.Function + " " + text
	}
	if e.Inner != "" {
		text += " (at " + e.Inner + ")"
	}
	return text
}

func (e *Error) Error() string {
	return fmt.Sprintf("ERROR line #%d in section '%s': %s", e.Line, e.Section, e.Text())
}

func (e *Error) Unwrap() error { return e.Cause }

// Failf fails the function that is running. The text goes on from its name, as in "expects a list".
func (s *Stack) Failf(format string, args ...any) {
	for _, arg := range args {
		if text, ok := arg.(string); ok && len(text) > leastSpare { // which the message and the error's text will copy
			s.Alloc(3, len(text))
		}
	}
	panic(&Error{Message: fmt.Sprintf(format, args...)})
}

// Expect fails the function for an argument that is not what it wants, such as "a list of numbers".
func (s *Stack) Expect(what string, got any) { s.Failf("expects %s, and got %s", what, describe(got)) }

// Must fails the function if err is not nil.
func (s *Stack) Must(err error) {
	if own := new(Error); errors.As(err, &own) {
		panic(own)
	} else if err != nil {
		s.checkContext()
		panic(&Error{Message: "failed: " + err.Error(), Cause: err})
	}
}

func fatalf(format string, args ...any) {
	panic(&Error{Message: fmt.Sprintf(format, args...), Fatal: true})
}

// errorOf makes an error of what a panic threw, and says where the stack was, unless it has been told already.
func (s *Stack) errorOf(thrown any) *Error {
	e, ok := thrown.(*Error)
	if _, isFlow := thrown.(Flow); isFlow {
		e = &Error{Message: "is outside a loop"}
	} else if !ok {
		e = &Error{Message: fmt.Sprint("hit an internal error: ", thrown), Fatal: true, Trace: string(debug.Stack())}
	}
	if !e.placed {
		e.Line, e.Position, e.Section, e.placed = s.line, s.position, s.Section, true
		if e.Word == (Place{}) {
			e.Word = s.innermostPlace()
		}
		if st := s.statement; st != nil && st.Function != nil {
			if e.Function = st.Function.Name; s.macro != nil && st.Line > 0 && (int(st.Line) != s.line || s.macro.Name != "") {
				e.Inner = fmt.Sprint("line ", st.Line)
				if s.macro.Name != "" {
					e.Inner += " of @" + s.macro.Name
				}
			}
		}
	}
	return e
}
