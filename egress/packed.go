package egress

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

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
	// mostUnpacked bounds the points of one packed value, as they would be in memory.
	mostUnpacked = 64 << 20
)

// packing is a format that puts many points on a line, in Warp 10's encoding. A long series takes several lines.
type packing struct {
	// room is the bytes that a line's points may take, and span the ticks of the windows that a line may not cross.
	room int
	span int64
	// head appends a line up to its data, for points that start at that tick, and returns the data.
	head func(dst []byte, s *record.Series, tick int64, w *wrapper.Wrapper) (text, data []byte, err error)
	tail string
	// plain says that the points are not compressed.
	plain bool
}

// packer is the line that a batch is putting together.
type packer struct {
	encoder    wrapper.Encoder
	compressor wrapper.Compressor
	tick       int64
}

func suffixOf(p *api.Params) string {
	if !p.Has("suffix") {
		return ":packed"
	}
	return p.String("suffix")
}

// appendHead appends tick//count class{labels} and a space.
func appendHead(dst []byte, s gts.Series, tick, count int64) []byte {
	return append(s.AppendText(fmt.Appendf(dst, "%d//%d ", tick, count), false), ' ')
}

func rawPacking() *packing {
	return &packing{room: lineBytes, tail: "\r\n", plain: true, head: func(dst []byte, s *record.Series, _ int64, w *wrapper.Wrapper) (text, data []byte, err error) {
		return appendHead(dst, s.Series, w.Base, w.Count), w.Encoded, nil
	}}
}

func wrapperPacking() *packing {
	masks := [2]uint64{rand.Uint64(), rand.Uint64()} // as in JSON, the ids tell series apart within one reply
	return &packing{room: lineBytes, tail: "\r\n", head: func(dst []byte, s *record.Series, _ int64, w *wrapper.Wrapper) (text, data []byte, err error) {
		w.Class, w.Labels, w.Attributes, w.LastActivity = s.Class, s.ShownLabels(), s.Attributes, s.LastActivity
		class, labels := s.ID.Class^masks[0], s.ID.Labels^masks[1]
		w.ClassID, w.LabelsID = int64(class), int64(labels)
		return fmt.Appendf(dst, "%016x%016x - ", class, labels), w.Append(nil), nil
	}}
}

// valuePacking writes lines of the input format, whose values are wrappers.
func valuePacking(p *api.Params) *packing {
	suffix, span, most := suffixOf(p), p.Int("chunksize", 0), p.Int("maxsize", gts.MaxValueBytes)
	if p.Has("chunksize") && span <= 0 {
		p.Fail("Invalid chunksize: it must be at least 1.")
	} else if most <= 0 {
		p.Fail("Invalid maxsize: it must be at least 1.")
	}
	room := wrapper.Text().DecodedLen(int(min(max(most, 0), math.MaxInt32)))
	return &packing{room: min(room, lineBytes), span: span, tail: "'\r\n", head: func(dst []byte, s *record.Series, tick int64, w *wrapper.Wrapper) (text, data []byte, err error) {
		packed := s.Series
		packed.Class += suffix
		if data = w.Append(nil); len(data) > room {
			return dst, nil, fault.Invalid.Errorf("The point at %d of %s is longer, once packed, than the maxsize of %d.", tick, s.AppendText(nil, false), most)
		}
		return append(appendHead(dst, packed, tick, w.Count), '\''), data, nil
	}}
}

// window numbers the span of ticks that holds one.
func (k *packing) window(tick int64) int64 {
	if k.span == 0 {
		return 0
	} else if tick < 0 {
		return (tick+1)/k.span - 1
	}
	return tick / k.span
}

func (b *batch) writePacked(p *gts.Point) {
	k, e := b.format.packing, &b.packer.encoder
	if len(e.Bytes())+len(p.Bytes)+packedOverhead > k.room || k.window(p.Time) != k.window(b.packer.tick) {
		b.endPacked()
	}
	if e.Count() == 0 {
		b.packer.tick, e.Decimals = p.Time, true
	}
	e.Add(p)
	b.points++
}

// endPacked writes the line in progress, if there is one.
func (b *batch) endPacked() {
	k, e := b.format.packing, &b.packer.encoder
	if e.Count() == 0 || b.err != nil {
		return
	}
	w := wrapper.Wrapper{Count: e.Count(), Encoded: e.Bytes()}
	if !k.plain {
		b.packer.compressor.Compress(&w, wrapper.UsualRatio)
	}
	var data []byte
	if b.text, data, b.err = k.head(b.text, b.shown, b.packer.tick, &w); b.err == nil {
		b.text = append(wrapper.Text().AppendEncode(b.text, data), k.tail...)
		e.Reset()
		b.sendIfFull()
	}
}

// writeUnpacked writes the points inside a value that the format pack made, under the class without its suffix.
func (b *batch) writeUnpacked(p *gts.Point) {
	if b.err != nil {
		return
	}
	stored := b.series[b.current]
	if b.shown == stored {
		class, packed := strings.CutSuffix(stored.Class, b.suffix)
		if !packed {
			b.err = fault.Invalid.Errorf("Cannot unpack %s: its class does not end in '%s'.", stored.AppendText(nil, false), b.suffix)
			return
		}
		b.shown = new(*stored)
		b.shown.Class = class
	}
	err := eachPacked(p.Value, func(p *gts.Point) error {
		b.write(p)
		return b.err
	})
	if err != nil && b.err == nil {
		b.err = fault.Invalid.Errorf("Cannot unpack the value at %d of %s: %v.", p.Time, stored.AppendText(nil, false), err)
	}
}

func eachPacked(v gts.Value, visit func(*gts.Point) error) (err error) {
	data := v.Bytes
	if v.Kind == gts.KindString {
		if data, err = wrapper.Text().AppendDecode(nil, data); err != nil {
			return err
		}
	}
	w, err := wrapper.Parse(data, wrapper.Limit(mostUnpacked))
	if err != nil {
		return err
	}
	return w.Each(wrapper.Limit(mostUnpacked), visit)
}
