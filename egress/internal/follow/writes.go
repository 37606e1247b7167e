package follow

import (
	"context"
	"errors"
	"slices"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// pagePoints is about the most points, of all apps, that one request takes from the log.
	pagePoints = 1 << 18
	// About what a point and a series take in writes, while they are sorted.
	pointBytes  = 64
	seriesBytes = 96
)

// writes is the times at which a stretch of the data topic has points, by series.
type writes struct {
	times  map[keys.ID][]gts.Span
	points int
	// next has, for each partition, the offset that follows the stretch.
	next []int64
}

// readWrites reads a part's share of the data topic from some offsets up to some ends, or a page of that.
// It fails with log.ErrOutOfRange if the log has been trimmed past an offset.
func readWrites(ctx context.Context, l log.Log, ring *keys.Ring, of part, from, ends []int64, lease *memory.Lease) (*writes, error) {
	w := &writes{times: map[keys.ID][]gts.Span{}, next: slices.Clone(ends)}
	behind := map[int32]int64{}
	for partition, offset := range from {
		if offset < ends[partition] && of.reaches(partition, len(from)) {
			behind[int32(partition)] = offset
			w.next[partition] = offset
		}
	}
	if len(behind) == 0 {
		return w, nil
	}

	done := errors.New("the page is whole")
	unfinished := len(behind)
	var opener record.Opener
	err := log.Follow(ctx, l, log.Data, behind, func(r log.Record) error {
		if r.Offset >= ends[r.Partition] { // the read of the points may not reflect it
			return nil
		}
		opened, err := opener.Open(ring, r)
		if err != nil {
			return err
		}
		if err := w.add(&opened, of); err != nil {
			return err
		}
		if err := lease.Cover(ctx, int64(pointBytes*w.points+seriesBytes*len(w.times))); err != nil {
			return err
		}
		w.next[r.Partition] = r.Offset + 1
		if r.Offset+1 == ends[r.Partition] {
			unfinished--
		}
		if unfinished == 0 || w.points >= pagePoints {
			return done
		}
		return nil
	})
	if !errors.Is(err, done) {
		return nil, err
	}
	return w, nil
}

func (w *writes) add(opened *record.Opened, of part) error {
	if opened.Kind != record.Points {
		return nil
	}
	var points record.PointsReader
	points.Reset(opened.Payload)
	for points.Next() {
		if of.has(points.ID) {
			w.times[points.ID] = append(w.times[points.ID], gts.Span{First: points.Time, Last: points.Time})
			w.points++
		}
	}
	return opened.Corrupt(points.Err())
}

// timesOf is a stream.Times.
func (w *writes) timesOf(_ context.Context, batch *query.Batch) ([][]gts.Span, error) {
	times := make([][]gts.Span, len(batch.IDs))
	for i, id := range batch.IDs {
		times[i] = gts.Union(w.times[id])
	}
	return times, nil
}
