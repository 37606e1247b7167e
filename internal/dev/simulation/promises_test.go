package simulation

import "slices"

// check holds a read that has just succeeded to the promises. h.mu must be held.
func (h *history) check(read *request) {
	series := read.series[0]
	writes := h.all(writing, series)
	deletes := h.all(deleting, series)
	earlierReads := slices.DeleteFunc(h.all(reading, series), func(r *request) bool { return !r.succeededBefore(read.began) })

	for _, write := range writes {
		shown := slices.Contains(read.points, write.number)
		switch {
		case shown && deletedBetween(deletes, write.ended, read.began):
			h.violate("%v shows %v, which had ended before a delete", read, write)
		case shown && hasGone(write, earlierReads):
			h.violate("%v shows %v, which an earlier read found gone", read, write)
		case !shown && storedBy(write, earlierReads) < read.began && !deletedBetween(deletes, write.safeFrom(), read.ended+1):
			h.violate("%v lacks %v, which no delete came after", read, write)
		}
	}
	if read.listed && !mayBeListed(read, writes, deletes) {
		h.violate("%v finds a series that was deleted after its last write", read)
	}
}

// all returns the requests of a kind that concern a series.
func (h *history) all(k kind, series int) []*request {
	var all []*request
	for _, r := range h.requests {
		if r.kind == k && slices.Contains(r.series, series) {
			all = append(all, r)
		}
	}
	return all
}

// deletedBetween reports whether a delete took effect after one step and before another.
func deletedBetween(deletes []*request, after, before int) bool {
	return slices.ContainsFunc(deletes, func(d *request) bool { return after < d.reachedMetadata && d.reachedMetadata < before })
}

// safeFrom returns the step up to which no delete may take a write's points: when it began, or last listed its series.
func (r *request) safeFrom() int {
	if r.reachedMetadata == never {
		return r.began
	}
	return r.reachedMetadata
}

// storedBy returns the step at which a write was acknowledged or first seen, or never.
func storedBy(write *request, reads []*request) int {
	step := never
	if write.succeededBefore(never) {
		step = write.ended
	}
	for _, r := range reads {
		if slices.Contains(r.points, write.number) {
			step = min(step, r.ended)
		}
	}
	return step
}

// hasGone reports whether a read that began after a write was stored lacked its point.
func hasGone(write *request, reads []*request) bool {
	stored := storedBy(write, reads)
	return slices.ContainsFunc(reads, func(r *request) bool { return stored < r.began && !slices.Contains(r.points, write.number) })
}

// mayBeListed reports whether some write was not over before a delete that the read must see.
func mayBeListed(read *request, writes, deletes []*request) bool {
	return slices.ContainsFunc(writes, func(write *request) bool { return !deletedBetween(deletes, write.ended, read.began) })
}
