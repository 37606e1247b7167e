package warpscript

import "github.com/weftdb/weft/pkg/gts"

// These pop an argument, and fail the function if it has another type. what describes it, as in "a count".

// Is reports whether the stack has a top value, and it has that type. For a number use Top.
func Is[T any](s *Stack) bool {
	if s.Depth() == 0 {
		return false
	}
	_, ok := s.values[len(s.values)-1].Any().(T)
	return ok
}

// As returns a value that must have that type.
func As[T any](s *Stack, v any, what string) T {
	typed, ok := v.(T)
	if !ok {
		s.Expect(what, v)
	}
	return typed
}

// Arg pops a value of that type.
func Arg[T any](s *Stack, what string) T { return As[T](s, s.need(what), what) }

// Optional pops a value if the top one has that type, and otherwise returns absent.
func Optional[T any](s *Stack, absent T) T {
	if Is[T](s) {
		return s.Pop().(T)
	}
	return absent
}

func (s *Stack) need(what string) any {
	if s.Depth() == 0 {
		s.Failf("expects %s, and the stack is empty", what)
	}
	return s.Pop()
}

// Long pops a long.
func (s *Stack) Long(what string) int64 {
	if s.Depth() > 0 {
		if v, ok := s.values[len(s.values)-1].Long(); ok {
			s.values = s.values[:len(s.values)-1]
			return v
		}
	}
	return Arg[int64](s, what+" (LONG)")
}

// Double pops a long or a double.
func (s *Stack) Double(what string) float64 {
	if s.Depth() > 0 {
		if v, ok := s.values[len(s.values)-1].Double(); ok {
			s.values = s.values[:len(s.values)-1]
			return v
		}
	}
	return Arg[float64](s, what+" (LONG or DOUBLE)")
}

// Truncated pops a long, or a double that it truncates.
func (s *Stack) Truncated(what string) int64 { return s.AsLong(s.need(what), what) }

// Count pops a long from 0 to 2³¹-1.
func (s *Stack) Count(what string) int {
	n := s.Long(what)
	if n < 0 || n >= 1<<31 {
		s.Expect(what+" from 0 to 2147483647", n)
	}
	return int(n)
}

// Bool pops a boolean.
func (s *Stack) Bool(what string) bool { return argument[bool](s, what, " (BOOLEAN)") }

// Text pops a string.
func (s *Stack) Text(what string) string { return argument[string](s, what, " (STRING)") }

// Bytes pops bytes.
func (s *Stack) Bytes(what string) []byte { return argument[[]byte](s, what, " (BYTES)") }

// List pops a list.
func (s *Stack) List(what string) *List { return argument[*List](s, what, " (LIST)") }

// Map pops a map.
func (s *Stack) Map(what string) *Map { return argument[*Map](s, what, " (MAP)") }

// Macro pops a macro.
func (s *Stack) Macro(what string) *Macro { return argument[*Macro](s, what, " (MACRO)") }

// Series pops a series.
func (s *Stack) Series(what string) *Series { return argument[*Series](s, what, " (GTS)") }

// argument is Arg, and puts its words together only to fail.
func argument[T any](s *Stack, what, kind string) T {
	if s.Depth() > 0 {
		if v, ok := s.values[len(s.values)-1].ref.(T); ok {
			s.pin(s.PopSlot().ref)
			return v
		}
	}
	return Arg[T](s, what+kind)
}

// AsDouble returns a value that must be a number.
func (s *Stack) AsDouble(v any, what string) float64 {
	double, ok := ToDouble(v)
	if !ok {
		s.Expect(what+" (LONG or DOUBLE)", v)
	}
	return double
}

// AsLong returns a value that must be a number, truncated.
func (s *Stack) AsLong(v any, what string) int64 {
	long, ok := ToLong(v)
	if !ok {
		s.Expect(what+" (LONG or DOUBLE)", v)
	}
	return long
}

// AsLabels returns a value that must be a map of strings to strings.
func (s *Stack) AsLabels(v any, what string) gts.Labels {
	var pairs []gts.Label
	for _, e := range As[*Map](s, v, what+" (MAP)").Entries() {
		pairs = append(pairs, gts.Label{Key: As[string](s, e.Key, what+" whose keys are strings"), Value: As[string](s, e.Value, what+" whose values are strings")})
	}
	return gts.NewLabels(pairs...)
}

// AsSeries returns the series among values, each of which is one or a list of them.
func (s *Stack) AsSeries(values ...any) (all []*Series) {
	for _, v := range values {
		items := []any{v}
		if list, ok := v.(*List); ok {
			items = list.Items
		}
		s.Alloc(len(items), 8)
		for _, item := range items {
			all = append(all, As[*Series](s, item, "a GTS or a list of them"))
		}
	}
	return all
}

// Each pops a value of that type, or a list of them, and pushes what f makes of it, or the list of what f makes of each.
func Each[T any](s *Stack, what string, f func(T) any) {
	v := s.need(what)
	list, ok := v.(*List)
	if !ok {
		s.Push(f(As[T](s, v, what)))
		return
	}
	results := make([]any, len(list.Items))
	for i, item := range list.Items[:len(results):len(results)] {
		results[i] = f(As[T](s, item, what))
		if results[i] == nil || !same(results[i], item) {
			s.Keep(results[i])
		}
	}
	s.Push(NewList(results...))
}

func same(a, b any) bool {
	switch a.(type) {
	case *Series, *Encoder:
		return a == b
	}
	return false
}

// EachSeries is Each for series.
func (s *Stack) EachSeries(f func(*Series) any) { Each(s, "a GTS or a list of them", f) }

// Mutable fails the function if a list, a map or a set has been made immutable.
func (s *Stack) Mutable(v any) {
	list, _ := v.(*List)
	m, _ := v.(*Map)
	if set, _ := v.(*Set); (list != nil && list.Frozen) || (m != nil && m.Frozen) || (set != nil && set.Frozen) {
		s.Failf("cannot change an immutable %s", TypeOf(v))
	}
}
