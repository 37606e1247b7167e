package warpscript

import "time"

// loop is a call of Loop.
type loop struct {
	body    *Macro
	next    func() bool
	started time.Time
	checks  int
}

// Loop runs a macro for as long as next, which pushes what a turn needs, reports true; within Limits.Loop.
// It is Turn for many turns, at less cost. next must not use variables other than by calling a macro.
func (s *Stack) Loop(body *Macro, next func() bool) {
	l := loop{body, next, time.Now(), s.checks}
	for more := true; more; {
		more = s.turns(&l)
	}
}

// turns runs a loop up to its end or to a jump out of its body, and reports whether it goes on.
func (s *Stack) turns(l *loop) (more bool) {
	before, section, inBody := s.frame, s.Section, false
	defer func() {
		s.settle()
		if !inBody || s.flow == 0 || s.flow == Stop {
			return
		} else if s.flow == Return {
			if s.returns--; s.returns > 0 {
				return
			}
		}
		_ = recover()
		more, s.flow, s.frame, s.Section = s.flow != Break, 0, before, section
	}()
	s.noteCaller() // once, since it is the same for every turn
	for l.next() {
		if s.checks != l.checks {
			s.checkLoop(l)
		}
		inBody = true
		s.descend()
		s.execute(l.body)
		inBody, s.statement, s.macro, s.recursion, s.Section = false, before.statement, before.macro, before.recursion, section
	}
	return false
}

func (s *Stack) checkLoop(l *loop) {
	if l.checks = s.checks; s.Limits.Loop > 0 && time.Since(l.started).Milliseconds() > s.Limits.Loop {
		s.Failf("runs past the limit of %d ms for a loop", s.Limits.Loop)
	}
}
