package frameworks

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

// sparse is how many series may be looked at for each point found before a heap is the cheaper way to find them.
const sparse = 32

// rows walks the ticks of some sorted series, and puts the points of each in a window.
type rows struct {
	*agg.Window
	// next has the next point of each member, and live the members that have one.
	next, live                   []int
	kinds                        []ws.Kind
	mixed, positions, elevations bool
}

// eachRow calls visit with the window set to each row, from the oldest. A tick that a series has twice makes two rows.
func eachRow(w *agg.Window, visit func()) {
	r, members := &rows{Window: w, next: make([]int, len(w.Row.Members))}, w.Row.Members
	tick := int64(math.MaxInt64)
	for k, g := range members {
		if g.Len() > 0 {
			r.live, tick, w.Kind = append(r.live, k), min(tick, g.Ticks[0]), cmp.Or(w.Kind, g.Kind)
			r.mixed, r.positions, r.elevations = r.mixed || g.Kind != w.Kind, r.positions || len(g.Positions) > 0, r.elevations || len(g.Elevations) > 0
		}
	}
	for credit := sparse * len(members); len(r.live) > 0 && credit > 0; credit += sparse*w.To - len(r.live) {
		r.start(tick)
		kept := r.live[:0]
		tick = math.MaxInt64
		for _, k := range r.live {
			if r.head(k) != w.Tick || r.take(k) {
				kept, tick = append(kept, k), min(tick, r.head(k))
			}
		}
		r.live = kept
		r.finish(visit)
	}
	waiting := &queue{r}
	for heap.Init(waiting); len(r.live) > 0; r.finish(visit) {
		// A member goes back only after the row, in case it has the tick again.
		r.start(r.head(r.live[0]))
		for len(r.live) > 0 && r.head(r.live[0]) == w.Tick {
			k := r.live[0]
			heap.Pop(waiting)
			r.take(k)
		}
		for _, k := range w.Row.Sources {
			if r.next[k] < members[k].Len() {
				r.live = append(r.live, k)
				heap.Fix(waiting, len(r.live)-1)
			}
		}
	}
}

func (r *rows) head(k int) int64 { return r.Row.Members[k].Ticks[r.next[k]] }

func (r *rows) start(tick int64) {
	r.Tick, r.Row.Sources, r.kinds = tick, r.Row.Sources[:0], r.kinds[:0]
	r.Ticks, r.Bits, r.Texts, r.Positions, r.Elevations = r.Ticks[:0], r.Bits[:0], r.Texts[:0], r.Positions[:0], r.Elevations[:0]
}

// take moves the next point of a member to the row, and reports whether it has more.
func (r *rows) take(k int) bool {
	g, i := r.Row.Members[k], r.next[k]
	v := g.Value(i)
	r.Row.Sources, r.Ticks, r.Bits = append(r.Row.Sources, k), append(r.Ticks, r.Tick), append(r.Bits, v.Bits)
	if r.mixed || v.Kind == ws.String {
		r.Texts, r.kinds = append(r.Texts, v.Text), append(r.kinds, v.Kind)
	}
	if r.positions {
		r.Positions = append(r.Positions, g.At(i).Position)
	}
	if r.elevations {
		r.Elevations = append(r.Elevations, g.At(i).Elevation)
	}
	r.next[k]++
	return i+1 < g.Len()
}

func (r *rows) finish(visit func()) {
	if r.To = len(r.Ticks); r.To == 0 { // a macro has changed the ticks
		return
	}
	if r.mixed {
		if r.Kind, r.Kinds = r.kinds[0], nil; slices.Min(r.kinds) != slices.Max(r.kinds) {
			r.Kinds = r.kinds
		}
	}
	visit()
}

// queue is a heap of the live members, by their next tick and then their place. It boxes nothing: a member is read
// before Pop, and appended before Fix.
type queue struct{ r *rows }

func (q *queue) Len() int { return len(q.r.live) }
func (q *queue) Less(i, j int) bool {
	a, b := q.r.live[i], q.r.live[j]
	return cmp.Or(cmp.Compare(q.r.head(a), q.r.head(b)), a-b) < 0
}
func (q *queue) Swap(i, j int) { q.r.live[i], q.r.live[j] = q.r.live[j], q.r.live[i] }
func (q *queue) Push(k any)    { q.r.live = append(q.r.live, k.(int)) }
func (q *queue) Pop() any {
	q.r.live = q.r.live[:len(q.r.live)-1]
	return nil
}
