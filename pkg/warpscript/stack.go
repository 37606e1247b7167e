package warpscript

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"
)

// Slot is a value as the stack and the variables hold it, where a number is not boxed.
type Slot struct {
	ref  any
	bits uint64
}

type (
	longTag   struct{}
	doubleTag struct{}
)

// SlotOf returns the slot of a value.
func SlotOf(v any) Slot {
	switch v := v.(type) {
	case int64:
		return Slot{longTag{}, uint64(v)}
	case float64:
		return Slot{doubleTag{}, math.Float64bits(v)}
	}
	return Slot{ref: v}
}

// Any returns the value.
func (v Slot) Any() any {
	switch v.ref.(type) {
	case longTag:
		return int64(v.bits)
	case doubleTag:
		return math.Float64frombits(v.bits)
	}
	return v.ref
}

// Long returns the value, if it is a long.
func (v Slot) Long() (int64, bool) {
	_, ok := v.ref.(longTag)
	return int64(v.bits), ok
}

// Double returns the value as a double, if it is a number.
func (v Slot) Double() (float64, bool) {
	if long, ok := v.Long(); ok {
		return float64(long), true
	}
	_, ok := v.ref.(doubleTag)
	return math.Float64frombits(v.bits), ok
}

// Stack is one script's state.
type Stack struct {
	Env *Env
	// Limits starts as Env's.
	Limits Limits
	// Budget, if it is set before a script runs, gives the memory that the script holds, up to its limit.
	Budget Budget
	// Variables holds what STORE has set. Use Store to add to it.
	Variables map[string]Slot
	// Registers is as long as the highest one that has been used.
	Registers []Slot
	// Defined holds what DEF has set, which comes before the library. A nil function is one that is undefined.
	Defined map[string]*Function
	// Capabilities is what tokens have added.
	Capabilities map[string]string
	// Exports is the names of the variables that Run leaves a map of on top, even if it fails. NULL among them means all.
	Exports *Set
	// Section is what errors say of where the script is.
	Section string
	// Headers is for the reply, and JSON says how it is written.
	Headers map[string]string
	JSON    JSONOptions
	// Debug is how many values, from the top, the script has asked to see if it fails.
	Debug int
	// Timings has Elapsed take the nanoseconds from Started to the end of each line of the script.
	Timings bool
	Started time.Time
	Elapsed []int64
	// NoRedefinitions makes it an error to use what DEF has set.
	NoRedefinitions bool
	// Auditing has the next macro read to its end whatever is wrong in it, which Problems then lists.
	Auditing bool
	Problems []Problem
	// Ops counts the statements run, and Fetched the points read.
	Ops, Fetched int64

	values []Slot
	// hidden is how many of the values, from the bottom, the script cannot reach.
	hidden int
	states map[any]any
	recent recent
	// unparsed is set for the last function that was called straight from a text.
	unparsed unparsed

	ctx   context.Context
	due   atomic.Bool
	timer *time.Timer
	// checks counts the times that due was seen to, so that a loop knows when to look at the clock.
	checks int
	memory

	frame
	// callers has, up to recursion, the statement that entered each macro or text that is running.
	callers        []*Statement
	line, position int
	flow           Flow
	returns        int
}

// frame is what is put back when an error is caught.
type frame struct {
	statement *Statement
	macro     *Macro
	recursion int64
	// nesting is how deep in a value AppendScript was when it called on an object, which may call it in turn.
	nesting int
	// pinned from pinBase on is the arguments of the function that is running, and making what the functions in progress have called Alloc for.
	pinned  []any
	pinBase int
	making  int64
}

// NewStack returns an empty stack. Its scripts end when ctx does.
func NewStack(ctx context.Context, env *Env) *Stack {
	return &Stack{
		Env: env, Limits: env.Limits, ctx: ctx, Section: "[TOP]", Variables: map[string]Slot{}, Defined: map[string]*Function{},
		Capabilities: map[string]string{}, Headers: map[string]string{}, states: map[any]any{}, Started: time.Now(),
	}
}

// State returns the stack's one value of a type, which starts as zero. It is where a family keeps what lasts from call to call.
// If that holds a script's values, the type implements Sized.
func State[T any](s *Stack) *T {
	state, ok := s.states[(*T)(nil)].(*T)
	if !ok {
		state = new(T)
		s.states[(*T)(nil)] = state
	}
	return state
}

// Context ends when the script must. It is for calls that block.
func (s *Stack) Context() context.Context { return s.ctx }

// Depth returns the number of values.
func (s *Stack) Depth() int { return len(s.values) - s.hidden }

// Hide puts the n deepest values that can be reached out of reach, or with a negative n brings some back. It returns how many are hidden.
func (s *Stack) Hide(n int) int {
	s.hidden += max(-s.hidden, min(n, s.Depth()))
	return s.hidden
}

// Top returns the n values on top, the deepest first, to be read or changed in place until the next push.
func (s *Stack) Top(n int) []Slot {
	if n < 0 || n > s.Depth() {
		s.Failf("expects %d values on the stack, which has %d", n, s.Depth())
	}
	return s.values[len(s.values)-n:]
}

// Drop removes n values.
func (s *Stack) Drop(n int) {
	clear(s.Top(n))
	s.values = s.values[:len(s.values)-n]
}

// PushSlot pushes a value.
func (s *Stack) PushSlot(v Slot) {
	if int64(len(s.values)) >= s.Limits.Depth {
		s.Failf("takes the stack past the limit of %d values", s.Limits.Depth)
	}
	s.values = append(s.values, v)
}

// PopSlot pops a value. It is for one that goes straight back on the stack or into a variable.
func (s *Stack) PopSlot() Slot {
	last := len(s.values) - 1
	if last < s.hidden {
		s.Failf("expects a value, and the stack is empty")
	}
	v := s.values[last]
	s.values[last].ref, s.values = nil, s.values[:last]
	return v
}

// Push pushes values, the first first.
func (s *Stack) Push(values ...any) {
	if bytes := len(values) * slotBytes; bytes > leastSpare {
		s.FitGrowing(bytes)
	}
	for _, v := range values {
		s.PushSlot(SlotOf(v))
	}
}

// PushLong pushes a long without boxing it.
func (s *Stack) PushLong(v int64) { s.PushSlot(Slot{longTag{}, uint64(v)}) }

// PushDouble pushes a double without boxing it.
func (s *Stack) PushDouble(v float64) { s.PushSlot(Slot{doubleTag{}, math.Float64bits(v)}) }

// Pop pops a value of any type.
func (s *Stack) Pop() any {
	v := s.PopSlot()
	s.pin(v.ref)
	return v.Any()
}

// PopN pops n values, and returns them with the deepest first.
func (s *Stack) PopN(n int) []any {
	top := s.Top(n)
	values := make([]any, n)
	for i, v := range top {
		values[i] = v.Any()
	}
	s.Drop(n)
	return values
}

// Peek returns the value that many places below the top, which is 0.
func (s *Stack) Peek(below int) any { return s.Top(below + 1)[0].Any() }

// ToMark returns how many values lie above the nearest mark.
func (s *Stack) ToMark() int {
	for i, v := range slices.Backward(s.values[s.hidden:]) {
		if _, ok := v.ref.(Mark); ok {
			return s.Depth() - 1 - i
		}
	}
	s.Failf("expects a mark on the stack, as [ and { leave")
	return 0
}

// PopToMark pops the values above the nearest mark, and the mark, and returns the values with the deepest first.
func (s *Stack) PopToMark() []any {
	return s.PopN(s.ToMark() + 1)[1:]
}

// Store sets a variable.
func (s *Stack) Store(name string, v Slot) {
	if int64(len(s.Variables)) >= s.Limits.Symbols {
		if _, known := s.Variables[name]; !known {
			s.Failf("takes the variables past the limit of %d", s.Limits.Symbols)
		}
	}
	s.Variables[name] = v
}

// Load returns a variable, which must be set.
func (s *Stack) Load(name string) Slot {
	v, ok := s.Variables[name]
	if !ok {
		s.Failf("finds no variable %s", quote(name))
	}
	return v
}
