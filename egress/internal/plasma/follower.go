package plasma

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// About what an event, an id, and an event's place in an inbox cost.
const (
	eventBytes = 256
	idBytes    = 32
	placeBytes = 16
)

// follower makes events of the log's records. It is safe for concurrent use.
type follower struct {
	log      log.Log
	topic    *control.Topic
	querier  *query.Querier
	ring     *keys.Ring
	layout   keys.Layout
	deadline time.Duration
	backlog  *memory.Holder
	records  prometheus.Counter
}

// follow publishes all that comes after some offsets, until ctx ends or it fails. News of a series comes before its points.
func (f *follower) follow(ctx context.Context, from log.Offsets, to *feed) error {
	published := log.NewProgress("plasma", log.Metadata, f.layout.Partitions)
	for partition, offset := range from[log.Metadata] {
		published.Set(int32(partition), offset)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return f.followTopic(ctx, log.Metadata, from, func(records []log.Record) error { return f.publishSeries(ctx, records, published, to) })
	})
	group.Go(func() error {
		return f.followTopic(ctx, log.Data, from, func(records []log.Record) error { return f.publishPoints(ctx, records, published, to) })
	})
	return group.Wait()
}

func (f *follower) followTopic(ctx context.Context, topic log.Topic, from log.Offsets, publish func([]log.Record) error) error {
	offsets := map[int32]int64{}
	for partition, offset := range from[topic] {
		offsets[int32(partition)] = offset
	}
	return log.FollowBatches(ctx, f.log, topic, offsets, func(records []log.Record) error {
		if err := publish(records); err != nil {
			return err
		}
		f.records.Add(float64(len(records)))
		return nil
	})
}

// publishPoints first catches up on all that came before the records: any revocation, and the news of their series,
// of which published says how far they have been published.
func (f *follower) publishPoints(ctx context.Context, records []log.Record, published *log.Progress, to *feed) error {
	ends, err := f.topic.CatchUpPartly(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, f.deadline)
	defer cancel()
	if err := published.AwaitAll(ctx, ends[log.Metadata]); err != nil {
		return err
	}
	var points record.PointsReader
	for _, r := range records {
		opened, err := record.Open(f.ring, r)
		if err != nil {
			return err
		}
		if opened.Kind != record.Points {
			continue
		}
		points.Reset(opened.Payload)
		ids := seriesOf(&points)
		if err := points.Err(); err != nil {
			return opened.Corrupt(err)
		}
		f.publish(&event{offset: r.Offset, payload: opened.Payload, ids: ids, bytes: len(opened.Payload) + idBytes*len(ids)}, to)
	}
	return nil
}

// publish adds to an event's bytes what any event costs, and has them counted.
func (f *follower) publish(e *event, to *feed) {
	e.bytes += eventBytes + placeBytes*to.size()
	e.backlog = f.backlog
	to.publish(e)
}

// seriesOf reads points to their end.
func seriesOf(points *record.PointsReader) map[keys.ID]struct{} {
	ids := map[keys.ID]struct{}{}
	var last keys.ID
	for points.Next() {
		if points.ID != last {
			ids[points.ID] = struct{}{}
			last = points.ID
		}
	}
	return ids
}

// publishSeries asks a Directory about the series that the records concern, since an announcement has no attributes,
// and a change no name. Then it advances published.
func (f *follower) publishSeries(ctx context.Context, records []log.Record, published *log.Progress, to *feed) error {
	e := &event{ends: make([]int64, f.layout.Partitions)}
	var ids []keys.ID
	for _, r := range records {
		m, err := record.OpenMetadata(f.ring, r)
		if err != nil {
			return err
		}
		ids = to.appendWanted(ids, &m)
		e.deleted = append(e.deleted, m.Deleted...)
		e.ends[r.Partition] = r.Offset + 1
	}
	view := f.querier.ForAllApps(log.Offsets{log.Metadata: e.ends})
	err := view.Find(ctx, query.Among(view.Sorted(ids)), func(page []*record.Series) error {
		e.listed = append(e.listed, page...)
		return nil
	})
	if err != nil {
		return err
	}
	e.bytes = int(query.SeriesBytes(e.listed...)) + idBytes*len(e.deleted)
	if e.bytes > 0 {
		f.publish(e, to)
	}
	for partition, end := range e.ends {
		if end > 0 {
			published.Set(int32(partition), end)
		}
	}
	return nil
}
