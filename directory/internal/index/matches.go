package index

import (
	"math"
	"slices"
	"unsafe"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/pkg/keys"
)

const (
	slotBytes  = 4
	matchBytes = int(unsafe.Sizeof(Match{}))
)

// Match is a series that has been found. Once the lock has been let go of, its Ref may stand for another, or for none.
type Match struct {
	ID  keys.ID
	Ref Ref
}

// Matches is what a search has found, in about a bit for each series. It is for one goroutine, which must not hold the lock.
type Matches struct {
	// Tested is how many series were tested against a selector.
	Tested int

	walk  *walk
	slots roaring.Bitmap
}

// add leaves out a series that is newer than the search. So one that is deleted and added again is not found twice.
func (m *Matches) add(slot uint32) {
	if m.walk.isOld(slot) {
		m.slots.Add(slot)
	}
}

// Len returns the number of matches.
func (m *Matches) Len() int64 { return int64(m.slots.GetCardinality()) }

// Close lets the index forget the search.
func (m *Matches) Close() { m.walk.end() }

// InRowOrder passes over skip matches, and hands take the next count, a run at a time, without the lock.
// It leaves out those that have been removed. A run is good until take returns.
//
// Rows are ordered by salt first. So it holds four bytes for each match of the salts that it needs, and the matches of one salt.
func (m *Matches) InRowOrder(layout keys.Layout, skip, count int64, take func(run []Match) error) error {
	w := m.walk
	w.access.Lock.Lock()
	defer w.access.Lock.Unlock()

	groups, skip := m.groups(layout, skip, count)
	var group []Match
	var sorter rowSorter
	for _, slots := range groups {
		group = w.appendMatches(group[:0], slots)
		w.pause(func() error {
			run := sorter.sorted(layout, group)
			run = run[min(skip, int64(len(run))):]
			run = run[:min(count, int64(len(run)))]
			skip = 0
			count -= int64(len(run))
			return take(run)
		})
	}
	return w.err
}

// InAnyOrder is InRowOrder for all the matches, as they lie in memory.
func (m *Matches) InAnyOrder(take func(run []Match) error) error {
	w := m.walk
	w.access.Lock.Lock()
	defer w.access.Lock.Unlock()

	var run []Match
	m.eachSlice(func(slots []uint32) {
		run = w.appendMatches(run[:0], slots)
		w.pause(func() error { return take(run) })
	})
	return w.err
}

// eachSlice visits the slots of the matches, so many as a walk takes between pauses at a time, until the walk stops.
func (m *Matches) eachSlice(visit func(slots []uint32)) {
	slots := make([]uint32, min(int64(m.walk.x.sliceSteps), m.Len()))
	it := m.slots.ManyIterator()
	for n := it.NextMany(slots); n > 0 && m.walk.err == nil; n = it.NextMany(slots) {
		visit(slots[:n])
	}
}

// groups returns the slots of the wanted matches, and of some before and after them, in groups that follow one another
// in row order. It also returns how many of the first group are to be skipped.
func (m *Matches) groups(layout keys.Layout, skip, count int64) (groups [][]uint32, skipFirst int64) {
	w := m.walk
	if m.Len() <= int64(w.x.sliceSteps) {
		return [][]uint32{m.slots.ToArray()}, skip
	}
	var sizes [math.MaxUint8 + 1]int
	m.eachWithSalt(layout, func(_ uint32, salt byte) { sizes[salt]++ })

	first := 0
	for first < len(sizes) && int64(sizes[first]) <= skip {
		skip -= int64(sizes[first])
		first++
	}
	end := first
	total := 0
	for end < len(sizes) && int64(total)-skip < count {
		total += sizes[end]
		end++
	}
	if total == 0 {
		return nil, 0
	}

	w.held = total*slotBytes + 2*slices.Max(sizes[first:end])*matchBytes
	w.pause(w.cover)
	if w.err != nil {
		return nil, 0
	}
	var bySalt [len(sizes)][]uint32
	for salt := first; salt < end; salt++ {
		bySalt[salt] = make([]uint32, 0, sizes[salt])
	}
	m.eachWithSalt(layout, func(slot uint32, salt byte) {
		if bySalt[salt] != nil {
			bySalt[salt] = append(bySalt[salt], slot)
		}
	})
	return bySalt[first:end], skip
}

// eachWithSalt visits the matches that have not been removed.
func (m *Matches) eachWithSalt(layout keys.Layout, visit func(slot uint32, salt byte)) {
	w := m.walk
	m.eachSlice(func(slots []uint32) {
		w.x.prefetchSeries(slots)
		for _, slot := range slots {
			if w.isOld(slot) {
				visit(slot, layout.Salt(w.x.series.at(slot).id))
			}
		}
		w.step(len(slots))
	})
}

// appendMatches appends those of some series that have not been removed.
func (w *walk) appendMatches(matches []Match, slots []uint32) []Match {
	matches = slices.Grow(matches, len(slots))
	for some := range slices.Chunk(slots, w.x.sliceSteps) {
		w.x.prefetchSeries(some)
		for _, slot := range some {
			if w.isOld(slot) {
				matches = append(matches, Match{ID: w.x.series.at(slot).id, Ref: Ref(slot)})
			}
		}
		if !w.step(len(some)) {
			break
		}
	}
	return matches
}
