package query

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// eventualWait is how long a read that takes whatever is at hand waits for the heads.
const eventualWait = time.Second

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
	return b.scan(ctx, service.Wanted{Span: span, Newest: hints.Newest}, func(reader *cells.Reader) error {
		return b.read(ctx, reader, within(b.targets, span), hints, visit)
	})
}

// ReadOne is Read for one of the series.
func (b *Batch) ReadOne(ctx context.Context, series int, span gts.Span, hints Hints, visit Visitor) error {
	return b.scan(ctx, service.Wanted{Span: span, Newest: hints.Newest}, func(reader *cells.Reader) error {
		targets := within(b.targets[series:series+1], span)
		if damaged := hints.Damaged; damaged != nil {
			hints.Damaged = func(_ int, span gts.Span, cause error) error { return damaged(series, span, cause) }
		}
		return b.read(ctx, reader, targets, hints, func(_ int, block *gts.Points) (bool, error) { return visit(series, block) })
	})
}

func (b *Batch) read(ctx context.Context, reader *cells.Reader, targets []cells.Target, hints Hints, visit Visitor) error {
	counting := func(series int, block *gts.Points) (bool, error) {
		if served := b.view.served; served != nil {
			served.Add(block.Len())
		}
		return visit(series, block)
	}
	read := cells.Read{Targets: targets, Lazy: hints.Lazy, Damaged: hints.Damaged, Visit: counting}
	if hints.OldestFirst {
		return reader.ReadOldestFirst(ctx, read)
	}
	return reader.Read(ctx, read)
}

// Count counts the points that each series has in a span.
func (b *Batch) Count(ctx context.Context, span gts.Span) ([]cells.Count, error) {
	var counts []cells.Count
	err := b.scan(ctx, service.Wanted{Span: span}, func(reader *cells.Reader) (err error) {
		counts, err = reader.Count(ctx, within(b.targets, span))
		return err
	})
	return counts, err
}

// Weigh visits estimates of where each series' points lie in a span. See cells.Reader.Weigh.
func (b *Batch) Weigh(ctx context.Context, span gts.Span, visit func(series int, w cells.Weight)) error {
	return b.scan(ctx, service.Wanted{Span: span}, func(reader *cells.Reader) error {
		return reader.Weigh(ctx, within(b.targets, span), visit)
	})
}

// Bounds returns, for each series, a span that holds all its points. See cells.Reader.Bounds.
func (b *Batch) Bounds(ctx context.Context) ([]gts.Span, error) {
	var bounds []gts.Span
	err := b.scan(ctx, service.Wanted{Span: gts.AllTime()}, func(reader *cells.Reader) (err error) {
		bounds, err = reader.Bounds(ctx, b.targets)
		return err
	})
	return bounds, err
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
func (b *Batch) scan(ctx context.Context, wanted service.Wanted, do func(*cells.Reader) error) error {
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
	reader := readers.Get().(*cells.Reader)
	defer readers.Put(reader)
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
	b.targets = targetsOf(b.IDs, heads)
	b.asked = wanted
	b.headBytes = 0
	for _, head := range heads {
		b.headBytes += int64(head.Run.Size())
	}
	return nil
}

func targetsOf(ids []keys.ID, heads []service.Head) []cells.Target {
	targets := make([]cells.Target, len(ids))
	index := make(map[keys.ID]int, len(ids))
	for i, id := range ids {
		targets[i] = cells.Target{ID: id, Span: gts.AllTime()}
		index[id] = i
	}
	for _, head := range heads {
		target := &targets[index[head.ID]]
		target.Head = head.Run
		target.HeadVersion = head.Version
		if head.Deleted {
			target.Span = gts.Nothing()
		}
	}
	return targets
}

// within returns copies of targets that are narrowed to a span.
func within(targets []cells.Target, span gts.Span) []cells.Target {
	narrowed := make([]cells.Target, len(targets))
	for i, target := range targets {
		target.Span = target.Span.Intersect(span)
		narrowed[i] = target
	}
	return narrowed
}
