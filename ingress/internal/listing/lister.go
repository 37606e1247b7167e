// Package listing keeps the Ingress's two listing rules, by which no stored point is left without a listed series:
//
//  1. For each request, catch up on the metadata topic, announce the series that are not known to be listed,
//     and catch up again, to those announcements.
//  2. Stamp each data record with how far the metadata partition had been followed. Every series in the record
//     is listed as of that stamp, for the times of its points.
//
// A Follower knows which of the announced series may have been deleted since, and a Lister goes through the rules with it.
// Both are safe for concurrent use.
package listing

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// recordBytes is about the size of the largest record of announcements.
const recordBytes = 1 << 20

// Lister lists the series of chunks.
type Lister struct {
	Follower *Follower
	Log      log.Log
	Ring     *keys.Ring
	Format   *format.InUse
	// ActivityWindow is how long an announcement serves. A series that is written after that is announced again, as still active.
	ActivityWindow time.Duration
	// Announced counts the series that are announced.
	Announced prometheus.Counter
}

// announcement is the uses that one record of a metadata partition lists.
type announcement struct {
	part *chunk.Part
	uses []names.Use
	// spans has, for each use, the times of points that it is announced for.
	spans   []gts.Span
	undated bool
	// fence is one past the record's offset, once it has been appended.
	fence int64
}

// List sets the Stamp of each part that has points. ends is where the metadata partitions ended after the request began,
// so every delete that was acknowledged before the request lies below the stamps.
func (l *Lister) List(ctx context.Context, parts []*chunk.Part, ends []int64, now time.Time) error {
	// Rule 1: catch up, or a series that has been deleted would still count as listed.
	for _, part := range parts {
		if len(part.Uses) == 0 {
			continue
		}
		if err := l.Follower.Await(ctx, part.Partition, ends[part.Partition]); err != nil {
			return err
		}
	}

	// A delete may come between an announcement and the next stamp, so this goes round until nothing is missing.
	cutoff := now.UnixMilli() - l.ActivityWindow.Milliseconds()
	times := PointTimes
	if l.Format.Get() == format.One {
		times = AnyTimes
	}
	for {
		var missing []announcement
		parts, missing = l.stamp(parts, cutoff, times)
		if len(missing) == 0 {
			return nil
		}

		// Rule 1: announce the series that are not known to be listed.
		for i := range missing {
			l.chooseSpans(&missing[i], cutoff, times, now)
		}
		if err := l.announce(ctx, missing, now.UnixMilli()); err != nil {
			return err
		}

		// Rule 1: catch up again, so that the next stamp lies past the announcements.
		for _, a := range missing {
			if err := l.Follower.Await(ctx, a.part.Partition, a.fence); err != nil {
				return err
			}
			l.Follower.noteAnnounced(a, cutoff, now.UnixMilli())
		}
	}
}

// stamp stamps the parts whose series are all listed. It returns the other parts, and the announcements that they lack.
func (l *Lister) stamp(parts []*chunk.Part, cutoff int64, times Times) (unstamped []*chunk.Part, missing []announcement) {
	for _, part := range parts {
		if len(part.Uses) == 0 {
			continue
		}
		unannounced, asOf := l.Follower.Unannounced(part, cutoff, times)

		// Rule 2: the stamp is the offset as of which the series were found listed, taken under the same lock.
		part.Stamp = asOf

		if len(unannounced) > 0 {
			unstamped = append(unstamped, part)
			missing = appendAnnouncements(missing, part, names.Joined(unannounced))
		}
	}
	return unstamped, missing
}

// appendAnnouncements cuts uses into announcements of about recordBytes at most.
func appendAnnouncements(dst []announcement, part *chunk.Part, uses []names.Use) []announcement {
	for len(uses) > 0 {
		n := fitInRecord(uses)
		dst = append(dst, announcement{part: part, uses: uses[:n]})
		uses = uses[n:]
	}
	return dst
}

// fitInRecord returns how many of the first uses go into one record, which names shared classes once.
func fitInRecord(uses []names.Use) int {
	counted := map[*record.Classes]bool{}
	size := 0
	for i, u := range uses {
		if size >= recordBytes {
			return i
		}
		size += len(u.Name.Labels) + 40
		if counted[u.Classes] {
			continue
		}
		counted[u.Classes] = true
		for _, class := range u.Classes.Names {
			size += len(class) + 12
		}
	}
	return len(uses)
}

// announce returns once the announcements are durable, and sets their fences. now is in milliseconds.
func (l *Lister) announce(ctx context.Context, announcements []announcement, now int64) error {
	records := make([]log.Record, len(announcements))
	series := 0
	for i, a := range announcements {
		m := record.Metadata{Time: now, Announced: make([]record.Announcement, len(a.uses))}
		for j, u := range a.uses {
			m.Announced[j] = u.Announcement(a.spans[j])
			m.Announced[j].Undated = a.undated
			series += len(u.Classes.IDs)
		}
		records[i] = m.Seal(l.Ring, a.part.Partition)
	}
	l.Announced.Add(float64(series))
	if err := l.Log.Append(ctx, records); err != nil {
		return err
	}
	for i, r := range records {
		announcements[i].fence = r.Offset + 1
	}
	return nil
}
