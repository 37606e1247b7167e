package lists

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func selections() []ws.Function {
	return []ws.Function{
		{Name: "RANGE", Signature: "[ stop ] → LIST | [ start stop ] → LIST | [ start stop step ] → LIST",
			Help:    "Gives the numbers from start, or 0, up to but without stop.",
			Example: "[ 1 8 3 ] RANGE", Gives: "[[1,4,7]]", Run: numbers},
		{Name: "SUBLIST", Signature: "LIST [ first last ] → LIST | LIST indexes:LIST → LIST | LIST first:LONG last:LONG? step:LONG? → LIST",
			Help:    "Gives the items from one index to another, both included, or those at a list of indexes that is not two long. A negative index counts from the end.",
			Example: "[ 'a' 'b' 'c' 'd' ] [ 1 -2 ] SUBLIST", Gives: `[["b","c"]]`, Run: sublist},
		{Name: "NONNULL", Signature: "LIST → LIST", Help: "Gives a list without its NULLs.",
			Example: "[ 1 NULL 2 ] NONNULL", Gives: "[[1,2]]", Run: func(s *ws.Stack) {
				s.Push(ws.NewList(slices.DeleteFunc(cloneItems(s, s.List("a list").Items).Items, func(v any) bool { return v == nil })...))
			}},
		{Name: "UNIQUE", Signature: "LIST → LIST", Help: "Gives each item of a list once, in the order of their hashes.",
			Example: "[ 2 1 2 ] UNIQUE", Gives: "[[1,2]]", Run: func(s *ws.Stack) { s.Push(ws.NewList(addAll(s, ws.NewSet(), s.List("a list").Items).Items()...)) }},
		{Name: "ZIP", Signature: "lists:LIST → LIST", Help: "Gives a list of the first items of some lists, one of the second items, and so on. A list of one item is repeated.",
			Example: "[ [ 1 2 ] [ 'a' ] ] ZIP", Gives: `[[[1,"a"],[2,"a"]]]`, Run: zip},
	}
}

func numbers(s *ws.Stack) {
	args := s.List("a list of one to three numbers").Items
	if len(args) < 1 || len(args) > 3 {
		s.Failf("expects a list of one to three numbers, and got %d", len(args))
	}
	given := [3]int64{0, 0, 1}
	for i, v := range args {
		given[i] = s.AsLong(v, "a bound or a step")
	}
	start, stop, step := given[0], given[1], given[2]
	if len(args) == 1 {
		start, stop = 0, start
	} else if step <= 0 {
		s.Expect("a step above 0", step)
	}
	n := 0
	if start < stop {
		n = int(min((uint64(stop-start)-1)/uint64(step)+1, 1<<40))
	}
	s.Alloc(n, itemBytes+8)
	items := make([]any, n)
	for i := range items {
		s.Tick()
		items[i] = start + int64(i)*step
	}
	s.Push(ws.NewList(items...))
}

func sublist(s *ws.Stack) {
	indexes := ws.Optional[*ws.List](s, nil)
	var bounds []int64
	for indexes == nil && len(bounds) < 3 && !ws.Is[*ws.List](s) {
		bounds = slices.Insert(bounds, 0, s.Truncated("an index"))
	}
	items := s.List("a list").Items
	fromEnd := func(index int64) int64 {
		if index < 0 {
			return index + int64(len(items))
		}
		return index
	}
	switch {
	case indexes == nil:
		first, last, step := fromEnd(bounds[0]), max(int64(len(items)-1), bounds[0]), int64(1)
		if len(bounds) > 1 {
			last = fromEnd(bounds[1])
		}
		if len(bounds) > 2 {
			step = bounds[2]
		} else if first > last {
			step = -1
		}
		s.Push(stride(s, items, first, last, step))
	case len(indexes.Items) == 2:
		a, b := fromEnd(ws.As[int64](s, indexes.Items[0], "an index (LONG)")), fromEnd(ws.As[int64](s, indexes.Items[1], "an index (LONG)"))
		s.Push(stride(s, items, min(a, b), max(a, b), 1))
	default:
		picked := cloneItems(s, indexes.Items)
		for i, index := range picked.Items {
			picked.Items[i] = items[indexIn(s, index, len(items))]
		}
		s.Push(picked)
	}
}

// stride returns the items at first, first+step and so on as far as last, leaving out the indexes that a list does not have.
func stride(s *ws.Stack, items []any, first, last, step int64) *ws.List {
	picked, low, high := ws.NewList(), max(0, min(first, last)), min(int64(len(items)-1), max(first, last))
	if low > high {
		return picked
	} else if step == 0 || (step > 0 && first > last) || (step < 0 && first < last) {
		s.Failf("cannot go from index %d to %d by steps of %d", first, last, step)
	}
	// Distances are unsigned, since they may be beyond the range of a long.
	width, skipped := uint64(step), uint64(low-first)
	if step < 0 {
		width, skipped = -width, uint64(first-high)
	}
	s.Alloc(int(uint64(high-low)/width), itemBytes)
	for offset := (width - skipped%width) % width; offset <= uint64(high-low); offset += width {
		if step > 0 {
			picked.Items = append(picked.Items, items[low+int64(offset)])
		} else {
			picked.Items = append(picked.Items, items[high-int64(offset)])
		}
	}
	return picked
}

func zip(s *ws.Stack) {
	var columns [][]any
	length := 1
	for _, v := range s.List("a list of lists").Items {
		column := ws.As[*ws.List](s, v, "a list of lists").Items
		if n := len(column); n == 0 || (n > 1 && length > 1 && n != length) {
			s.Failf("expects lists of one item or of the same number of items, and got one of %d", n)
		}
		columns, length = append(columns, column), max(length, len(column))
	}
	s.Alloc(length, (4+len(columns))*itemBytes)
	rows := make([]any, length)
	for i := range rows {
		s.Tick()
		row := make([]any, len(columns))
		for j, column := range columns {
			row[j] = column[i%len(column)]
		}
		rows[i] = ws.NewList(row...)
	}
	s.Push(ws.NewList(rows...))
}
