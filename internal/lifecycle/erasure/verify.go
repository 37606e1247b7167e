package erasure

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// namedFailures is how many of the erasures that a pass leaves behind its error names.
const namedFailures = 10

// verifier checks that the table holds nothing of an erasure. It scans the cells themselves, since a read shows only
// that they are hidden.
type verifier struct {
	ledger  *Ledger
	table   table.Table
	layout  keys.Layout
	names   storedNames
	store   service.Store
	deletes *deletes.Publisher
	pacer   *pace.Pacer
}

// leftovers is the series of an erasure that the table is not done with.
type leftovers struct {
	// undeleted have not had its delete: the records that held it were lost.
	undeleted []keys.ID
	// unswept have a cell beneath its marker.
	unswept []keys.ID
	// named have a name from before it.
	named []keys.ID
}

// check is some series of one target of an erasure, and what a scan finds of them.
type check struct {
	erasure *Erasure
	target  record.Delete
	// markers holds the erasure's own on each series.
	markers map[keys.ID]*cells.Header
	left    leftovers
}

// checksOf cuts the targets of some erasures into groups that one scan can take.
func checksOf(erasures []Erasure, layout keys.Layout) [][]*check {
	var groups [][]*check
	room := 0
	for i := range erasures {
		for _, target := range erasures[i].targets(layout) {
			for ids := range slices.Chunk(target.IDs, checkSeries) {
				if len(ids) > room {
					groups = append(groups, nil)
					room = checkSeries
				}
				c := &check{erasure: &erasures[i], target: record.Delete{IDs: ids, Span: target.Span}, markers: map[keys.ID]*cells.Header{}}
				groups[len(groups)-1] = append(groups[len(groups)-1], c)
				room -= len(ids)
			}
		}
	}
	return groups
}

// removedOf returns those of some erasures of which the table holds nothing, and an error if there are others. Their deletes lie
// below ends and have been applied. Points written since are above their markers, and do not count.
// It has what it finds deleted or swept, for the next pass to see gone.
func (v *verifier) removedOf(ctx context.Context, erasures []Erasure, ends log.Offsets) ([]Erasure, error) {
	var failures []error // one that fails must not hold up the others
	failed := map[string]bool{}
	for _, group := range checksOf(erasures, v.layout) {
		for c, err := range v.runChecks(ctx, group, ends) {
			failed[c.erasure.ID] = true
			if len(failures) < namedFailures {
				failures = append(failures, err)
			}
		}
	}
	removed := slices.DeleteFunc(slices.Clone(erasures), func(e Erasure) bool { return failed[e.ID] })
	return removed, errors.Join(failures...)
}

// runChecks returns why each of a group fails, if it does. A group that meets a damaged cell is done again in halves.
func (v *verifier) runChecks(ctx context.Context, group []*check, ends log.Offsets) map[*check]error {
	err := v.pacer.Do(ctx, func() error { return v.findLeftovers(ctx, group, ends) })
	if errors.Is(err, fault.Corrupt) && len(group) > 1 {
		failures := v.runChecks(ctx, group[:len(group)/2], ends)
		maps.Copy(failures, v.runChecks(ctx, group[len(group)/2:], ends))
		return failures
	}
	failures := map[*check]error{}
	for _, c := range group {
		if err != nil {
			failures[c] = fmt.Errorf("scanning for what is left of erasure %s: %w", c.erasure.ID, err)
		} else if failure := c.left.failure(c.erasure.ID); failure != nil {
			failures[c] = errors.Join(failure, v.clear(ctx, c.erasure, &c.left, c.target.Span))
		}
	}
	return failures
}

// failure says what is left of an erasure, and is nil only if nothing is.
func (l *leftovers) failure(erasure string) error {
	var undeleted, held error
	if len(l.undeleted) > 0 {
		undeleted = fault.Unavailable.Errorf("erasure %s: %d series have not had its delete", erasure, len(l.undeleted))
	}
	if len(l.unswept) > 0 || len(l.named) > 0 {
		held = fault.Unavailable.Errorf("erasure %s: the table still holds cells of %d series and the names of %d",
			erasure, len(l.unswept), len(l.named))
	}
	return errors.Join(undeleted, held)
}

// clear publishes the lost deletes again, and has the Stores sweep again. Names go with the Directories' next checkpoint.
func (v *verifier) clear(ctx context.Context, e *Erasure, left *leftovers, span gts.Span) error {
	var failures []error
	if err := v.deleteAgain(ctx, e, left.undeleted, span); err != nil {
		failures = append(failures, fmt.Errorf("publishing deletes again: %w", err))
	}
	for partition, ids := range v.layout.ByPartition(left.unswept) {
		some := ids[:min(len(ids), loggedSeries)] // the next pass finds the rest
		if err := v.store.Upkeep(ctx, service.Upkeep{Partition: partition, Resweep: some}); err != nil {
			failures = append(failures, fmt.Errorf("sweeping partition %d again: %w", partition, err))
		}
	}
	return errors.Join(failures...)
}

// deleteAgain publishes an erasure's delete for some series that lack its marker, unless another Driver has purged it by now.
// Its markers may then have expired, and the delete would take later writes.
func (v *verifier) deleteAgain(ctx context.Context, e *Erasure, ids []keys.ID, span gts.Span) error {
	if len(ids) == 0 {
		return nil
	}
	if purged, err := v.ledger.isPurged(ctx, e.ID); err != nil || purged {
		return err
	}
	return v.deletes.Publish(ctx, ids, span)
}

// findLeftovers sets what remains of each check of a group.
func (v *verifier) findLeftovers(ctx context.Context, group []*check, ends log.Offsets) error {
	bySeries := map[keys.ID][]*check{}
	scanned := spans{}
	var unlisted []keys.ID
	for _, c := range group {
		clear(c.markers)
		c.left = leftovers{}
		scanned.add(c.target)
		for _, id := range c.target.IDs {
			bySeries[id] = append(bySeries[id], c)
		}
		if c.target.Span == gts.AllTime() {
			unlisted = append(unlisted, c.target.IDs...)
		}
	}
	var rows []table.Range
	for _, id := range v.layout.Sorted(slices.Collect(maps.Keys(scanned))) {
		rows = cells.AppendRows(rows, v.layout, id, scanned[id])
	}
	err := cells.EachHeader(ctx, v.table, rows, 0, func(h cells.Header) error {
		highest := v.layout.Packed(ends[log.Data][v.layout.Partition(h.ID)] - 1)
		for _, c := range bySeries[h.ID] {
			c.see(&h, highest)
		}
		return nil
	})
	if err != nil {
		return err
	}

	var listed map[keys.ID]keys.Version
	if len(unlisted) > 0 {
		listed, err = v.names.oldest(ctx, v.layout.Sorted(unlisted))
		if err != nil {
			return err
		}
	}
	for _, c := range group {
		c.left.unswept = slices.Compact(c.left.unswept)
		for _, id := range c.target.IDs {
			if c.markers[id] == nil {
				c.left.undeleted = append(c.left.undeleted, id)
			}
		}
		if c.target.Span == gts.AllTime() {
			v.findNames(c, listed)
		}
	}
	return nil
}

// see takes the next cell of one of the check's series. Its markers are in the row before its values, so the erasure's is known
// by the time that they come. highest is the highest version that this can have.
func (c *check) see(h *cells.Header, highest keys.Version) {
	marker := c.markers[h.ID]
	switch {
	case !h.IsMarker():
		if marker != nil && h.Beneath(marker, c.target.Span) {
			c.left.unswept = append(c.left.unswept, h.ID)
		}
	case h.Span.Covers(c.target.Span) && h.Version >= c.erasure.floor(h.ID):
		c.markers[h.ID] = ownMarker(marker, h, highest)
	}
}

// findNames adds to what is left those of a check's series that have a name from before the marker of their complete delete.
// listed is as storedNames.oldest returns it.
func (v *verifier) findNames(c *check, listed map[keys.ID]keys.Version) {
	left := &c.left
	for _, id := range c.target.IDs {
		marker := c.markers[id]
		version, isListed := listed[id]
		switch {
		case marker == nil: // counted as undeleted already
		case !isListed, version >= marker.ListedAfter():
		case marker.Version.Epoch() < v.layout.Epoch:
			// A Store saw the delete before its topic was lost, and no Directory did or now will.
			left.undeleted = append(left.undeleted, id)
		default:
			left.named = append(left.named, id)
		}
	}
}

// ownMarker chooses between two markers that cover an erasure's span, of which the first may be nil. highest is the
// highest version that the erasure's own can have. The newest up to there is the erasure's own or covers it. If there
// is none, the oldest of the later ones has replaced it.
func ownMarker(a, b *cells.Header, highest keys.Version) *cells.Header {
	if a == nil {
		return b
	}
	older, newer := a, b
	if a.Version > b.Version {
		older, newer = b, a
	}
	if newer.Version <= highest {
		return newer
	}
	return older
}
