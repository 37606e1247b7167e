package ingress

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
)

// listingBytes is about the size of the largest record of announcements.
const listingBytes = 1 << 20

// publish returns once the chunk is durable.
func (w *write) publish() error {
	ctx, cancel := w.Within(w.ctx)
	defer cancel()
	if err := w.dropBlocked(ctx, !w.restoring); err != nil {
		return err
	}
	now := time.Now().UnixMilli()
	listings, err := w.list(ctx, now)
	if err != nil {
		return err
	}
	records := make([]log.Record, 0, len(w.chunk.touched))
	for i, partition := range w.chunk.touched {
		p := &w.chunk.partitions[partition]
		if len(p.points.Payload) > 0 {
			records = append(records, record.SealPoints(w.Ring, partition, listings[i].stamp, p.points.Payload))
		}
		if len(p.changes) > 0 {
			records = append(records, (&record.Metadata{Time: now, Changes: p.changes}).Seal(w.Ring, partition))
		}
	}
	if err := w.Log.Append(ctx, records); err != nil {
		return err
	}
	if deadline, _ := ctx.Deadline(); time.Now().After(deadline) { // a series found listed that long ago may have been unlisted as idle
		return fault.Unavailable.Errorf("the write took longer than --deadline")
	}
	return nil
}

// listing is the state of one partition while its series are being listed.
type listing struct {
	awaited   int64
	announced []pending
	stamp     int64
	done      bool
}

// list returns, for each partition that the chunk touches, a stamp as of which all its series are listed.
// Every delete acknowledged before the request began lies below it. A delete may come between an
// announcement and the next look, so this goes round until it finds nothing missing.
func (w *write) list(ctx context.Context, now int64) ([]listing, error) {
	listings := make([]listing, len(w.chunk.touched))
	for i, partition := range w.chunk.touched {
		listings[i] = listing{awaited: w.caller.Ends[log.Metadata][partition], done: len(w.chunk.partitions[partition].uses) == 0}
	}
	for since := now - w.config.ActivityWindow.Milliseconds(); ; {
		var records []log.Record
		for i, partition := range w.chunk.touched {
			l := &listings[i]
			if l.done {
				continue
			} else if err := w.listed.progress.Await(ctx, partition, l.awaited); err != nil {
				return nil, err
			}
			var missing []use
			l.stamp, missing = w.listed.check(partition, w.chunk.partitions[partition].uses, since, l.announced, now)
			l.done, l.announced = len(missing) == 0, nil
			for missing = distinct(missing); len(missing) > 0; {
				r, n := w.announce(partition, missing, now)
				records, l.announced, missing = append(records, r), append(l.announced, pending{uses: missing[:n]}), missing[n:]
			}
		}
		if len(records) == 0 {
			return listings, nil
		} else if err := w.Log.Append(ctx, records); err != nil {
			return nil, err
		}
		for i := range listings {
			for j := range listings[i].announced {
				listings[i].awaited, records = records[0].Offset+1, records[1:]
				listings[i].announced[j].fence = listings[i].awaited
			}
		}
	}
}

// announce makes a record of the first uses, and says how many.
func (w *write) announce(partition int32, uses []use, now int64) (log.Record, int) {
	m := record.Metadata{Time: now}
	counted := map[*record.Classes]bool{}
	series := 0
	for size := 0; len(m.Announced) < len(uses) && size < listingBytes; {
		u := uses[len(m.Announced)]
		m.Announced, size, series = append(m.Announced, u.announcement()), size+len(u.name.labels)+16, series+len(u.classes.IDs)
		if !counted[u.classes] {
			counted[u.classes] = true
			for _, class := range u.classes.Names {
				size += len(class) + 12
			}
		}
	}
	w.announced.Add(float64(series))
	return m.Seal(w.Ring, partition), len(m.Announced)
}
