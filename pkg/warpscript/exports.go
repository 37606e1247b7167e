package warpscript

import (
	"maps"
	"slices"
)

// VariableNames returns the names of the variables, in the order of their hashes.
func (s *Stack) VariableNames() []any {
	return NewSet(ListOf(slices.Sorted(maps.Keys(s.Variables))).Items...).Items()
}

// pushExports pushes the map of the variables that EXPORT has named, if any, whatever the limit on depth.
func (s *Stack) pushExports() {
	if s.Exports == nil || s.Exports.Len() == 0 {
		return
	}
	names, exported := s.Exports.Items(), NewHashMap()
	if s.Exports.Has(nil) {
		names = s.VariableNames()
	}
	for _, name := range names {
		exported.Put(name, s.Variables[name.(string)].Any())
	}
	s.values, s.Exports = append(s.values, SlotOf(exported)), nil
}
