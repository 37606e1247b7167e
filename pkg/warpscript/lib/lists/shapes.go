package lists

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func shapes() []ws.Function {
	return []ws.Function{
		{Name: "FLATTEN", Signature: "LIST → LIST | value → value", Help: "Replaces each list in a list, at any depth, with its items.",
			Example: "[ 1 [ 2 [ 3 ] ] ] FLATTEN", Gives: "[[1,2,3]]", Run: func(s *ws.Stack) {
				if _, ok := s.Peek(0).(*ws.List); ok {
					s.Push(ws.NewList(flatten(s, s.List("a list"))...))
				}
			}},
		{Name: "SHAPE", Signature: "LIST fast:BOOLEAN? → LIST", Help: "Gives the size of nested lists at each depth. Unless fast, it fails if they differ at one depth.",
			Example: "[ [ 1 2 3 ] [ 4 5 6 ] ] SHAPE", Gives: "[[2,3]]", Run: func(s *ws.Stack) {
				fast := ws.Optional(s, false)
				s.Push(ws.ListOf(shapeOf(s, s.List("a list"), fast)))
			}},
		{Name: "CHECKSHAPE", Signature: "LIST → BOOLEAN", Help: "Says whether nested lists have one size at each depth.",
			Example: "[ [ 1 2 ] [ 3 ] ] CHECKSHAPE", Gives: "[false]", Run: func(s *ws.Stack) {
				list := s.List("a list")
				s.Push(hasShape(s, list, shapeOf(s, list, true)))
			}},
		{Name: "HULLSHAPE", Signature: "LIST → LIST", Help: "Gives the largest size of nested lists at each depth.",
			Example: "[ [ 1 ] [ 2 3 4 ] ] HULLSHAPE", Gives: "[[2,3]]", Run: func(s *ws.Stack) { s.Push(ws.ListOf(hull(s, nil, s.List("a list"), 0))) }},
		{Name: "RESHAPE", Signature: "LIST shape:LIST → LIST", Help: "Flattens a list, and nests its items to have those sizes.",
			Example: "[ 1 2 3 4 ] [ 2 2 ] RESHAPE", Gives: "[[[1,2],[3,4]]]", Run: reshape},
		{Name: "PERMUTE", Signature: "LIST axes:LIST fast:BOOLEAN? → LIST", Help: "Puts the axes of nested lists in another order. Fast skips the check of their shape.",
			Example: "[ [ 1 2 ] [ 3 4 ] ] [ 1 0 ] PERMUTE", Gives: "[[[1,3],[2,4]]]", Run: permute},
	}
}

// flatten counts before it copies, so that the result is allocated once.
func flatten(s *ws.Stack, list *ws.List) []any {
	count := 0
	eachLeaf(s, list, 0, func(any) {
		count++
		s.Fit(count * itemBytes)
	})
	s.Alloc(count, itemBytes)
	items := make([]any, 0, count)
	eachLeaf(s, list, 0, func(item any) { items = append(items, item) })
	return items
}

// eachLeaf visits the items that are no lists, at any depth.
func eachLeaf(s *ws.Stack, list *ws.List, depth int, visit func(any)) {
	s.Nest(depth)
	for _, item := range list.Items {
		if inner, ok := item.(*ws.List); ok {
			eachLeaf(s, inner, depth+1, visit)
		} else {
			visit(item)
		}
	}
}

// shapeOf returns the size of the first list at each depth, which unless fast must be that of the others.
func shapeOf(s *ws.Stack, list *ws.List, fast bool) (shape []int64) {
	for first := list; first != nil; {
		s.Nest(len(shape))
		if shape = append(shape, int64(len(first.Items))); len(first.Items) == 0 {
			break
		}
		first, _ = first.Items[0].(*ws.List)
	}
	if !fast && !hasShape(s, list, shape) {
		s.Failf("expects nested lists that have one size at each depth")
	}
	return shape
}

func hasShape(s *ws.Stack, v any, shape []int64) bool {
	s.Tick()
	list, ok := v.(*ws.List)
	if !ok || len(shape) == 0 {
		return !ok && len(shape) == 0
	}
	return int64(len(list.Items)) == shape[0] && !slices.ContainsFunc(list.Items, func(item any) bool { return !hasShape(s, item, shape[1:]) })
}

func hull(s *ws.Stack, sizes []int64, list *ws.List, depth int) []int64 {
	if s.Nest(depth); depth == len(sizes) {
		sizes = append(sizes, 0)
	}
	sizes[depth] = max(sizes[depth], int64(len(list.Items)))
	for _, item := range list.Items {
		if inner, ok := item.(*ws.List); ok {
			sizes = hull(s, sizes, inner, depth+1)
		}
	}
	return sizes
}

func reshape(s *ws.Stack) {
	shape, items := s.List("a shape").Items, flatten(s, s.List("a list"))
	for _, v := range slices.Backward(shape) {
		size := ws.As[int64](s, v, "a shape of longs")
		if size <= 0 || int64(len(items))%size != 0 {
			s.Failf("expects a shape whose sizes multiply to the number of items")
		}
		s.Alloc(len(items)/int(size), 4*itemBytes)
		var groups []any
		for group := range slices.Chunk(items, int(size)) {
			groups = append(groups, ws.NewList(group...))
		}
		items = groups
	}
	if len(items) != 1 {
		s.Failf("expects a shape whose sizes multiply to the number of items")
	} else if len(shape) == 0 {
		s.Push(ws.NewList(items...))
	} else {
		s.Push(items[0])
	}
}

func permute(s *ws.Stack) {
	fast, axes, tensor := ws.Optional(s, false), s.List("axes").Items, s.List("a list")
	shape := shapeOf(s, tensor, fast)
	if len(axes) == 0 || len(axes) > len(shape) {
		s.Failf("expects from 1 to %d axes, and got %d", len(shape), len(axes))
	}
	// path is where the item that is being placed lies in the tensor.
	path, order := make([]any, len(axes)), make([]int64, len(axes))
	for i, v := range axes {
		axis := ws.As[int64](s, v, "axes that are longs")
		if axis < 0 || axis >= int64(len(axes)) || path[axis] != nil {
			s.Failf("expects each axis from 0 to %d once", len(axes)-1)
		}
		order[i], path[axis] = axis, axis
	}
	var build func(order []int64) any
	build = func(order []int64) any {
		if len(order) == 0 {
			return follow(s, tensor, path)
		}
		s.Alloc(3+int(shape[order[0]]), itemBytes)
		items := make([]any, shape[order[0]])
		for i := range items {
			path[order[0]] = int64(i)
			items[i] = build(order[1:])
		}
		return ws.NewList(items...)
	}
	s.Push(build(order))
}
