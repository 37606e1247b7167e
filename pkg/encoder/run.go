package encoder

import (
	"encoding/binary"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// Run is the points of one series in the order written, of which the last to a timestamp counts. A Store holds its heads as
// runs, and hands them to readers. Runs are joined by appending the blocks of the later. The blocks' bytes never change.
type Run []RunBlock

// RunBlock is a stretch of a run that decodes alone.
type RunBlock struct {
	// Span is from its earliest point to its latest.
	Span  gts.Span
	Bytes []byte
}

// Size returns the bytes of its blocks.
func (r Run) Size() (bytes int) {
	for i := range r {
		bytes += len(r[i].Bytes)
	}
	return bytes
}

// DecodeRun sets out to the points of a run, sorted, with the last one written to each timestamp. It fails with fault.Corrupt.
func DecodeRun(run Run, out *gts.Points) error { return DecodeRunWithin(run, gts.AllTime(), out) }

// DecodeRunWithin is DecodeRun for the blocks that overlap a span. Only out.Within(span) is right.
func DecodeRunWithin(run Run, span gts.Span, out *gts.Points) error {
	out.Reset()
	for i := range run {
		if !run[i].Span.Overlaps(span) {
			continue
		}
		if err := decodeRunBlock(run[i].Bytes, out); err != nil {
			return err
		}
	}
	out.Sort()
	return nil
}

// NewestPart returns the newest part of a span that about so many blocks have points in, and more only where they end together
// or after the span. It is not empty unless the span is. A reader that may stop early takes such parts one after another,
// and doubles their blocks, since a block that reaches into several is decoded for each.
func (r Run) NewestPart(span gts.Span, blocks int) gts.Span {
	if blocks >= len(r) {
		return span
	}
	// The latest ends of blocks so far, the latest first.
	ends := make([]int64, 0, 8)
	for i := len(r) - 1; i >= 0; i-- {
		end := r[i].Span.Last
		if !span.Contains(end) || len(ends) > blocks && end <= ends[blocks] {
			continue
		}
		at := len(ends)
		for at > 0 && ends[at-1] < end {
			at--
		}
		if at == 0 || ends[at-1] != end {
			ends = slices.Insert(ends, at, end)
			ends = ends[:min(len(ends), blocks+1)]
		}
	}
	if len(ends) <= blocks {
		return span
	}
	return span.After(ends[blocks])
}

// Within returns a run of the blocks that overlap a span. It has the same points there, and is wrong elsewhere.
func (r Run) Within(span gts.Span) Run {
	return slices.DeleteFunc(slices.Clone(r), func(b RunBlock) bool { return !b.Span.Overlaps(span) })
}

// Newest returns a run of the newest points in a span, and no more than so many.
func (r Run) Newest(span gts.Span, most int64) (Run, error) {
	var w RunWriter
	var decoded gts.Points
	var p gts.Point
	for blocks := 1; most > 0 && !span.Empty(); blocks *= 2 {
		part := r.NewestPart(span, blocks)
		if err := DecodeRunWithin(r, part, &decoded); err != nil {
			return nil, err
		}
		points := decoded.Within(part)
		taken := int(min(most, int64(points.Len())))
		for i := points.Len() - taken; i < points.Len(); i++ {
			points.Get(i, &p)
			w.Append(&p)
		}
		most -= int64(taken)
		span = span.Before(part.First)
	}
	return w.Run(), nil
}

// AppendRun appends a run in the form in which it travels between daemons.
func AppendRun(dst []byte, run Run) []byte {
	for _, block := range run {
		dst = binary.AppendVarint(dst, block.Span.First)
		dst = binary.AppendUvarint(dst, uint64(block.Span.Last-block.Span.First))
		dst = AppendField(dst, block.Bytes)
	}
	return dst
}

// ParseRun reads what AppendRun wrote. The run shares its bytes with data. It fails with fault.Corrupt.
func ParseRun(data []byte) (Run, error) {
	in := NewCursor(data)
	var run Run
	for in.Len() > 0 {
		var block RunBlock
		block.Span.First = in.Varint()
		block.Span.Last = block.Span.First + int64(in.Uvarint())
		block.Bytes = in.Field()
		if block.Span.Empty() {
			in.Fail("a block ends before it begins")
		}
		run = append(run, block)
	}
	return run, in.Err()
}
