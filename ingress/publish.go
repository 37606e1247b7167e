package ingress

import (
	"context"
	"time"

	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/record"
)

// publish returns once a chunk is durable.
func (w *write) publish(entries []*entry) error {
	ctx, cancel := w.Within(w.ctx)
	defer cancel()
	withPoints := make([][]*entry, w.Layout.Partitions)
	changes := make([][]record.Change, w.Layout.Partitions)
	for _, e := range entries {
		p := w.Layout.Partition(e.id)
		if len(e.points.Bytes) > 0 {
			withPoints[p] = append(withPoints[p], e)
		}
		if e.hasAttributes {
			changes[p] = append(changes[p], record.Change{ID: e.id, Attributes: e.attributes, Merge: w.merge})
		}
	}
	now := time.Now().UnixMilli()
	stamps, err := w.list(ctx, withPoints, now)
	if err != nil {
		return err
	}

	var records []log.Record
	var payload []byte
	var runs []record.Entry
	for p := range w.Layout.Partitions {
		if runs = runs[:0]; len(withPoints[p]) > 0 {
			for _, e := range withPoints[p] {
				runs = append(runs, record.Entry{ID: e.id, Run: e.points.Bytes})
			}
			payload = record.AppendPoints(payload[:0], stamps[p], runs)
			records = append(records, record.Seal(w.Ring, record.Points, p, payload))
		}
		if len(changes[p]) > 0 {
			records = append(records, record.SealListing(w.Ring, p, now, nil, changes[p]))
		}
	}
	return w.Log.Append(ctx, records)
}

// list returns, for each partition, a stamp as of which all its entries are listed. Every delete
// acknowledged before the request began lies below it. A delete may come between an announcement
// and the next look, so this goes round until it finds nothing missing.
func (w *write) list(ctx context.Context, entries [][]*entry, now int64) ([]int64, error) {
	stamps := make([]int64, len(entries))
	awaited := map[int32]int64{}
	for p := range w.Layout.Partitions {
		if len(entries[p]) > 0 {
			awaited[p] = w.caller.Ends[log.Metadata][p]
		}
	}
	for since := now - w.config.ActivityWindow.Milliseconds(); len(awaited) > 0; since = 0 {
		var announcements []log.Record
		for p, end := range awaited {
			if err := w.listed.progress.Await(ctx, p, end); err != nil {
				return nil, err
			}
			var missing []*entry
			if stamps[p], missing = w.listed.check(p, entries[p], since); len(missing) == 0 {
				delete(awaited, p)
				continue
			}
			announcement, err := w.announcement(p, missing, now)
			if err != nil {
				return nil, err
			}
			announcements = append(announcements, announcement)
		}
		if err := w.Log.Append(ctx, announcements); err != nil {
			return nil, err
		}
		for _, r := range announcements {
			awaited[r.Partition] = r.Offset + 1
		}
	}
	return stamps, nil
}

func (w *write) announcement(partition int32, entries []*entry, now int64) (log.Record, error) {
	announced := make([]*record.Series, len(entries))
	for i, e := range entries {
		series, err := w.parse([]byte(e.text))
		if err != nil {
			return log.Record{}, err
		}
		announced[i] = &record.Series{ID: e.id, Series: series}
	}
	w.announced.Add(float64(len(entries)))
	return record.SealListing(w.Ring, partition, now, announced, nil), nil
}
