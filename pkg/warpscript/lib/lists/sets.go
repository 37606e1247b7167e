package lists

import ws "github.com/weftdb/weft/pkg/warpscript"

func sets() []ws.Function {
	const signature = "a:SET b:SET → SET"
	return []ws.Function{
		{Name: "UNION", Signature: signature, Help: "Gives the items that are in either set.",
			Example: "( 1 2 ) ( 2 3 ) UNION SET->", Gives: "[[1,2,3]]", Run: func(s *ws.Stack) {
				b, a := popSet(s), popSet(s)
				s.Push(addAll(s, addAll(s, ws.NewSet(), b.Items()), a.Items()))
			}},
		{Name: "INTERSECTION", Signature: signature, Help: "Gives the items that are in both sets.",
			Example: "( 1 2 ) ( 2 3 ) INTERSECTION SET->", Gives: "[[2]]", Run: func(s *ws.Stack) {
				b, a := popSet(s), popSet(s)
				s.Push(sift(s, b, a, true))
			}},
		{Name: "DIFFERENCE", Signature: signature, Help: "Gives the items of a that are not in b.",
			Example: "( 1 2 ) ( 2 3 ) DIFFERENCE SET->", Gives: "[[1]]", Run: func(s *ws.Stack) {
				b, a := popSet(s), popSet(s)
				s.Push(sift(s, a, b, false))
			}},
	}
}

// sift returns the items of a set that another has, or has not. It starts from a copy, whose size decides the result's order.
func sift(s *ws.Stack, set, other *ws.Set, shared bool) *ws.Set {
	items := set.Items()
	kept := addAll(s, ws.NewSet(), items)
	for _, item := range items {
		if s.Tick(); other.Has(item) != shared {
			kept.Remove(item)
		}
	}
	return kept
}
