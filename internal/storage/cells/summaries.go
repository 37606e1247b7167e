package cells

import (
	"slices"

	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Summary describes all the points that a series has from one of them to another.
type Summary struct {
	encoder.Summary
	Span gts.Span
	// LeastStep is no longer than the time between any two of the points.
	LeastStep int64
}

// offerSummary offers the reader that of the next block of the rest, if the block ends a span, lies within it, and has its times
// to itself. The merger must have all the span's other points. It reports whether the block has been taken off what is left.
func (p *pass) offerSummary(span gts.Span) (taken bool, err error) {
	rest := &p.rest
	if p.read.Summarized == nil || rest.len() == 0 || !rest.opened.HasSummaries() {
		return false, nil
	}
	block := rest.to - 1
	times := rest.opened.Blocks()[block].Span
	if times.Last != span.Last || times.First < span.First || p.merger.touches(times, rest.version) {
		return false, nil
	}
	stored, ok, err := rest.opened.Summary(block)
	if err != nil || !ok {
		return false, corrupt(&rest.stored, err)
	}
	p.room.summary = Summary{Summary: stored, Span: times, LeastStep: rest.opened.LeastStep()}
	taken, more := p.read.Summarized(p.target, &p.room.summary)
	if !taken {
		return false, nil
	}
	rest.to--
	p.left = p.left.Before(times.First)
	if !more {
		p.left = gts.Nothing()
	}
	return true, nil
}

// touches reports whether the merger may hold a point in a span, or hide one of that version there.
func (m *merger) touches(span gts.Span, version keys.Version) bool {
	holds := func(p piece) bool { return p.Len() > 0 && p.Span().Overlaps(span) }
	covers := func(c cover) bool { return version < c.below && c.span.Overlaps(span) }
	marks := func(s markedSpan) bool { return version <= s.marker.Version }
	return slices.ContainsFunc(m.pieces, holds) || slices.ContainsFunc(m.covers, covers) || slices.ContainsFunc(m.markers.overlapping(span), marks)
}
