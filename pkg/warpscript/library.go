package warpscript

import (
	"fmt"
	"maps"
	"slices"
)

// Function is a function, with what the reference says of it.
type Function struct {
	Name string
	// Signature is its arguments, bottom of the stack first, then → and its results, as in "a:NUMBER b:NUMBER → NUMBER".
	// Several forms are separated by " | ".
	Signature string
	// Help is a sentence or two.
	Help string
	// Example is a script that calls it. Gives is the stack that this leaves, in JSON, top first; or else Fails is words of its error.
	Example, Gives, Fails string
	// Unlisted keeps it out of the reference's pages, as one of many alike.
	Unlisted bool
	// Scratch is how many times the size of an argument it may allocate without calling Alloc. That is charged as it pops
	// each. The size of a list is that of its own items and of the largest one's contents.
	Scratch int
	Run     func(s *Stack)
	// Rehearsable says that it may be run once more, ahead of its turn, on another stack. It is quick, changes no value and
	// nothing but the top of the stack, and pushes no value twice.
	Rehearsable bool
	// Sink, if set, lets it take series while they are fetched. It pops its arguments from a rehearsal, and returns nil unless
	// they are of a form for which Run will give fetched.Result().
	Sink func(rehearsal *Stack, fetched *Sunk) Sink

	macro    *Macro
	shortcut shortcut
	register int
}

// FunctionOf returns a function that runs a macro.
func FunctionOf(name string, m *Macro) *Function {
	return &Function{Name: name, macro: m, Run: func(s *Stack) { s.Call(m) }}
}

// Family is some functions that belong together. An extension is one.
type Family struct {
	Name, Help string
	Functions  []Function
}

// Library is the functions that scripts can call. It does not change.
type Library struct {
	families []Family
	byName   map[string]*Function
}

// NewLibrary returns a library of some families. It panics if they have a name twice.
func NewLibrary(families ...Family) *Library {
	l := &Library{families: families, byName: map[string]*Function{}}
	for _, family := range families {
		markShortcuts(family)
		for i := range family.Functions {
			f := &family.Functions[i]
			if l.byName[f.Name] != nil {
				panic(fmt.Sprintf("warpscript: %s is declared twice", f.Name))
			}
			l.byName[f.Name] = f
		}
	}
	return l
}

// With returns a library that has those families too.
func (l *Library) With(families ...Family) *Library {
	return NewLibrary(slices.Concat(l.families, families)...)
}

// Families returns them in the order given. They must not be changed.
func (l *Library) Families() []Family { return l.families }

// Lookup returns a function, or nil.
func (l *Library) Lookup(name string) *Function { return l.byName[name] }

// Names returns the name of every function, sorted.
func (l *Library) Names() []string { return slices.Sorted(maps.Keys(l.byName)) }
