package egress

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/arrow"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// eventualWait is how long a read that takes whatever is at hand waits for the heads.
const eventualWait = time.Second

// batch reads some series, which are in row order, and turns them into text.
type batch struct {
	*fetching
	series []*record.Series
	chunks chan []byte
	err    error // may be read once chunks is closed

	ctx     context.Context
	reader  *cells.Reader
	scanner bool // it holds a place in the scanner pool
	text    []byte
	current int // the series that sampler is for
	sampler sample.Sampler
	name    []byte // nil until the series has had a point
	affixes gts.Affixes
	points  int
	packer  packer
	rows    arrow.Batch
	csv     csvRows
	outline sample.Outline
	// gathered is the current series, for the macro.
	gathered gts.Points
	// shown is the current series as the reply names it.
	shown *record.Series
}

func (b *batch) run(ctx context.Context) error {
	defer close(b.chunks)
	b.ctx, b.reader, b.current, b.text = ctx, b.readers.Get().(*cells.Reader), -1, b.buffers.Get().(*buffer)[:0]
	defer b.readers.Put(b.reader)
	b.outline.Most = b.outlined
	targets, err := b.targetsOf(ctx, b.caller, record.IDs(b.series), gts.AllTime())
	if err == nil {
		err = b.acquire()
	}
	if err == nil {
		err = b.read(targets)
	}
	b.release()
	b.Egress.points.Add(float64(b.points))
	if b.err == nil {
		b.err = err
	}
	if b.text = b.rows.Flush(b.text); b.err == nil && len(b.text) > 0 {
		b.err = b.send()
	}
	return b.err
}

func (b *batch) acquire() error {
	err := b.scanners.Acquire(b.ctx, 1)
	b.scanner = err == nil
	return err
}

func (b *batch) release() {
	if b.scanner {
		b.scanners.Release(1)
		b.scanner = false
	}
}

// targetsOf asks the Stores for the heads.
func (e *Egress) targetsOf(ctx context.Context, caller *auth.Caller, ids []keys.ID, span gts.Span) ([]cells.Target, error) {
	ends := caller.Ends
	if ends[log.Data] != nil {
		return service.Targets(ctx, e.store, e.Layout, ends, ids, span)
	}
	ctx, cancel := context.WithTimeout(ctx, eventualWait)
	defer cancel()
	targets, _ := service.Targets(ctx, e.store, e.Layout, ends, ids, span) // the caller settles for what is at hand
	return targets, nil
}

func (b *batch) read(targets []cells.Target) error {
	if b.options.Count == 0 {
		return nil
	}
	defer b.endSeries()
	if b.options.Post == 0 {
		return b.scan(targets, 0)
	}
	for i, whole := range targets {
		after, err := b.options.After(func(span gts.Span, lazy bool, visit func(*gts.Points) bool) error {
			part := whole
			part.Span = whole.Span.Intersect(span)
			return b.reader.Read(b.ctx, cells.Read{Targets: []cells.Target{part}, Lazy: lazy, Visit: func(_ int, block *gts.Points) (bool, error) {
				block = b.wanted(block)
				return block.Len() == 0 || visit(block), nil
			}})
		})
		if err != nil {
			return err
		}
		b.startSeries(i)
		var p gts.Point
		for j := range after.Len() {
			after.Get(j, &p)
			b.sampler.Add(&p)
		}
		if err := b.scan(targets[i:i+1], i); err != nil {
			return err
		}
	}
	return nil
}

// scan reads the range, and the boundary before it, of the series from that index on.
func (b *batch) scan(targets []cells.Target, from int) error {
	for i := range targets {
		targets[i].Span = targets[i].Span.Intersect(b.options.ScanSpan())
	}
	return b.reader.Read(b.ctx, cells.Read{Targets: targets, Lazy: b.options.Lazy(), Visit: func(i int, block *gts.Points) (bool, error) {
		b.startSeries(from + i)
		rest := *b.wanted(block)
		b.writeAll(b.sampler.TakeAll(&rest))
		more := b.sampler.AddBlock(&rest)
		return more, b.err
	}})
}

// wanted returns the points of a block that count, which may be none. Charts and macros are not given stale markers.
func (b *batch) wanted(block *gts.Points) *gts.Points {
	if b.outlined > 0 || b.macro != nil {
		return block.WithoutStale()
	}
	return block
}

func (b *batch) startSeries(i int) {
	if i != b.current {
		b.endSeries()
		b.current, b.shown, b.sampler = i, b.series[i], b.options.Sampler(b.take)
	}
}

func (b *batch) endSeries() {
	b.sampler.Finish()
	b.writeOutline()
	b.writeThroughMacro()
	b.closeSeries()
}

func (b *batch) closeSeries() {
	if b.name != nil {
		b.text, b.name = append(b.text, b.format.after...), nil
	}
	b.endPacked()
}

// take is given each point that was chosen.
func (b *batch) take(p *gts.Point) {
	if b.macro != nil {
		b.gather(p)
	} else if b.outlined > 0 {
		b.outline.Add(p)
	} else if b.unpack {
		b.writeUnpacked(p)
	} else {
		b.write(p)
	}
}
