package geo

import (
	"cmp"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// disjoint returns the cells that no other holds, in the order of their codes, where a cell's parts lie side by side.
func disjoint(cells []cell) []cell {
	cells = slices.Clone(cells)
	slices.SortFunc(cells, func(a, b cell) int { return cmp.Or(cmp.Compare(a.corner(), b.corner()), a.level()-b.level()) })
	kept := cells[:0]
	for _, c := range cells {
		if len(kept) == 0 || !kept[len(kept)-1].holds(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// merged is disjoint, with each full set of 16 parts replaced by their whole.
func merged(cells []cell) (out []cell) {
	for _, c := range disjoint(cells) {
		for c.level() > 1 && c == c.parent().child(15) && len(out) >= 15 && areFirstParts(out[len(out)-15:], c.parent()) {
			out, c = out[:len(out)-15], c.parent()
		}
		out = append(out, c)
	}
	return out
}

func areFirstParts(cells []cell, whole cell) bool {
	for i, c := range cells {
		if c != whole.child(i) {
			return false
		}
	}
	return true
}

// common returns the cells of each that lie within the other. Both are disjoint, and so is the result.
func common(a, b []cell) (both []cell) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].holds(b[0]):
			both, b = append(both, b[0]), b[1:]
		case b[0].holds(a[0]):
			both, a = append(both, a[0]), a[1:]
		case a[0].corner() < b[0].corner():
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return both
}

// refined splits cells until each lies wholly in or wholly out of the other, disjoint, ones. It keeps those out, and those in if asked.
func refined(s *ws.Stack, cells, other []cell, keepInside bool) (out []cell) {
	var visit func(c cell)
	visit = func(c cell) {
		i, _ := slices.BinarySearchFunc(other, c, func(o, c cell) int { return cmp.Compare(o.last(), c.corner()) })
		apart := i == len(other) || other[i].corner() > c.last()
		if !apart && !other[i].holds(c) {
			for part := range 16 {
				visit(c.child(part))
			}
		} else if apart || keepInside {
			out = append(out, c)
			fit(s, len(out))
		}
	}
	for _, c := range cells {
		visit(c)
	}
	return out
}

// fold pops two shapes or a list of them, and pushes what they combine to.
func fold(combine func(a, b []cell) []cell) func(*ws.Stack) {
	return func(s *ws.Stack) {
		var shapes []any
		if ws.Is[*ws.List](s) {
			shapes = s.List("shapes").Items
		} else {
			shapes = []any{popShape(s), popShape(s)}
		}
		// By halves, so that no cell is handled more often than the logarithm of their number.
		var all func(shapes []any) []cell
		all = func(shapes []any) []cell {
			if len(shapes) == 0 {
				return nil
			} else if len(shapes) == 1 {
				return slices.Clone(ws.As[*Shape](s, shapes[0], "a list of shapes").cells)
			}
			cells := combine(all(shapes[:len(shapes)/2]), all(shapes[len(shapes)/2:]))
			s.Fit(32 * len(cells))
			return cells
		}
		pushShape(s, all(shapes))
	}
}

// clusters returns the cells in groups that are joined by their sides. The date line and the poles join nothing.
func clusters(s *ws.Stack, shape *Shape) (groups [][]cell) {
	s.Alloc(shape.Len(), 64)
	leader := make([]int, shape.Len())
	for i := range leader {
		leader[i] = i
	}
	root := func(i int) int {
		for ; leader[i] != i; i = leader[i] {
			leader[i] = leader[leader[i]]
		}
		return i
	}
	for i, c := range shape.cells {
		s.Tick()
		y, x, side := c.square()
		for _, near := range [][2]int64{{y, x}, {y + side, x}, {y - side, x}, {y, x + side}, {y, x - side}} {
			if min(near[0], near[1]) < 0 || max(near[0], near[1]) >= gridSize {
				continue
			} else if j := shape.find(positionAt(near[0], near[1]), c.level()); j >= 0 {
				a, b := root(i), root(j)
				leader[max(a, b)] = min(a, b)
			}
		}
	}
	group := make([]int, shape.Len())
	for i, c := range shape.cells {
		if root(i) == i {
			group[i], groups = len(groups), append(groups, nil)
		}
		groups[group[root(i)]] = append(groups[group[root(i)]], c)
	}
	return groups
}

func setFunctions() []ws.Function {
	const several, names = "a:GEOSHAPE b:GEOSHAPE → GEOSHAPE | LIST → GEOSHAPE", " true GEOSHAPE->"
	return []ws.Function{
		{Name: "GEO.UNION", Signature: several, Help: "Gives what lies in any of some shapes.",
			Example: "[ 'a' ] ->GEOSHAPE [ 'a1' 'b2' ] ->GEOSHAPE GEO.UNION" + names, Gives: `[["a","b2"]]`,
			Run: fold(func(a, b []cell) []cell { return merged(append(a, b...)) })},
		{Name: "GEO.INTERSECTION", Signature: several, Help: "Gives what lies in all of some shapes.",
			Example: "[ 'a' ] ->GEOSHAPE [ 'a1' 'b2' ] ->GEOSHAPE GEO.INTERSECTION" + names, Gives: `[["a1"]]`,
			Run: fold(func(a, b []cell) []cell { return common(disjoint(a), disjoint(b)) })},
		{Name: "GEO.DIFFERENCE", Signature: "a:GEOSHAPE b:GEOSHAPE → GEOSHAPE", Help: "Gives what lies in the first shape and not in the second.",
			Example: "[ 'a1' 'b2' ] ->GEOSHAPE [ 'a' ] ->GEOSHAPE GEO.DIFFERENCE" + names, Gives: `[["b2"]]`, Run: func(s *ws.Stack) {
				b, a := popShape(s), popShape(s)
				pushShape(s, refined(s, merged(a.cells), merged(b.cells), false))
			}},
		{Name: "GEO.NORMALIZE", Signature: "a:GEOSHAPE b:GEOSHAPE → a:GEOSHAPE b:GEOSHAPE", Help: "Splits the cells of two shapes so that they have the same ones where they overlap.",
			Example: "[ 'a' ] ->GEOSHAPE [ 'a1' ] ->GEOSHAPE GEO.NORMALIZE DROP GEOSHAPE-> SIZE", Gives: "[16]", Run: func(s *ws.Stack) {
				b, a := disjoint(popShape(s).cells), disjoint(popShape(s).cells)
				pushShape(s, refined(s, a, b, true))
				pushShape(s, refined(s, b, a, true))
			}},
		{Name: "GEO.OPTIMIZE", Signature: "GEOSHAPE resolution:LONG → GEOSHAPE", Help: "Gives a shape in as few cells as it can have. A resolution other than 0 also widens each finer cell to that one.",
			Example: "[ 'a12' 'a13' ] ->GEOSHAPE 4 GEO.OPTIMIZE" + names, Gives: `[["a1"]]`, Run: func(s *ws.Stack) {
				level, cells := cmp.Or(popLevel(s, 0), finest), merged(popShape(s).cells)
				for i, c := range cells {
					cells[i] = cellAt(c.corner(), min(level, c.level()))
				}
				pushShape(s, cells)
			}},
		{Name: "GEOSPLIT", Signature: "GEOSHAPE → LIST", Help: "Gives the connected parts of a shape. Cells that touch only at a corner are apart.",
			Example: "[ '0' '1' 'f' ] ->GEOSHAPE GEOSPLIT SIZE", Gives: "[2]", Run: func(s *ws.Stack) {
				parts := ws.NewList()
				for _, cells := range clusters(s, popShape(s)) {
					parts.Items = append(parts.Items, newShape(cells))
				}
				s.Push(parts)
			}},
		{Name: "GEOSHIFT", Signature: "GEOSHAPE meridian:NUMBER? north:NUMBER east:NUMBER resolution:LONG → GEOSHAPE",
			Help:    "Moves a shape by degrees, rounded to cells of a resolution, or with 0 to its finest cells. What lies over 90° from the meridian goes south instead of north.",
			Example: "[ 'c' ] ->GEOSHAPE 45 90 0 GEOSHIFT" + names, Gives: `[["f"]]`, Run: shift},
	}
}
