package cells

import (
	"cmp"
	"context"
	"errors"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// attempts is how many scans in a row may fail without getting any further.
const attempts = 6

// Target is a series and the times to read of it.
type Target struct {
	ID   keys.ID
	Span gts.Span
	// Head is the run of points that a Store has not flushed, and HeadVersion its version.
	Head        encoder.Run
	HeadVersion keys.Version
}

// Read is one pass over some series.
type Read struct {
	// Targets are distinct and in row order.
	Targets []Target
	// Lazy says that Visit is likely to stop early. A cell's blocks are then decoded one at a time, as they are visited.
	Lazy bool
	// UpTo, unless 0, leaves out the cells with a higher version.
	UpTo keys.Version
	// Saw, if set, is told of each cell with points that overlaps a target.
	Saw func(target int, h Header)
	// Damaged, if set, is told of a cell whose points cannot be read, and the read goes on unless it fails. The cell then
	// hides the older points in its span, or the values that it overwrote would show again.
	Damaged func(target int, span gts.Span, cause error) error
	// Visit gets the points of each target in blocks, the newest block first. A block is sorted,
	// not empty, and valid during the call. Visit returns false to go on to the next target.
	Visit func(target int, block *gts.Points) (more bool, err error)
	// Summarized, if set, is offered the stored summary of a block in its turn, in place of its points. Visit gets those unless it is taken.
	// The summary is valid during the call. Not with Damaged.
	Summarized func(target int, s *Summary) (taken, more bool)

	// markers, unless nil, has the markers of the targets, which are then not scanned.
	markers map[keys.ID]markerMap
}

// Reader reads points from the table with memory that does not grow with their number, but for one series' sparse row.
// It is for one goroutine.
type Reader struct {
	Table  table.Table
	Layout keys.Layout

	codec  encoder.Codec
	merger merger
	room   room
}

// room is memory that one pass leaves to the next.
type room struct {
	ranges []table.Range
	// rest holds the bytes of a cell that is decoded lazily.
	rest    []byte
	sparse  sparseCells
	block   gts.Points
	summary Summary
}

// pass is the state of one Read.
type pass struct {
	read   Read
	layout keys.Layout
	codec  *encoder.Codec
	merger *merger
	room   *room

	// target is the index of the current one, and left the part of its span that has not been visited.
	target int
	left   gts.Span
	head   headReader

	cursor cursor
	// rest is the blocks of the cell that was added last which the merger has not been given yet.
	rest undecoded
}

// Read makes the pass with one scan. If that is lost, to a region split for one, another goes on
// from the oldest timestamp visited, which stays right however the rows were packed meanwhile.
func (r *Reader) Read(ctx context.Context, read Read) error {
	if len(read.Targets) == 0 {
		return nil
	}
	p := pass{read: read, layout: r.Layout, codec: &r.codec, merger: &r.merger, room: &r.room, left: read.Targets[0].Span}
	var backoff wait.Backoff
	for failures := 1; ; failures++ {
		target, left := p.target, p.left
		err := p.scan(ctx, r.Table)
		mayPass := p.cursor.lost && errors.Is(err, fault.Unavailable) && !errors.Is(err, context.DeadlineExceeded)
		if !mayPass {
			return err
		}
		gotFurther := p.target != target || p.left != left
		if gotFurther {
			failures = 0
			backoff = wait.Backoff{}
		}
		if failures == attempts || !backoff.Sleep(ctx) {
			return err
		}
	}
}

// addRows adds those that the pass must scan for a span of a series.
func (p *pass) addRows(rows *rowList, id keys.ID, span gts.Span) {
	if p.read.markers != nil {
		rows.addPoints(id, span)
	} else {
		rows.addAll(id, span)
	}
}

// scan visits, with one scan, what is left of the current target and all those after it.
func (p *pass) scan(ctx context.Context, t table.Table) error {
	targets := p.read.Targets
	rows := newRowList(p.room.ranges[:0], p.layout, len(targets)-p.target)
	p.addRows(&rows, targets[p.target].ID, p.left)
	since := p.left.First
	for _, later := range targets[p.target+1:] {
		p.addRows(&rows, later.ID, later.Span)
		since = min(since, later.Span.First)
	}
	p.room.ranges = rows.ranges
	scanner := t.Scan(ctx, table.Scan{Family: table.Values, Ranges: rows.ranges, Since: &since, Lazy: p.read.Lazy, Lent: true})
	defer scanner.Close()
	p.cursor = cursor{scanner: scanner, upTo: p.read.UpTo, takesUndecrypted: p.read.Damaged != nil, sparse: &p.room.sparse}

	for {
		if !p.left.Empty() {
			if err := p.series(&targets[p.target]); err != nil {
				return err
			}
		}
		p.target++
		if p.target == len(targets) {
			return nil
		}
		p.left = targets[p.target].Span
	}
}

// series visits what is left of the current target.
func (p *pass) series(t *Target) error {
	markers, err := p.cursor.begin(t.ID, p.left)
	if err != nil {
		return err
	}
	if p.read.markers != nil {
		p.merger.reset(p.read.markers[t.ID])
	} else {
		p.merger.reset(mapMarkers(markers))
	}
	p.head = newHeadReader(t, p.left, p.read.Lazy)
	p.rest = undecoded{}
	for {
		c, err := p.cursor.next()
		if err != nil {
			return err
		}
		if c == nil {
			return p.emit(p.left)
		}
		// No cell from here on has a point later than this one's last.
		if err := p.emit(p.left.After(c.header.Span.Last)); err != nil {
			return err
		}
		if p.left.Empty() {
			p.cursor.skipRest(p.layout)
			return nil
		}
		if err := p.addCell(c); err != nil {
			return err
		}
	}
}

// addCell gives the merger what is wanted of a cell. One that is wholly hidden is not decoded.
func (p *pass) addCell(c *scanned) error {
	h := &c.header
	wanted := h.Span.Intersect(p.left)
	if wanted.Empty() {
		return nil
	}
	if p.read.Saw != nil {
		p.read.Saw(p.target, *h)
	}
	if p.merger.hides(wanted, h.Version) {
		return nil
	}
	if err := p.decodeRest(); err != nil {
		return err
	}
	if err := p.openCell(c, wanted); err != nil {
		if p.read.Damaged == nil {
			return err
		}
		p.merger.addCover(cover{span: h.Span, below: h.Version})
		return p.read.Damaged(p.target, h.Span, cmp.Or(c.undecrypted, err))
	}
	if h.Version.IsPacked() {
		p.merger.addCover(cover{span: h.Span, below: h.Version})
	}
	return nil
}

// openCell makes the wanted blocks of a cell the rest. It decodes them at once, unless some may not be needed, and the read
// need not know of damage before it visits any of the cell's points.
func (p *pass) openCell(c *scanned, wanted gts.Span) error {
	stored := c.cell
	isLazy := p.read.Damaged == nil && (p.read.Lazy || (p.read.Summarized != nil && c.header.Points >= encoder.FewestSummarized))
	if isLazy { // the scan moves on before the blocks are decoded
		stored, p.room.rest = stored.AppendCopy(p.room.rest[:0])
	}
	opened, err := c.header.open(p.codec, &stored)
	if err != nil {
		return err
	}
	p.rest = undecoded{stored: stored, opened: opened, version: c.header.Version, wanted: wanted}
	p.rest.from, p.rest.to = opened.Overlapping(wanted)
	if isLazy {
		return nil
	}
	return p.decodeRest()
}

func (p *pass) decodeRest() error { return p.rest.decode(p.rest.len(), p.merger) }

// emit visits the points in span, the newest part of what is left, and takes it off what is left.
// It decodes more of the head, or of the rest, only once all later points have been visited, and more are wanted.
func (p *pass) emit(span gts.Span) error {
	for !span.Empty() {
		part, err := p.head.supply(p.merger, span)
		if err != nil {
			return err
		}
		if err := p.emitNewest(part); err != nil {
			return err
		}
		span = span.Intersect(p.left)
	}
	return nil
}

// emitNewest is emit for the newest part of a span for which the merger has the head's points.
func (p *pass) emitNewest(span gts.Span) error {
	if taken, err := p.offerSummary(span); taken || err != nil {
		return err
	}
	part, err := p.rest.supply(p.merger, span)
	if err != nil {
		return err
	}
	return p.emitMerged(part)
}

// emitMerged is emit for a span whose points the merger has.
func (p *pass) emitMerged(span gts.Span) error {
	p.left = p.left.Before(span.First)
	block := &p.room.block
	if !p.merger.take(span, block) {
		return nil
	}
	more, err := p.read.Visit(p.target, block)
	if !more {
		p.left = gts.Nothing()
	}
	return err
}
