package plasma

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// About what an event, an id and a series cost beside their text.
const (
	eventBytes  = 256
	idBytes     = 32
	seriesBytes = 256
)

// askedSeries is how many ids one question to a Directory holds.
const askedSeries = 16 << 10

// event is a record of points, or news of some series. Sockets share it, and only read it.
type event struct {
	offset  int64
	payload []byte
	ids     map[keys.ID]struct{} // of the payload

	// listed is series that were announced or changed, as they are now. deleted comes before it.
	listed  []*record.Series
	deleted []keys.ID
	ends    []int64 // of the records that brought the news, by partition

	bytes int
}

// feed follows the log, from the first subscription to the end of the last. News of a series comes before its points.
type feed struct {
	*hub
	inboxes map[*inbox]bool
	apps    map[string]int // how many inboxes want each
	told    *log.Progress
	stop    func()
}

func startFeed(h *hub, from log.Offsets) *feed {
	f := &feed{hub: h, inboxes: map[*inbox]bool{}, apps: map[string]int{}, told: log.NewProgress("plasma", log.Metadata, h.Layout.Partitions)}
	for partition, offset := range from[log.Metadata] {
		f.told.Set(int32(partition), offset)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	f.stop = func() { cancel(); <-done }
	go func() {
		defer close(done)
		group, running := errgroup.WithContext(ctx)
		group.Go(func() error { return f.follow(running, log.Metadata, from, f.tellSeries) })
		group.Go(func() error { return f.follow(running, log.Data, from, f.tellPoints) })
		if err := group.Wait(); ctx.Err() == nil {
			f.fail(err)
		}
	}()
	return f
}

// fail ends every subscription, since points may be missed from here on.
func (f *feed) fail(err error) {
	f.Logger.Warn("plasma cannot follow the log, and ends its subscriptions", "error", err)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.hub.feed == f {
		f.hub.feed = nil
	}
	for in := range f.inboxes {
		in.err = cmp.Or(in.err, fault.Unavailable.Errorf("Points may be missed; subscribe again: %w", err))
		in.signal()
	}
}

func (f *feed) follow(ctx context.Context, topic log.Topic, from log.Offsets, tell func(context.Context, []log.Record) error) error {
	offsets := map[int32]int64{}
	for partition, offset := range from[topic] {
		offsets[int32(partition)] = offset
	}
	return log.FollowBatches(ctx, f.Log, topic, offsets, func(records []log.Record) error {
		err := tell(ctx, records)
		if err == nil {
			f.records.Add(float64(len(records)))
		}
		return err
	})
}

func (f *feed) publish(e *event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for in := range f.inboxes {
		in.put(e)
	}
}

// tellPoints first catches up on all that came before the records: their series, and any revocation.
func (f *feed) tellPoints(ctx context.Context, records []log.Record) error {
	ends, err := f.guard.CatchUp(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := f.Within(ctx)
	defer cancel()
	if err := f.told.AwaitAll(ctx, ends[log.Metadata]); err != nil {
		return err
	}
	var points record.PointsReader
	for _, r := range records {
		opened, err := record.Open(f.Ring, r)
		if err != nil {
			return err
		} else if opened.Kind != record.Points {
			continue
		}
		e := &event{offset: r.Offset, payload: opened.Payload, ids: map[keys.ID]struct{}{}}
		var last keys.ID
		for points.Reset(e.payload); points.Next(); last = points.ID {
			if points.ID != last {
				e.ids[points.ID] = struct{}{}
			}
		}
		if err := points.Err(); err != nil {
			return opened.Corrupt(err)
		}
		e.bytes = eventBytes + len(e.payload) + idBytes*len(e.ids)
		f.publish(e)
	}
	return nil
}

// tellSeries asks a Directory about the series that the records concern, since an announcement has no attributes, and a change no name.
func (f *feed) tellSeries(ctx context.Context, records []log.Record) error {
	ends := make([]int64, f.Layout.Partitions)
	e := &event{ends: ends}
	var ids []keys.ID
	for _, r := range records {
		m, err := record.OpenMetadata(f.Ring, r)
		if err != nil {
			return err
		}
		ids, e.deleted, ends[r.Partition] = f.appendWanted(ids, &m), append(e.deleted, m.Deleted...), r.Offset+1
	}
	for some := range slices.Chunk(f.Layout.Sorted(ids), askedSeries) {
		q := service.Query{AnyApp: true, IDs: some, Active: gts.AllTime(), Count: -1, MetadataEnds: ends}
		if err := f.Directory.Find(ctx, &q, func(page []*record.Series) error { e.listed = append(e.listed, page...); return nil }); err != nil {
			return err
		}
	}
	if e.bytes = seriesBytes*len(e.listed) + idBytes*len(e.deleted); e.bytes > 0 {
		f.publish(e)
	}
	for partition, end := range ends {
		if end > 0 {
			f.told.Set(int32(partition), end)
		}
	}
	return nil
}

func (f *feed) appendWanted(ids []keys.ID, m *record.Metadata) []keys.ID {
	for _, c := range m.Changes {
		ids = append(ids, c.ID)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, a := range m.Announced {
		if app, _, _ := encoder.ParseLabels(a.Labels); f.apps[app] > 0 { // a Directory reports labels that are corrupt
			for _, class := range a.Classes.IDs {
				ids = append(ids, keys.ID{Class: class, Labels: a.LabelsID})
			}
		}
	}
	return ids
}
