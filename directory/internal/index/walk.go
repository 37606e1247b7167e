package index

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/internal/base/memory"
)

const (
	// bulkPerStep is how many members an operation on whole bitmaps handles in the time of one step.
	bulkPerStep = 64
	// leaseUnit is what a walk's lease grows by. A walk that holds less leases nothing.
	leaseUnit = 64 << 10
)

// Access is what a long read of an index works with.
type Access struct {
	// Lock must keep changes out. It is taken for a slice of the work at a time, and never while a pattern runs.
	Lock sync.Locker
	// Lease is grown to cover what the read holds.
	Lease *memory.Lease
}

// walk is one read of an index that pauses, so that the index may change between its slices.
//
// A pause can free any slot, and fill it again. But a series that stays as it is keeps its slot, its set and its pairs, so
// whatever a walk works out from slots is true of those series. The index tells the walk which the others are.
//
// Its methods need the lock, unless they say otherwise, and those that take steps may let go of it meanwhile.
type walk struct {
	x      *Index
	ctx    context.Context
	access Access
	app    string
	steps  int
	// pauseAt is the step at which the slice ends.
	pauseAt int
	// pauses counts the times that it has let go of the lock.
	pauses int
	// held is the bytes that it holds beside its bitmaps.
	held int
	// err is why it has stopped. Every later step fails.
	err error

	// lastSlot is the highest slot that a series had had when it began.
	lastSlot uint32
	// The index changes the fields below.
	// replaced is the slots up to lastSlot that have been given to new series.
	replaced roaring.Bitmap
	// edited is the series of app whose attributes have been set.
	edited roaring.Bitmap
	// next, within the list of a set, is the series to visit next.
	next uint32
	// scope, if not nil, is some sets. Those that are removed leave it.
	scope *roaring.Bitmap
}

// walks is those that are under way.
type walks struct {
	mu  sync.Mutex
	all []*walk
}

func (ws *walks) each(tell func(*walk)) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.all {
		tell(w)
	}
}

// beginWalk returns a walk that must be ended. The lock must be held.
func (x *Index) beginWalk(ctx context.Context, access Access, app string) *walk {
	w := &walk{x: x, ctx: ctx, access: access, app: app, pauseAt: x.sliceSteps, lastSlot: x.series.last}
	x.walks.mu.Lock()
	defer x.walks.mu.Unlock()
	x.walks.all = append(x.walks.all, w)
	return w
}

// end does not need the lock.
func (w *walk) end() {
	ws := &w.x.walks
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.all = slices.DeleteFunc(ws.all, func(other *walk) bool { return other == w })
}

// isOld reports whether a slot holds a series that it held when the walk began.
func (w *walk) isOld(slot uint32) bool {
	return slot <= w.lastSlot && w.x.series.at(slot).set != 0 && !w.replaced.Contains(slot)
}

// step counts work that is done, pauses if that ends a slice, and reports whether to go on.
func (w *walk) step(n int) bool {
	w.steps += n
	if w.steps >= w.pauseAt {
		w.pause(w.giveWay)
	}
	return w.err == nil
}

// pause does some work without the lock, unless the walk has stopped. An error stops it.
func (w *walk) pause(work func() error) {
	if w.err != nil {
		return
	}
	w.pauses++
	w.pauseAt = w.steps + w.x.sliceSteps
	w.access.Lock.Unlock()
	defer w.access.Lock.Lock()
	w.err = work()
}

// giveWay lets other goroutines run, which a crowd of walks would otherwise keep waiting for 10 ms each.
// The lock must not be held.
func (w *walk) giveWay() error {
	runtime.Gosched()
	if err := w.ctx.Err(); err != nil {
		return err
	}
	return w.cover()
}

// cover leases what the walk holds. The lock must not be held.
func (w *walk) cover() error {
	// It has a few bitmaps at a time, in which a member takes two bytes at most, and a slot one bit.
	bitmaps := min(2*w.steps, int(w.lastSlot)/2)
	return w.access.Lease.Cover(w.ctx, int64(bitmaps+w.held)/leaseUnit*leaseUnit)
}

// each visits the members of a bitmap, a step each, until visit returns false. The bitmap may be the index's own:
// a member that it has throughout is visited once.
func (w *walk) each(members *roaring.Bitmap, visit func(member uint32) bool) {
	it := members.Iterator()
	for it.HasNext() {
		member := it.Next()
		pauses := w.pauses
		if !visit(member) || !w.step(1) {
			return
		}
		if w.pauses != pauses {
			it = members.Iterator()
			it.AdvanceIfNeeded(member + 1)
		}
	}
}

// eachOfSet visits the series of a set, a step each.
func (w *walk) eachOfSet(set uint32, visit func(slot uint32)) {
	w.next = w.x.sets.at(set).first
	for w.next != 0 {
		slot := w.next
		w.next = w.x.series.at(slot).next
		visit(slot)
		if !w.step(1) {
			return
		}
	}
}
