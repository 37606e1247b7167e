package cells

import (
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// undecoded is the blocks of an open cell that a read may still need. The zero value has none.
type undecoded struct {
	stored  table.Cell
	opened  *encoder.Cell
	version keys.Version
	wanted  gts.Span
	// The blocks are those from one index up to but not including the other.
	from, to int
}

func (u *undecoded) len() int { return u.to - u.from }

// lastTime returns that of the newest block, of which there must be one.
func (u *undecoded) lastTime() int64 { return u.opened.Blocks()[u.to-1].Span.Last }

// supply returns the newest part of a span for which m has all the cell's points, after giving it more if that would be empty.
func (u *undecoded) supply(m *merger, span gts.Span) (gts.Span, error) {
	for u.len() > 0 {
		if u.lastTime() < span.Last {
			return span.After(u.lastTime()), nil
		}
		if err := u.decode(1, m); err != nil {
			return span, err
		}
	}
	return span, nil
}

// decode takes off the newest n blocks, even if that fails, and gives their wanted points to a merger.
func (u *undecoded) decode(n int, m *merger) error {
	if n == 0 {
		return nil
	}
	u.to -= n
	points := m.buffer()
	if err := u.opened.Decode(u.to, u.to+n, points); err != nil {
		return corrupt(&u.stored, err)
	}
	m.add(points, u.wanted, u.version)
	return nil
}
