package gts

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/internal/base/kernel"
)

const (
	// lateRun is how many late points are moved to their places at a time.
	lateRun = 64
	// movesForEach is how many moves for each point are cheaper than a full sort.
	movesForEach = 16
)

// Sort orders the points by time. Of those that share a timestamp it keeps the one appended last.
// It is quickest where a few points came a little late, as they do over several connections.
func (ps *Points) Sort() {
	movesLeft := movesForEach * ps.Len()
	for at := firstLate(ps.Times, 1); at < ps.Len(); at = firstLate(ps.Times, at) {
		if ps.hasPlaces() || movesLeft < 0 {
			ps.sortFully()
			return
		}
		late, moves, repeats := ps.placeLate(at)
		if repeats {
			ps.sortFully()
			return
		}
		at += late
		movesLeft -= moves
	}
}

// firstLate returns the first index, from one above 0 on, whose time is not after that before it, or one past the last.
func firstLate(times []int64, from int) int {
	for from < len(times) && times[from-1] < times[from] {
		from++
	}
	return from
}

// placeLate merges the rising run of late points at an index into those before it, which are sorted. It returns how many it has placed,
// and how many points it has moved. Points with one timestamp, which it reports, keep their order.
func (ps *Points) placeLate(at int) (late, moves int, repeats bool) {
	var times [lateRun]int64
	var shapes [lateRun]Shape
	var values [lateRun]uint64
	rising := firstLate(ps.Times[:min(ps.Len(), at+lateRun)], at+1)
	for ; at+late < rising && ps.Times[at+late] <= ps.Times[at-1]; late++ {
		times[late], shapes[late], values[late] = ps.Times[at+late], ps.Shapes[at+late], ps.Values[at+late]
	}

	from, to := at-1, at+late-1
	for i := late - 1; i >= 0; i-- {
		for ; from >= 0 && ps.Times[from] > times[i]; from-- {
			ps.Times[to], ps.Shapes[to], ps.Values[to] = ps.Times[from], ps.Shapes[from], ps.Values[from]
			to--
		}
		repeats = repeats || (from >= 0 && ps.Times[from] == times[i])
		ps.Times[to], ps.Shapes[to], ps.Values[to] = times[i], shapes[i], values[i]
		to--
	}
	return late, at + late - 1 - to, repeats
}

func (ps *Points) sortFully() {
	order := make([]int, ps.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(ps.Times[a], ps.Times[b]), b-a) })
	order = slices.CompactFunc(order, func(a, b int) bool { return ps.Times[a] == ps.Times[b] })
	*ps = Points{
		Times: kernel.Pick(ps.Times, order), Shapes: kernel.Pick(ps.Shapes, order), Values: kernel.Pick(ps.Values, order),
		Positions: kernel.Pick(ps.Positions, order), Elevations: kernel.Pick(ps.Elevations, order), Blob: ps.Blob,
	}
}
