package cells

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// merger turns the cells of one series into its points, newest first. It is given the markers
// first, then the other cells by their last timestamp, latest first. It holds only the cells that
// overlap the one it was given last.
type merger struct {
	markers markerMap
	// covers is the packed cells that may overlap one that is yet to come.
	covers []cover
	pieces []piece
	// buffers is those that are used again once no piece is in them. One for a head, and two for cells that overlap, mostly do.
	buffers [3]gts.Points
	parts   []piece
	mixed   gts.Points
}

// cover hides the points in span whose version is below its own.
type cover struct {
	span  gts.Span
	below keys.Version
}

// piece is a stretch of a cell's points that nothing hides.
type piece struct {
	gts.Points
	version keys.Version
	buffer  *gts.Points
}

// isWithin reports whether it has points, and all are in a span.
func (p *piece) isWithin(span gts.Span) bool { return p.Len() > 0 && span.Covers(p.Span()) }

func (m *merger) reset(markers markerMap) {
	m.markers = markers
	m.covers = m.covers[:0]
	m.pieces = m.pieces[:0]
}

// hides reports whether the markers, or one cover, hide all of a span at that version.
func (m *merger) hides(span gts.Span, version keys.Version) bool {
	covered := slices.ContainsFunc(m.covers, func(c cover) bool { return version < c.below && c.span.Covers(span) })
	return covered || m.markers.hidesAll(span, version)
}

// buffer returns points to decode into.
func (m *merger) buffer() *gts.Points {
	for i := range m.buffers {
		buffer := &m.buffers[i]
		if !slices.ContainsFunc(m.pieces, func(p piece) bool { return p.buffer == buffer }) {
			return buffer
		}
	}
	return new(gts.Points)
}

func (m *merger) addCover(c cover) {
	m.covers = append(m.covers, c)
	m.hide(0, c)
}

// add takes the points of buffer that are in span.
func (m *merger) add(buffer *gts.Points, span gts.Span, version keys.Version) {
	from := len(m.pieces)
	whole := piece{Points: buffer.Within(span), version: version, buffer: buffer}
	if len(m.markers.marked) > 0 {
		whole = m.unmarked(whole)
	}
	m.pieces = append(m.pieces, whole)
	for _, c := range m.covers {
		m.hide(from, c)
	}
}

// unmarked returns what the markers leave of a piece. If that is several stretches it copies them into one, so that the number of
// pieces does not grow with that of the markers.
func (m *merger) unmarked(whole piece) piece {
	left := piece{version: whole.version, buffer: whole.buffer}
	m.markers.visible(whole.Points, whole.version, func(stretch gts.Points) {
		if left.Len() == 0 {
			left.Points = stretch
			return
		}
		if left.buffer == whole.buffer {
			left.buffer = new(gts.Points)
			left.buffer.AppendAll(&left.Points, left.Len())
		}
		left.buffer.AppendAll(&stretch, stretch.Len())
		left.Points = *left.buffer
	})
	return left
}

// hide cuts what c hides out of the pieces from that index on. A piece that reaches past both its ends becomes two.
func (m *merger) hide(from int, c cover) {
	for i, p := range m.pieces[from:] {
		if p.version >= c.below || p.Len() == 0 || !p.Span().Overlaps(c.span) {
			continue
		}
		before := p.Within(gts.AllTime().Before(c.span.First))
		after := p.Within(gts.AllTime().After(c.span.Last))
		m.pieces[from+i].Points = before
		if after.Len() > 0 {
			m.pieces = append(m.pieces, piece{Points: after, version: p.version, buffer: p.buffer})
		}
	}
}

// take moves the points in span, which reaches past the newest point held, to block, and reports whether there are any.
// They are valid until the merger is next used.
func (m *merger) take(span gts.Span, block *gts.Points) bool {
	if span.Empty() {
		return false
	}
	m.covers = slices.DeleteFunc(m.covers, func(c cover) bool { return c.span.First >= span.First })
	if len(m.pieces) == 1 && m.pieces[0].isWithin(span) {
		*block = m.pieces[0].Points
		m.pieces = m.pieces[:0]
		return true
	}

	m.parts = m.parts[:0]
	for i := range m.pieces {
		p := &m.pieces[i]
		if taken := p.Within(span); taken.Len() > 0 {
			m.parts = append(m.parts, piece{Points: taken, version: p.version})
			p.Points = p.Slice(0, p.Len()-taken.Len())
		}
	}
	m.pieces = slices.DeleteFunc(m.pieces, func(p piece) bool { return p.Len() == 0 })
	switch len(m.parts) {
	case 0:
		return false
	case 1:
		*block = m.parts[0].Points
	default:
		*block = m.mix(m.parts)
	}
	return true
}

// mix returns the points of some pieces, of which the highest version wins at each time.
func (m *merger) mix(parts []piece) gts.Points {
	// Of points with one timestamp, Sort keeps the last.
	slices.SortFunc(parts, func(a, b piece) int { return cmp.Compare(a.version, b.version) })
	m.mixed.Reset()
	for i := range parts {
		m.mixed.AppendAll(&parts[i].Points, parts[i].Len())
	}
	m.mixed.Sort()
	return m.mixed
}
