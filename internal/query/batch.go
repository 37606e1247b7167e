package query

import (
	"context"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// eventualWait is how long a read that takes whatever is at hand waits for the heads.
	eventualWait = time.Second
	// servedAtOnce is how many points a read gathers before it counts them as served, in a meter that all cores share.
	servedAtOnce = 16 << 10
)

// Batch is some series that one scan can read. It asks the Stores for what its first scan wants of their heads, and
// for the whole heads if a later scan wants more.
// It is for one goroutine, and numbers its series from 0.
type Batch struct {
	// First is the index of its first series among those that were cut into batches.
	First int
	IDs   []keys.ID

	view View
	// targets holds each series with its head, over all of time. It is nil until the Stores have been asked.
	targets []cells.Target
	// asked is what the heads in targets have, or nil for every point.
	asked *service.Wanted
	// headBytes is the size of the heads in targets.
	headBytes int64
	// scanning says that the batch holds one of the Querier's scanners.
	scanning bool
}

// Read visits the points that the series have in a span, one series after another. The visitor holds a scanner.
func (b *Batch) Read(ctx context.Context, span gts.Span, hints Hints, visit Visitor) error {
	return b.scan(ctx, service.Wanted{Span: span, Newest: hints.Newest}, func(reader *reader) error {
		return b.read(ctx, reader, reader.within(b.targets, span), hints, visit)
	})
}

// ReadOne is Read for one of the series.
func (b *Batch) ReadOne(ctx context.Context, series int, span gts.Span, hints Hints, visit Visitor) error {
	return b.scan(ctx, service.Wanted{Span: span, Newest: hints.Newest}, func(reader *reader) error {
		targets := reader.within(b.targets[series:series+1], span)
		if damaged := hints.Damaged; damaged != nil {
			hints.Damaged = func(_ int, span gts.Span, cause error) error { return damaged(series, span, cause) }
		}
		return b.read(ctx, reader, targets, hints, func(_ int, block *gts.Points) (bool, error) { return visit(series, block) })
	})
}

// ReadEach is Read with a span for each of the series.
func (b *Batch) ReadEach(ctx context.Context, spans []gts.Span, hints Hints, visit Visitor) error {
	all := gts.Nothing()
	for _, span := range spans {
		all = all.Join(span)
	}
	return b.scan(ctx, service.Wanted{Span: all}, func(reader *reader) error {
		targets := reader.within(b.targets, all)
		for i, span := range spans {
			targets[i].Span = targets[i].Span.Intersect(span)
		}
		return b.read(ctx, reader, targets, hints, visit)
	})
}

func (b *Batch) read(ctx context.Context, reader *reader, targets []cells.Target, hints Hints, visit Visitor) error {
	uncounted, summarized := 0, 0
	count := func() {
		if served := b.view.served; served != nil {
			served.Add(uncounted)
		}
		b.view.access.Served(ctx, uncounted+summarized)
		uncounted = 0
		summarized = 0
	}
	defer count()
	counting := func(series int, block *gts.Points) (bool, error) {
		if uncounted += block.Len(); uncounted >= servedAtOnce {
			count()
		}
		return visit(series, block)
	}
	read := cells.Read{Targets: targets, Lazy: hints.Lazy, Damaged: hints.Damaged, Visit: counting}
	if hints.Summarized != nil {
		read.Summarized = func(series int, s *cells.Summary) (taken, more bool) {
			taken, more = hints.Summarized(series, s)
			if taken {
				summarized += s.Count
			}
			return taken, more
		}
	}
	if hints.OldestFirst {
		return reader.ReadOldestFirst(ctx, read)
	}
	return reader.Read(ctx, read)
}

// Count counts the points that each series has in a span.
func (b *Batch) Count(ctx context.Context, span gts.Span) ([]cells.Count, error) {
	var counts []cells.Count
	err := b.scan(ctx, service.Wanted{Span: span}, func(reader *reader) (err error) {
		counts, err = reader.Count(ctx, reader.within(b.targets, span))
		return err
	})
	return counts, err
}

// Weigh visits estimates of where each series' points lie in a span. See cells.Reader.Weigh.
func (b *Batch) Weigh(ctx context.Context, span gts.Span, visit func(series int, w cells.Weight)) error {
	return b.scan(ctx, service.Wanted{Span: span}, func(reader *reader) error {
		return reader.Weigh(ctx, reader.within(b.targets, span), visit)
	})
}

// Bounds returns, for each series, a span that holds all its points. See cells.Reader.Bounds.
func (b *Batch) Bounds(ctx context.Context) ([]gts.Span, error) {
	var bounds []gts.Span
	err := b.scan(ctx, service.Wanted{Span: gts.AllTime()}, func(reader *reader) (err error) {
		bounds, err = reader.Bounds(ctx, b.targets)
		return err
	})
	return bounds, err
}

// WrittenSince returns, for each series, spans that hold what was written since a version. See cells.Reader.WrittenSince.
func (b *Batch) WrittenSince(ctx context.Context, since func(keys.ID) keys.Version) ([][]gts.Span, error) {
	var written [][]gts.Span
	err := b.scan(ctx, service.Wanted{Span: gts.AllTime()}, func(reader *reader) (err error) {
		written, err = reader.WrittenSince(ctx, b.targets, since)
		return err
	})
	return written, err
}

// Pause runs wait without holding a scanner. A visitor must call it around whatever may wait for long or for other
// reads: a client, a channel, another pool. After an error the visitor must fail. Outside a visitor it only runs wait.
func (b *Batch) Pause(ctx context.Context, wait func() error) error {
	if !b.scanning {
		return wait()
	}
	b.releaseScanner()
	if err := wait(); err != nil {
		return err
	}
	return b.acquireScanner(ctx)
}

// scan runs do with a scanner, once b.targets has what is wanted of the heads.
func (b *Batch) scan(ctx context.Context, wanted service.Wanted, do func(*reader) error) error {
	var err error
	switch {
	case b.targets == nil:
		err = b.askForHeads(ctx, &wanted)
	case !b.asked.Covers(wanted):
		err = b.askForHeads(ctx, nil)
	}
	if err != nil {
		return err
	}
	heads := lazyLease{view: &b.view}
	defer heads.release()
	if err := heads.cover(ctx, b.headBytes); err != nil {
		return err
	}
	if err := b.acquireScanner(ctx); err != nil {
		return err
	}
	defer b.releaseScanner()

	readers := &b.view.querier.readers
	reader := readers.Get().(*reader)
	defer func() {
		clear(reader.narrowed) // so that the heads can be freed
		readers.Put(reader)
	}()
	return do(reader)
}

func (b *Batch) acquireScanner(ctx context.Context) error {
	err := b.view.querier.scanners.Acquire(ctx, b.view.app)
	b.scanning = err == nil
	return err
}

func (b *Batch) releaseScanner() {
	if b.scanning {
		b.scanning = false
		b.view.querier.scanners.Release(b.view.app)
	}
}

// askForHeads sets b.targets. A view of whatever is at hand goes without the heads that do not come in time.
func (b *Batch) askForHeads(ctx context.Context, wanted *service.Wanted) error {
	querier, ends := b.view.querier, b.view.ends
	eventual := ends[log.Data] == nil
	if eventual {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, eventualWait)
		defer cancel()
	}
	var reads []service.PartitionRead
	for partition, ids := range querier.layout.ByPartition(b.IDs) {
		read := service.PartitionRead{Partition: partition, IDs: ids, Wanted: wanted}
		if !eventual {
			read.DataEnd = ends[log.Data][partition]
			read.MetadataEnd = ends[log.Metadata][partition]
		}
		reads = append(reads, read)
	}
	heads, err := querier.store.Heads(ctx, reads)
	if err != nil && !eventual {
		return err
	}
	b.targets = targetsOf(querier.layout, b.IDs, heads)
	b.asked = wanted
	b.headBytes = 0
	for _, head := range heads {
		b.headBytes += int64(head.Run.Size())
	}
	return nil
}

// targetsOf returns those of some series, which are in row order.
func targetsOf(layout keys.Layout, ids []keys.ID, heads []service.Head) []cells.Target {
	targets := make([]cells.Target, len(ids))
	for i, id := range ids {
		targets[i] = cells.Target{ID: id, Span: gts.AllTime()}
	}
	at := 0
	for _, head := range heads {
		if at == len(ids) || ids[at] != head.ID { // heads mostly come in the order of their series
			at, _ = slices.BinarySearchFunc(ids, head.ID, layout.Compare)
		}
		target := &targets[at]
		target.Head = head.Run
		target.HeadVersion = head.Version
		if head.Deleted {
			target.Span = gts.Nothing()
		}
		at++
	}
	return targets
}

// reader is what one scan works with.
type reader struct {
	cells.Reader
	narrowed []cells.Target
}

// within returns copies of targets that are narrowed to a span. They are valid until the scan ends.
func (r *reader) within(targets []cells.Target, span gts.Span) []cells.Target {
	r.narrowed = append(r.narrowed[:0], targets...)
	for i := range r.narrowed {
		r.narrowed[i].Span = r.narrowed[i].Span.Intersect(span)
	}
	return r.narrowed
}
