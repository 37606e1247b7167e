package plasma

import (
	"context"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// entryBytes is what the roster takes for a series beside its name.
const entryBytes = 96

// roster holds each series that any socket follows, once, and gives it a number. A socket keeps only a set of numbers,
// so a thousand that follow the same series cost little more than one. It is safe for concurrent use.
type roster struct {
	memory *memory.Pool
	layout keys.Layout

	// mu guards the fields below.
	mu      sync.RWMutex
	numbers map[keys.ID]uint32
	entries []entry
	// unused is the numbers whose entries are empty.
	unused []uint32
	// leases has, for each app that has ever subscribed, the memory of its entries.
	leases map[string]*memory.Lease
}

// entry is a series, and how many sockets follow it. Its number is not used again until none does.
type entry struct {
	series *record.Series
	// asOf is an offset of its metadata partition, of which series reflects all that came before.
	asOf      int64
	followers int
}

func newRoster(pool *memory.Pool, layout keys.Layout) *roster {
	return &roster{memory: pool, layout: layout, numbers: map[keys.ID]uint32{}, leases: map[string]*memory.Lease{}}
}

func bytesOf(series ...*record.Series) int64 {
	return query.SeriesBytes(series...) + entryBytes*int64(len(series))
}

func (r *roster) leaseOf(app string) *memory.Lease {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.leases[app] == nil {
		r.leases[app] = r.memory.LastingLease(app)
	}
	return r.leases[app]
}

// follow counts a socket as a follower of some series of one app, but for those whose numbers it has already, and returns
// the numbers of all of them. The series are as of those ends of the metadata topic. It waits for memory if need be.
func (r *roster) follow(ctx context.Context, page []*record.Series, ends []int64, has *roaring.Bitmap) (*roaring.Bitmap, error) {
	lease := r.leaseOf(page[0].App)
	spare := bytesOf(page...)
	if err := lease.Grow(ctx, spare); err != nil {
		return nil, err
	}
	numbers := make([]uint32, len(page))

	r.mu.Lock()
	defer r.mu.Unlock()
	for i, series := range page {
		number, known := r.numbers[series.ID]
		if !known {
			number = r.newNumber(series.ID)
		}
		e := &r.entries[number]
		if asOf := ends[r.layout.Partition(series.ID)]; !known || asOf > e.asOf {
			if known {
				spare += bytesOf(e.series)
			}
			spare -= bytesOf(series)
			e.series = detached(series)
			e.asOf = asOf
		}
		if !has.Contains(number) {
			e.followers++
		}
		numbers[i] = number
	}
	lease.Shrink(spare)
	return roaring.BitmapOf(numbers...), nil
}

// detached returns a copy of a series that does not keep the rest of its page alive.
func detached(series *record.Series) *record.Series {
	copied := *series
	copied.Labels = slices.Clone(series.Labels)
	copied.Attributes = slices.Clone(series.Attributes)
	return &copied
}

// newNumber gives a series an empty entry. r.mu must be held.
func (r *roster) newNumber(id keys.ID) uint32 {
	number := uint32(len(r.entries))
	if last := len(r.unused) - 1; last >= 0 {
		number = r.unused[last]
		r.unused = r.unused[:last]
	} else {
		r.entries = append(r.entries, entry{})
	}
	r.numbers[id] = number
	return number
}

// unfollow undoes follow for some numbers.
func (r *roster) unfollow(numbers *roaring.Bitmap) {
	freed := map[string]int64{}
	r.mu.Lock()
	defer r.mu.Unlock()
	for number := range roaring.Values(numbers) {
		e := &r.entries[number]
		e.followers--
		if e.followers == 0 {
			freed[e.series.App] += bytesOf(e.series)
			delete(r.numbers, e.series.ID)
			r.unused = append(r.unused, number)
			*e = entry{}
		}
	}
	for app, bytes := range freed {
		r.leases[app].Shrink(bytes)
	}
	if len(r.numbers) == 0 { // a map does not shrink by itself
		r.numbers, r.entries, r.unused = map[keys.ID]uint32{}, nil, nil
	}
}

// lookup returns a series and its number if that is among some that the caller follows, and otherwise nil.
func (r *roster) lookup(id keys.ID, among *roaring.Bitmap) (*record.Series, uint32) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	number, known := r.numbers[id]
	if !known || !among.Contains(number) {
		return nil, 0
	}
	return r.entries[number].series, number
}

// series returns the one with a number that the caller follows.
func (r *roster) series(number uint32) *record.Series {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.entries[number].series
}

// overlap reports whether any of some ids has one of some numbers that the caller follows. It goes through the smaller set.
func (r *roster) overlap(ids map[keys.ID]struct{}, numbers *roaring.Bitmap) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if numbers.GetCardinality() < uint64(len(ids)) {
		for number := range roaring.Values(numbers) {
			if _, ok := ids[r.entries[number].series.ID]; ok {
				return true
			}
		}
		return false
	}
	for id := range ids {
		if number, known := r.numbers[id]; known && numbers.Contains(number) {
			return true
		}
	}
	return false
}
