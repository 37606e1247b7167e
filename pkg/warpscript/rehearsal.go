package warpscript

import (
	"iter"
	"slices"
)

const (
	// rehearsedValues is how many values, from the top, a rehearsal starts with.
	rehearsedValues = 8
	// rehearsedStatements is how far it looks ahead.
	rehearsedStatements = 64
)

// unparsed is what follows a statement that was run as soon as it was read.
type unparsed struct {
	after *Statement
	text  *lexer
}

// newRehearsal returns a stack on which the next statements do what they will on s, limits included, and change nothing of s.
// Those that reach deeper than rehearsedValues fail.
func (s *Stack) newRehearsal() *Stack {
	top := s.Top(min(s.Depth(), rehearsedValues))
	rehearsal := &Stack{
		Env: s.Env, Limits: s.Limits, Ops: s.Ops, ctx: s.ctx, values: slices.Clone(top),
		Variables: s.Variables, Registers: slices.Clip(s.Registers), Defined: s.Defined, NoRedefinitions: s.NoRedefinitions,
	}
	rehearsal.Limits.Depth -= int64(len(s.values) - len(top))
	return rehearsal
}

// upcoming yields the statements that follow the running one in its macro or its text, or some of the first.
// Reading a text counts operations and may fail, which happens to the rehearsal.
func (s *Stack) upcoming(rehearsal *Stack) iter.Seq[Statement] {
	if s.unparsed.text != nil && s.unparsed.after == s.statement {
		return rehearsal.statementsOf(*s.unparsed.text)
	}
	var rest []Statement
	for i := 0; s.macro != nil && i < len(s.macro.Statements); i++ {
		if &s.macro.Statements[i] == s.statement {
			rest = s.macro.Statements[i+1:]
			break
		}
	}
	return slices.Values(rest)
}

// statementsOf yields those of a text, up to the first macro, and runs none.
func (s *Stack) statementsOf(text lexer) iter.Seq[Statement] {
	return func(yield func(Statement) bool) {
		gathered := new(Macro)
		p := &parser{Stack: s, lexer: text, open: []*Macro{gathered}}
		for p.read() {
			if !p.token.quoted && slices.Contains([]string{"<%", "%>", "<S"}, p.text) {
				return
			}
			p.take()
			for _, st := range gathered.Statements {
				if !yield(st) {
					return
				}
			}
			gathered.Statements = gathered.Statements[:0]
		}
	}
}

// rehearse runs statements for as long as they can be rehearsed, and returns the function that cannot, if it comes to one.
func (s *Stack) rehearse(statements iter.Seq[Statement]) *Function {
	done := 0
	for st := range statements {
		switch {
		case done == rehearsedStatements:
			return nil
		case st.Function == nil:
			s.PushSlot(st.Value)
		case s.canRehearse(st.Function):
			st.Function.Run(s)
		default:
			return st.Function
		}
		done++
	}
	return nil
}

func (s *Stack) canRehearse(f *Function) bool {
	switch f.shortcut {
	case swap, load, pushRegister:
		return true
	case add, subtract, multiply, divide, remainder:
		operands := s.Top(2)
		_, firstIsNumber := operands[0].Double()
		_, secondIsNumber := operands[1].Double()
		return firstIsNumber && secondIsNumber
	default:
		return f.Rehearsable
	}
}
