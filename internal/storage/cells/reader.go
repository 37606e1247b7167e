package cells

import (
	"context"
	"errors"
	"io"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/meter"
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
	Head        []byte
	HeadVersion keys.Version
}

// Read is one pass over some series.
type Read struct {
	// Targets are distinct and in row order.
	Targets []Target
	// Lazy says that Visit is likely to stop early.
	Lazy bool
	// UpTo, unless 0, leaves out the cells with a higher version.
	UpTo keys.Version
	// Saw, if set, is told of each cell with points that overlaps a target.
	Saw func(target int, h Header)
	// Visit gets the points of each target in blocks, the newest block first. A block is sorted,
	// not empty, and valid during the call. Visit returns false to go on to the next target.
	Visit func(target int, block *gts.Points) (more bool, err error)
}

// Reader reads points from the table with memory that does not grow with their number.
// It is for one goroutine.
type Reader struct {
	Table  table.Table
	Layout keys.Layout
	// Meter, if set, counts the points visited.
	Meter *meter.Meter

	codec  encoder.Codec
	merger merger
}

// pass is the state of one Read.
type pass struct {
	*Reader
	Read
	target  int
	left    gts.Span // of the current target
	scanner table.Scanner
	ahead   bool // cell and header hold one that has not been used
	cell    table.Cell
	header  Header
	lost    error // what the scan failed with
}

// Read makes the pass with one scan. If that is lost, to a region split for one, another goes on
// from the oldest timestamp visited, which stays right however the rows were packed meanwhile.
func (r *Reader) Read(ctx context.Context, read Read) error {
	if len(read.Targets) == 0 {
		return nil
	}
	p := pass{Reader: r, Read: read, left: read.Targets[0].Span}
	var backoff wait.Backoff
	for failures := 1; ; failures++ {
		target, left := p.target, p.left
		err := p.scan(ctx)
		if p.lost == nil || !errors.Is(err, fault.Unavailable) || errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		if p.target != target || p.left != left {
			failures, backoff = 0, wait.Backoff{}
		}
		if failures == attempts || !backoff.Sleep(ctx) {
			return err
		}
	}
}

func (p *pass) scan(ctx context.Context) error {
	var ranges []table.Range
	for i, t := range p.Targets[p.target:] {
		if i == 0 {
			t.Span = p.left
		}
		if !t.Span.Empty() {
			ranges = append(ranges, table.Row(p.Layout.MarkerRow(t.ID)), ValueRows(p.Layout, t.ID, t.Span))
		}
	}
	p.scanner = p.Table.Scan(ctx, table.Scan{Family: table.Values, Ranges: ranges, Lazy: p.Lazy})
	defer p.scanner.Close()
	p.ahead, p.lost = false, nil
	for {
		if !p.left.Empty() {
			if err := p.series(&p.Targets[p.target]); err != nil {
				return err
			}
		}
		if p.target++; p.target == len(p.Targets) {
			return nil
		}
		p.left = p.Targets[p.target].Span
	}
}

// next moves to the next cell of a series and reports whether there is one.
func (p *pass) next(id keys.ID) (found bool, err error) {
	for !p.ahead {
		if p.cell, err = p.scanner.Next(); errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			p.lost = err
			return false, err
		}
		if p.header, err = ParseHeader(&p.cell); err != nil {
			return false, err
		}
		p.ahead = p.UpTo == 0 || p.header.Version <= p.UpTo
	}
	p.ahead = p.header.ID != id
	return !p.ahead, nil
}

func (p *pass) series(t *Target) error {
	m := &p.merger
	m.reset()
	if len(t.Head) > 0 {
		head := m.buffer()
		if err := encoder.DecodeRun(t.Head, head); err != nil {
			return err
		}
		m.add(head, p.left, t.HeadVersion)
	}
	for {
		found, err := p.next(t.ID)
		if err != nil {
			return err
		} else if !found {
			return p.emit(p.left)
		}
		h := &p.header
		if h.IsMarker() {
			m.addCover(cover{h.Span, h.Version + 1})
			continue
		}
		// No cell from here on has a point later than this one's last.
		if err := p.emit(p.left.After(h.Span.Last)); err != nil {
			return err
		}
		if p.left.Empty() {
			p.scanner.SkipTo(table.Prefix(p.Layout.MarkerRow(t.ID)).Stop)
			return nil
		}
		if err := p.addCell(); err != nil {
			return err
		}
	}
}

func (p *pass) addCell() error {
	m, h := &p.merger, &p.header
	wanted := h.Span.Intersect(p.left)
	if wanted.Empty() {
		return nil
	}
	if p.Saw != nil {
		p.Saw(p.target, *h)
	}
	if m.hides(wanted, h.Version) {
		return nil
	}
	points := m.buffer()
	if err := h.Decode(&p.codec, &p.cell, points); err != nil {
		return err
	}
	m.add(points, wanted, h.Version)
	if h.Version.IsPacked() {
		m.addCover(cover{h.Span, h.Version})
	}
	return nil
}

// emit visits the points in span, the newest part of what is left, and takes it off what is left.
func (p *pass) emit(span gts.Span) error {
	if span.Empty() {
		return nil
	}
	p.left = p.left.Before(span.First)
	block := p.merger.take(span)
	if block.Len() == 0 {
		return nil
	} else if p.Meter != nil {
		p.Meter.Add(block.Len())
	}
	more, err := p.Visit(p.target, &block)
	if !more {
		p.left = gts.Nothing()
	}
	return err
}
