package warpscript

import (
	"math"
	"unique"
)

// execute runs a macro's statements. Its caller must settle before it goes back to a function.
func (s *Stack) execute(m *Macro) {
	s.count(len(m.Statements) + 1)
	s.macro = m
	for rest := m.Statements; len(rest) > 0; {
		if s.Env.Called == nil {
			if rest = s.hurry(rest); len(rest) == 0 {
				return
			}
		}
		if st := &rest[0]; st.Function == nil {
			s.PushSlot(st.Value)
		} else if st.Function.shortcut < ifThen || s.Env.Called != nil || !s.branch(st) {
			s.settle()
			s.call(st)
		}
		rest = rest[1:]
	}
}

// hurry runs statements for as long as they are values or have a shortcut that applies, and returns the others. It cannot fail.
// It is one loop so that the depth stays in a machine register, which is most of the gain.
func (s *Stack) hurry(statements []Statement) []Statement {
	values := s.values[s.hidden:cap(s.values)]
	n, room, i := s.Depth(), min(int64(len(values)), s.Limits.Depth-int64(s.hidden)), 0
statements:
	for ; i < len(statements) && int64(n) < room; i++ {
		st := &statements[i]
		if st.Function == nil {
			if st.variable == (unique.Handle[string]{}) || i+1 == len(statements) || statements[i+1].Function == nil {
				values[n], n = st.Value, n+1
				continue
			}
			r, then := &s.recent, statements[i+1].Function.shortcut
			at := r.find(st.variable)
			if at < 0 {
				at = s.fetch(st.variable)
			}
			switch {
			case at >= 0 && then == load:
				values[n], n, i = r.values[at], n+1, i+1
			case at >= 0 && then == store && n > 0:
				n, i = n-1, i+1
				r.values[at], r.stored[at], values[n].ref = values[n], true, nil
			default:
				break statements
			}
			continue
		}
		switch kind, register := st.Function.shortcut, st.Function.register; {
		case kind >= add && kind <= notEqual && n >= 2:
			a, b := &values[n-2], &values[n-1]
			x, xLong := a.Long()
			if y, yLong := b.Long(); !xLong || !yLong {
				if !onDoubles(kind, a, *b) {
					break statements
				}
			} else if kind == add {
				a.bits = uint64(x + y)
			} else if kind == multiply {
				a.bits = uint64(x * y)
			} else if !onLongs(kind, a, x, y) {
				break statements
			}
			n--
		case kind == dup && n >= 1:
			values[n], n = values[n-1], n+1
		case kind == drop && n >= 1:
			values[n-1].ref, n = nil, n-1
		case kind == swap && n >= 2:
			values[n-2], values[n-1] = values[n-1], values[n-2]
		case kind == pushRegister && register < len(s.Registers):
			values[n], n = s.Registers[register], n+1
		case kind == popRegister && register < len(s.Registers) && n >= 1:
			n--
			s.Registers[register], values[n].ref = values[n], nil
		default:
			break statements
		}
	}
	s.values = s.values[:s.hidden+n]
	return statements[i:]
}

func onLongs(kind shortcut, result *Slot, a, b int64) (done bool) {
	switch {
	case kind == subtract:
		result.bits = uint64(a - b)
	case kind >= less:
		*result = Slot{ref: ordered(kind, a, b)}
	case b == 0:
		return false
	case kind == divide:
		result.bits = uint64(a / b)
	default:
		result.bits = uint64(a % b)
	}
	return true
}

func ordered(kind shortcut, a, b int64) bool {
	switch {
	case a < b:
		return kind == less || kind == lessOrEqual || kind == notEqual
	case a > b:
		return kind == greater || kind == greaterOrEqual || kind == notEqual
	}
	return kind == lessOrEqual || kind == greaterOrEqual || kind == equal
}

// onDoubles leaves comparisons to the functions, which know how NaN, -0.0 and large longs stand.
func onDoubles(kind shortcut, first *Slot, second Slot) (done bool) {
	a, aNumber := first.Double()
	b, bNumber := second.Double()
	switch {
	case !aNumber || !bNumber || kind > divide:
		return false
	case kind == add:
		a += b
	case kind == subtract:
		a -= b
	case kind == multiply:
		a *= b
	default:
		a /= b
	}
	*first = Slot{doubleTag{}, math.Float64bits(a)}
	return true
}

// branch is the shortcut of IFT and IFTE, for a condition that is a boolean.
func (s *Stack) branch(st *Statement) (done bool) {
	operands := 2 + int(st.Function.shortcut-ifThen)
	if s.Depth() < operands {
		return false
	}
	top := s.values[len(s.values)-operands:]
	holds, isBool := top[0].ref.(bool)
	chosen, isMacro := top[1].ref.(*Macro)
	otherwise, lastIsMacro := top[operands-1].ref.(*Macro)
	if !isBool || !isMacro || !lastIsMacro {
		return false
	}
	top[1].ref, top[operands-1].ref, s.values, s.statement = nil, nil, s.values[:len(s.values)-operands], st
	if holds {
		s.enter(chosen, false)
	} else if operands == 3 {
		s.enter(otherwise, false)
	}
	return true
}
