package format

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// lineBytes is about the most encoded points that go on one line.
	lineBytes = 256 << 10
	// packedOverhead is more than a wrapper without a name and one more point take, beside that point's text.
	packedOverhead = 64
)

// packing is a format that puts many points on a line, in Warp 10's encoding. A long series takes several lines.
type packing struct {
	// room is the bytes that a line's points may take.
	room int
	// span, unless 0, is the ticks of the windows that a line may not cross.
	span       int64
	compressed bool
	// line appends the line of a wrapper that has no name yet, and whose first point is at that tick.
	line func(dst []byte, s *record.Series, tick int64, w *wrapper.Wrapper) ([]byte, error)
}

func (k packing) format() Format {
	return Format{ContentType: api.Text, NewWriter: func(out *Output) Writer { return &packedWriter{packing: k, out: out} }}
}

// window numbers the span of ticks that holds one.
func (k *packing) window(tick int64) int64 {
	switch {
	case k.span == 0:
		return 0
	case tick < 0:
		return (tick+1)/k.span - 1
	default:
		return tick / k.span
	}
}

// PackedSuffix returns what ends the class of a series whose values are wrappers.
func PackedSuffix(p *api.Params) string {
	if !p.Has("suffix") {
		return ":packed"
	}
	return p.String("suffix")
}

// appendLineStart appends tick//count class{labels} and a space.
func appendLineStart(dst []byte, s *gts.Series, tick, count int64) []byte {
	dst = fmt.Appendf(dst, "%d//%d ", tick, count)
	return append(s.AppendText(dst, false), ' ')
}

// rawPacking writes a series' name, and then its encoded points.
func rawPacking() packing {
	line := func(dst []byte, s *record.Series, _ int64, w *wrapper.Wrapper) ([]byte, error) {
		dst = appendLineStart(dst, &s.Series, w.Base, w.Count)
		dst = wrapper.Text().AppendEncode(dst, w.Encoded)
		return append(dst, "\r\n"...), nil
	}
	return packing{room: lineBytes, line: line}
}

// wrapperPacking writes a series' ids, and then a wrapper with its name and points.
func wrapperPacking() packing {
	// The ids tell series apart within one reply, and say nothing else.
	classMask := rand.Uint64()
	labelsMask := rand.Uint64()
	line := func(dst []byte, s *record.Series, _ int64, w *wrapper.Wrapper) ([]byte, error) {
		classID := s.ID.Class ^ classMask
		labelsID := s.ID.Labels ^ labelsMask
		w.Class = s.Class
		w.Labels = s.ShownLabels()
		w.Attributes = s.Attributes
		w.LastActivity = s.LastActivity
		w.ClassID = int64(classID)
		w.LabelsID = int64(labelsID)
		dst = fmt.Appendf(dst, "%016x%016x - ", classID, labelsID)
		dst = wrapper.Text().AppendEncode(dst, w.Append(nil))
		return append(dst, "\r\n"...), nil
	}
	return packing{room: lineBytes, compressed: true, line: line}
}

// valuePacking writes lines of the input format, whose values are wrappers.
func valuePacking(p *api.Params) packing {
	suffix := PackedSuffix(p)
	span := p.Int("chunksize", 0)
	maxSize := p.Int("maxsize", gts.MaxValueBytes)
	if p.Has("chunksize") && span <= 0 {
		p.Fail("Invalid chunksize: it must be at least 1.")
	}
	if maxSize <= 0 {
		p.Fail("Invalid maxsize: it must be at least 1.")
	}
	room := wrapper.Text().DecodedLen(int(min(max(maxSize, 0), math.MaxInt32)))
	line := func(dst []byte, s *record.Series, tick int64, w *wrapper.Wrapper) ([]byte, error) {
		value := w.Append(nil)
		if len(value) > room {
			const tooLong = "The point at %d of %s is longer, once packed, than the maxsize of %d."
			return dst, fault.Invalid.Errorf(tooLong, tick, s.AppendText(nil, false), maxSize)
		}
		packed := s.Series
		packed.Class += suffix
		dst = append(appendLineStart(dst, &packed, tick, w.Count), '\'')
		dst = wrapper.Text().AppendEncode(dst, value)
		return append(dst, "'\r\n"...), nil
	}
	return packing{room: min(room, lineBytes), span: span, compressed: true, line: line}
}

// packedWriter is the Writer of a packing.
type packedWriter struct {
	packing    packing
	out        *Output
	compressor wrapper.Compressor

	series *record.Series
	// line holds the points of the line in progress, of which the first is at tick.
	line wrapper.Encoder
	tick int64
}

func (w *packedWriter) Begin(s *record.Series) { w.series = s }

func (w *packedWriter) Point(p *gts.Point) error {
	if p.Kind == gts.KindHistogram {
		const noType = "The point at %d of %s is a native histogram, for which the binary formats have no type; use text, json or arrow."
		return fault.Invalid.Errorf(noType, p.Time, w.series.AppendText(nil, false))
	}
	fits := len(w.line.Bytes())+len(p.Bytes)+packedOverhead <= w.packing.room
	if !fits || w.packing.window(p.Time) != w.packing.window(w.tick) {
		if err := w.endLine(); err != nil {
			return err
		}
	}
	if w.line.Count() == 0 {
		w.tick = p.Time
		w.line.Decimals = true
	}
	w.line.Add(p)
	w.out.points++
	return nil
}

func (w *packedWriter) End() error { return w.endLine() }

func (w *packedWriter) Flush() error { return nil }

// endLine writes the line in progress, if there is one.
func (w *packedWriter) endLine() error {
	if w.line.Count() == 0 {
		return nil
	}
	wrapped := wrapper.Wrapper{Count: w.line.Count(), Encoded: w.line.Bytes()}
	if w.packing.compressed {
		w.compressor.Compress(&wrapped, wrapper.UsualRatio)
	}
	chunk, err := w.packing.line(w.out.chunk, w.series, w.tick, &wrapped)
	if err != nil {
		return err
	}
	w.out.chunk = chunk
	w.line.Reset()
	return w.out.sendIfFull()
}
