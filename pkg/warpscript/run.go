package warpscript

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unique"
)

// Statement calls Function, or if there is none pushes Value.
type Statement struct {
	Function *Function
	Value    Slot
	// Line is from 1, or 0 if it is not known.
	Line int32
	// Position is from 1 for a word of the script that Run was given, and 0 for any other.
	Position int32

	// variable is Value again, if that is a name that the next statement may load or store.
	variable unique.Handle[string]
}

// Macro is what <% and %> enclose. It does not change once it is on a stack.
type Macro struct {
	Statements []Statement
	// Name is set for one that Env.Macros gave.
	Name string
	// Secure keeps its text from being shown.
	Secure bool
}

// Flow is a jump out of what is running.
type Flow int

// The jumps.
const (
	Break Flow = iota + 1
	Continue
	Return
	Stop
)

// Jump leaves the innermost loop, its turn, that many macros, or the script.
func (s *Stack) Jump(flow Flow, macros int) {
	s.flow, s.returns = flow, macros
	panic(flow)
}

// Run runs a script, within Limits.Time. Its error is an *Error. The stack keeps what the script left, and may run another.
func (s *Stack) Run(script string) error {
	defer s.pushExports()
	err := s.Do(func() { s.parse(script, true) })
	if failure := new(Error); errors.As(err, &failure) {
		s.blameOpenBracket(failure, script)
	}
	return err
}

// Do is Run for Go code that uses the stack as a function would.
func (s *Stack) Do(work func()) (err error) {
	outer, before := s.ctx, s.frame
	ctx, cancel := context.WithTimeoutCause(outer, s.Limits.Time, fmt.Errorf("the script ran past the limit of %v", s.Limits.Time))
	s.ctx, s.timer, s.allocated = ctx, time.AfterFunc(checkEvery, func() { s.due.Store(true) }), allocatedByProcess()
	defer func() {
		if thrown := recover(); thrown != nil && thrown != Stop && thrown != Return {
			err = s.errorOf(thrown)
		}
		cancel()
		s.timer.Stop()
		s.ctx, s.frame, s.flow = outer, before, 0
	}()
	s.checkContext()
	work()
	return nil
}

// Within runs work with less time. If that runs out it fails, in a way that only a TRY outside it can catch. STOP ends only the work.
func (s *Stack) Within(limit time.Duration, work func()) {
	outer, before, late := s.ctx, s.frame, fmt.Errorf("the script ran past its time box of %v", limit)
	ctx, cancel := context.WithTimeoutCause(outer, limit, late)
	defer func() {
		cancel()
		s.ctx = outer
		thrown := recover()
		if e, ok := thrown.(*Error); ok && errors.Is(e.Cause, late) {
			e.Fatal = false
		}
		if thrown == Stop {
			s.frame, s.flow = before, 0
		} else if thrown != nil {
			panic(thrown)
		}
	}()
	s.ctx = ctx
	work()
	s.checkContext()
}

// Eval runs a text as part of the script.
func (s *Stack) Eval(text string) {
	s.noteCaller()
	s.descend()
	s.parse(text, false)
	s.recursion--
}

// descend goes one level deeper. noteCaller must have been called at this level.
func (s *Stack) descend() {
	if s.recursion++; s.recursion > s.Limits.Recursion {
		s.Failf("takes macros deeper than the limit of %d", s.Limits.Recursion)
	}
}

// Call runs a macro.
func (s *Stack) Call(m *Macro) { s.enter(m, true) }

func (s *Stack) enter(m *Macro, settle bool) {
	statement, macro, recursion, section := s.statement, s.macro, s.recursion, s.Section
	pinBase, pinned, making := s.pinBase, len(s.pinned), s.making
	defer func() {
		if settle {
			s.settle()
		}
		if s.flow == Return {
			if s.returns--; s.returns <= 0 {
				_ = recover()
				s.flow, s.pinned, s.pinBase, s.making = 0, s.pinned[:pinned], pinBase, making
				s.statement, s.macro, s.recursion, s.Section = statement, macro, recursion, section
			}
		}
	}()
	s.noteCaller()
	s.descend()
	s.execute(m)
	s.statement, s.macro, s.recursion, s.Section = statement, macro, recursion, section
}

// Apply runs a function.
func (s *Stack) Apply(f *Function) {
	statement := s.statement
	s.noteCaller()
	s.descend()
	s.count(1)
	s.call(&Statement{Function: f})
	s.statement, s.recursion = statement, s.recursion-1
}

// Invoke runs a function of the library, whatever the script has defined under its name, and returns its result.
func (s *Stack) Invoke(name string, arguments ...any) any {
	f := s.Env.Library.Lookup(name)
	if f == nil {
		s.Failf("needs the function %s", name)
	}
	s.Push(arguments...)
	s.Apply(f)
	return s.Pop()
}

func (s *Stack) count(statements int) {
	if s.Tick(); s.Ops+int64(statements) > s.Limits.Ops {
		fatalf("takes the script past the limit of %d operations", s.Limits.Ops)
	}
	s.Ops += int64(statements)
}

func (s *Stack) call(st *Statement) {
	pinBase, making := s.pinBase, s.making
	s.statement, s.pinBase = st, len(s.pinned)
	if s.Tick(); s.Env.Called != nil {
		s.Env.Called(st.Function)
	}
	if st.Function.Run(s); len(s.pinned) > s.pinBase {
		clear(s.pinned[s.pinBase:])
		s.pinned = s.pinned[:s.pinBase]
	}
	if s.making != making { // what it made may now be the script's; the next measure will tell
		s.measured += s.making - making
	}
	s.pinBase, s.making = pinBase, making
	s.fitted, s.scratch = 0, 0
}

// Turn runs the body of a loop, and reports whether the loop goes on.
func (s *Stack) Turn(body *Macro) (more bool) {
	before := s.frame
	defer func() {
		if s.flow == Break || s.flow == Continue {
			_ = recover()
			more, s.flow, s.frame = s.flow == Continue, 0, before
		}
	}()
	s.Call(body)
	return true
}

// Try runs work, and returns the error that ends it. Jumps and fatal errors pass through.
func (s *Stack) Try(work func()) (failure *Error) {
	before, section := s.frame, s.Section
	defer func() {
		if s.flow != 0 {
			return
		} else if thrown := recover(); thrown != nil {
			if failure = s.errorOf(thrown); failure.Fatal {
				panic(failure)
			}
			s.frame, s.Section = before, section
		}
	}()
	work()
	return nil
}

// Finally runs work and then last, even if work fails or jumps, which then goes on. A fatal error does not wait for last.
func (s *Stack) Finally(work, last func()) {
	before, section := s.frame, s.Section
	thrown := func() (thrown any) {
		defer func() { thrown = recover() }()
		work()
		return nil
	}()
	if thrown != nil && s.flow == 0 {
		failure := s.errorOf(thrown)
		if thrown = failure; failure.Fatal {
			panic(failure)
		}
	}
	flow, returns, statement := s.flow, s.returns, s.statement
	s.frame, s.Section, s.flow = before, section, 0
	if last(); thrown != nil {
		s.flow, s.returns, s.statement = flow, returns, statement
		panic(thrown)
	}
}

// Lookup returns the function that a name stands for, or nil.
func (s *Stack) Lookup(name string) *Function {
	if f, defined := s.Defined[name]; defined {
		if s.NoRedefinitions {
			s.Failf("%s is defined by DEF, which REDEFS has ruled out", quote(name))
		}
		return f
	}
	return s.Env.Library.Lookup(name)
}

// FindMacro returns the macro that @name stands for, or nil.
func (s *Stack) FindMacro(name string) *Macro {
	if v, set := s.Variables[name]; set || s.Env.Macros == nil {
		m, _ := v.ref.(*Macro)
		return m
	}
	return s.Env.Macros(s, name)
}

// Running returns the macro that is running, or nil.
func (s *Stack) Running() *Macro { return s.macro }

// Line returns the line of the script's own statement that is running.
func (s *Stack) Line() int { return s.line }

// Jumping reports whether what is unwinding is a jump, not an error. It is for a deferred call.
func (s *Stack) Jumping() bool { return s.flow != 0 }
