package cells

import (
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// headReader gives a merger the points of a head part by part, the newest first, so that a read which stops early does not decode
// the rest.
type headReader struct {
	run     encoder.Run
	version keys.Version
	// unread is the times whose points the merger has not been given.
	unread gts.Span
	// blocks is about how many the next part takes.
	blocks int
}

// newHeadReader returns one for a span of a target's head. Unless it is lazy, its first part is all of that.
func newHeadReader(t *Target, span gts.Span, lazy bool) headReader {
	r := headReader{run: t.Head, version: t.HeadVersion, unread: span, blocks: len(t.Head)}
	if len(t.Head) == 0 {
		r.unread = gts.Nothing()
	}
	if lazy {
		r.blocks = 1
	}
	return r
}

// supply returns the newest part of a span for which m has all the head's points, after giving it more if that would be empty.
// The span is not empty, and no later time is unread.
func (r *headReader) supply(m *merger, span gts.Span) (gts.Span, error) {
	if r.unread.Contains(span.Last) {
		if err := r.addPart(m); err != nil {
			return span, err
		}
	}
	if r.unread.Empty() {
		return span, nil
	}
	return span.After(r.unread.Last), nil
}

func (r *headReader) addPart(m *merger) error {
	part := r.run.NewestPart(r.unread, r.blocks)
	points := m.buffer()
	if err := encoder.DecodeRunWithin(r.run, part, points); err != nil {
		return err
	}
	m.add(points, part, r.version)
	r.unread = r.unread.Before(part.First)
	r.blocks *= 2
	return nil
}
