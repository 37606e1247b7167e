package plasma

import (
	"bytes"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
)

// The formats, by the verbs that choose them.
const (
	textFormat     = "TEXT"
	fullTextFormat = "FULLTEXT"
	jsonFormat     = "JSON"
	wrapperFormat  = "WRAPPER"
	rawFormat      = "RAW"
)

// frameBytes is the size past which a message is sent. Some clients take no more than 64 KiB.
const frameBytes = 32 << 10

// output lays points out in messages, each of which can be read by itself.
type output struct {
	format string
	send   func([]byte) error

	frame   []byte
	encoder wrapper.Encoder
	series  *record.Series // of the last point in the message
	name    []byte
}

// add lays out a point, after it has sent the message in progress if that is full, or is a wrapper of another series.
func (o *output) add(s *record.Series, p *gts.Point) error {
	encoded := o.format == wrapperFormat || o.format == rawFormat
	full := len(o.frame)+len(o.encoder.Bytes()) >= frameBytes
	if full || (encoded && s != o.series) {
		if err := o.flush(); err != nil {
			return err
		}
	}
	first := s != o.series
	o.series = s
	switch {
	case encoded:
		o.encoder.Add(p)
	case o.format == jsonFormat:
		o.addJSON(p, first)
	default:
		o.addLine(p, first)
	}
	return nil
}

func (o *output) addLine(p *gts.Point, first bool) {
	if first {
		o.name = o.series.AppendText(o.name[:0], false)
	}
	if first || o.format == fullTextFormat {
		o.frame = p.AppendLine(o.frame, o.name)
	} else {
		o.frame = p.AppendLine(o.frame, nil)
	}
}

// addJSON appends a comma and an object. flush makes an array of them.
func (o *output) addJSON(p *gts.Point, first bool) {
	if first {
		o.name = appendJSONStart(o.name[:0], &o.series.Series)
	}
	var buffer [64]byte
	unplaced := gts.Point{Time: p.Time, Value: p.Value}
	pair := unplaced.AppendJSON(buffer[:0])
	time, value, _ := bytes.Cut(pair[1:len(pair)-1], []byte(","))
	o.frame = append(o.frame, o.name...)
	o.frame = append(o.frame, time...)
	o.frame = append(o.frame, `,"v":`...)
	o.frame = append(o.frame, value...)
	if p.HasPosition {
		lat, lon := p.Position.LatLon()
		o.frame = gts.AppendDouble(append(o.frame, `,"lat":`...), lat)
		o.frame = gts.AppendDouble(append(o.frame, `,"lon":`...), lon)
	}
	if p.HasElevation {
		o.frame = gts.AppendLong(append(o.frame, `,"elev":`...), p.Elevation)
	}
	o.frame = append(o.frame, '}')
}

// appendJSONStart appends what the object of each point of a series starts with, up to its time.
func appendJSONStart(dst []byte, s *gts.Series) []byte {
	dst = gts.AppendJSONString(append(dst, `,{"c":`...), s.Class)
	dst = append(dst, `,"l":`...)
	separator := byte('{')
	for _, l := range s.ShownLabels() {
		dst = gts.AppendJSONString(append(dst, separator), l.Key)
		dst = gts.AppendJSONString(append(dst, ':'), l.Value)
		separator = ','
	}
	return append(dst, `},"t":`...)
}

// flush sends what is held.
func (o *output) flush() error {
	if o.series == nil {
		return nil
	}
	switch o.format {
	case jsonFormat:
		o.frame = append(o.frame, ']')
		o.frame[0] = '['
	case wrapperFormat:
		w := o.wrapper()
		w.Count = o.encoder.Count()
		w.Encoded = o.encoder.Bytes()
		o.frame = wrapper.Text().AppendEncode(o.frame, w.Append(nil))
	case rawFormat:
		o.frame = wrapper.Text().AppendEncode(append(o.frame, "0// "...), o.wrapper().Append(nil))
		o.frame = wrapper.Text().AppendEncode(append(o.frame, ':'), o.encoder.Bytes())
	}
	err := o.send(o.frame)
	o.frame = o.frame[:0]
	o.series = nil
	o.encoder.Reset()
	return err
}

func (o *output) wrapper() *wrapper.Wrapper {
	return &wrapper.Wrapper{Class: o.series.Class, Labels: o.series.ShownLabels(), Attributes: o.series.Attributes}
}
