package warpscript

import (
	"strconv"
	"strings"
	"unique"
)

// shortcut names one of the standard functions that loops spend most of their time in. A macro does their commonest
// cases itself, and calls them for the rest, so a shortcut never changes what a script gives.
type shortcut uint8

const (
	noShortcut shortcut = iota
	add
	subtract
	multiply
	divide
	remainder
	less
	lessOrEqual
	greater
	greaterOrEqual
	equal
	notEqual
	dup
	drop
	swap
	load
	store
	pushRegister
	popRegister
	ifThen
	ifThenElse
)

// markShortcuts marks the functions of a standard family that have one.
func markShortcuts(family Family) {
	var known map[string]shortcut
	switch family.Name {
	case "arith":
		known = map[string]shortcut{
			"+": add, "-": subtract, "*": multiply, "/": divide, "%": remainder,
			"<": less, "<=": lessOrEqual, ">": greater, ">=": greaterOrEqual, "==": equal, "!=": notEqual,
		}
	case "stack":
		known = map[string]shortcut{"DUP": dup, "DROP": drop, "SWAP": swap, "LOAD": load, "STORE": store, "PUSHR": pushRegister, "POPR": popRegister}
	case "control":
		known = map[string]shortcut{"IFT": ifThen, "IFTE": ifThenElse}
	default:
		return
	}
	for i := range family.Functions {
		f := &family.Functions[i]
		stem := strings.TrimRight(f.Name, "0123456789")
		if kind := known[stem]; kind != f.shortcut { // never for a family that a library is using already
			if f.shortcut = kind; stem != f.Name {
				f.register, _ = strconv.Atoi(f.Name[len(stem):])
			}
		}
	}
}

// mostRecent is how many variables a macro keeps at hand.
const mostRecent = 12

// recent is the variables that shortcuts have used since any function was last called. They are newer than Stack.Variables.
type recent struct {
	n      int
	names  [mostRecent]unique.Handle[string]
	values [mostRecent]Slot
	stored [mostRecent]bool
}

// settle brings Variables up to date. It comes before anything but a shortcut can look at them.
func (s *Stack) settle() {
	if s.recent.n > 0 {
		s.writeBack()
	}
}

func (s *Stack) writeBack() {
	r := &s.recent
	for i := range r.n {
		if r.stored[i] {
			s.Variables[r.names[i].Value()] = r.values[i]
		}
		r.values[i].ref, r.stored[i] = nil, false
	}
	r.n = 0
}

// find returns where a variable is at hand, or -1.
func (r *recent) find(name unique.Handle[string]) int {
	for i, held := range r.names[:r.n] {
		if held == name {
			return i
		}
	}
	return -1
}

// fetch takes a variable in hand and returns where, or -1 if it is not set.
func (s *Stack) fetch(name unique.Handle[string]) int {
	v, set := s.Variables[name.Value()]
	if !set {
		return -1
	} else if s.recent.n == mostRecent {
		s.writeBack()
	}
	r := &s.recent
	r.names[r.n], r.values[r.n], r.n = name, v, r.n+1
	return r.n - 1
}
