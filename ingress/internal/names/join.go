package names

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/internal/storage/record"
)

// joinedBytes is about the size past which Joined starts another use for a name, so that each fits in a record.
const joinedBytes = 64 << 10

// Union returns the classes of all the parts, sorted by id.
func Union(parts ...*record.Classes) *record.Classes {
	type class struct {
		id   uint64
		name string
	}
	var all []class
	for _, part := range parts {
		for i, id := range part.IDs {
			all = append(all, class{id, part.Names[i]})
		}
	}
	slices.SortFunc(all, func(a, b class) int { return cmp.Compare(a.id, b.id) })
	all = slices.Compact(all)

	union := &record.Classes{Names: make([]string, len(all)), IDs: make([]uint64, len(all))}
	for i, c := range all {
		union.Names[i] = c.name
		union.IDs[i] = c.id
	}
	return union
}

// Joined returns uses of the same series, in a new slice: one for each name, unless it has very many classes.
// Names that came with the same classes share them.
func Joined(uses []Use) []Use {
	groups := groupByName(uses)
	joined := make([]Use, 0, len(groups))
	var unions unions
	for _, g := range groups {
		for parts := distinct(g.parts); len(parts) > 0; {
			n := fitInUse(parts)
			joined = append(joined, Use{Name: g.name, Classes: unions.of(parts[:n])})
			parts = parts[n:]
		}
	}
	return joined
}

// group is the classes of all the uses of a name.
type group struct {
	name  *Name
	parts []*record.Classes
}

func groupByName(uses []Use) []group {
	var groups []group
	indexOf := map[*Name]int{}
	all := make([]*record.Classes, len(uses))
	start := 0
	for i, u := range uses {
		all[i] = u.Classes
		if i+1 < len(uses) && uses[i+1].Name == u.Name {
			continue
		}
		run := slices.Clip(all[start : i+1])
		start = i + 1
		if index, known := indexOf[u.Name]; known {
			groups[index].parts = append(groups[index].parts, run...)
		} else {
			indexOf[u.Name] = len(groups)
			groups = append(groups, group{name: u.Name, parts: run})
		}
	}
	return groups
}

// distinct sorts parts, which it takes over, and leaves out those with the same ids as another.
func distinct(parts []*record.Classes) []*record.Classes {
	parts = slices.Compact(parts)
	slices.SortFunc(parts, func(a, b *record.Classes) int { return slices.Compare(a.IDs, b.IDs) })
	return slices.CompactFunc(parts, func(a, b *record.Classes) bool { return slices.Equal(a.IDs, b.IDs) })
}

// fitInUse returns how many of the first parts go into one use.
func fitInUse(parts []*record.Classes) int {
	size := 0
	for i, part := range parts {
		for _, class := range part.Names {
			size += len(class) + classOverhead
		}
		if i > 0 && size > joinedBytes {
			return i
		}
	}
	return len(parts)
}

// unions makes the Union of some parts once. The zero value is ready.
type unions struct {
	bySum map[uint64]union // of the first id of each part
}

type union struct {
	parts   []*record.Classes
	classes *record.Classes
}

func (u *unions) of(parts []*record.Classes) *record.Classes {
	if len(parts) == 1 {
		return parts[0]
	}
	var sum uint64
	for _, part := range parts {
		sum += part.IDs[0]
	}
	if known := u.bySum[sum]; slices.Equal(known.parts, parts) {
		return known.classes
	}
	if u.bySum == nil {
		u.bySum = map[uint64]union{}
	}
	classes := Union(parts...)
	u.bySum[sum] = union{parts: parts, classes: classes}
	return classes
}
