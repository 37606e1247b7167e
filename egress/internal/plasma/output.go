package plasma

import (
	"bytes"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
)

// The formats, by the verbs that choose them.
const (
	text     = "TEXT"
	fullText = "FULLTEXT"
	json     = "JSON"
	wrapped  = "WRAPPER"
	raw      = "RAW"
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

func (o *output) add(s *record.Series, p *gts.Point) error {
	binary, first := o.format == wrapped || o.format == raw, s != o.series
	if len(o.frame)+len(o.encoder.Bytes()) >= frameBytes || (binary && first) {
		if err := o.flush(); err != nil {
			return err
		}
		first = true
	}
	switch o.series = s; {
	case binary:
		o.encoder.Add(p)
	case o.format == json:
		o.addJSON(p, first)
	case first:
		o.name = s.AppendText(o.name[:0], false)
		fallthrough
	case o.format == fullText:
		o.frame = p.AppendLine(o.frame, o.name)
	default:
		o.frame = p.AppendLine(o.frame, nil)
	}
	return nil
}

func (o *output) addJSON(p *gts.Point, first bool) {
	if first {
		o.name = append(gts.AppendJSONString(append(o.name[:0], `,{"c":`...), o.series.Class), `,"l":`...)
		separator := byte('{')
		for _, l := range o.series.ShownLabels() {
			o.name = gts.AppendJSONString(append(gts.AppendJSONString(append(o.name, separator), l.Key), ':'), l.Value)
			separator = ','
		}
		o.name = append(o.name, `},"t":`...)
	}
	var buffer [64]byte
	pair := (&gts.Point{Time: p.Time, Value: p.Value}).AppendJSON(buffer[:0])
	time, value, _ := bytes.Cut(pair[1:len(pair)-1], []byte(","))
	o.frame = append(append(append(append(o.frame, o.name...), time...), `,"v":`...), value...)
	if p.HasPosition {
		lat, lon := p.Position.LatLon()
		o.frame = gts.AppendDouble(append(gts.AppendDouble(append(o.frame, `,"lat":`...), lat), `,"lon":`...), lon)
	}
	if p.HasElevation {
		o.frame = gts.AppendLong(append(o.frame, `,"elev":`...), p.Elevation)
	}
	o.frame = append(o.frame, '}')
}

// flush sends what is held.
func (o *output) flush() error {
	if o.series == nil {
		return nil
	}
	switch o.format {
	case json:
		o.frame = append(o.frame, ']')
		o.frame[0] = '['
	case wrapped:
		w := o.wrapper()
		w.Count, w.Encoded = o.encoder.Count(), o.encoder.Bytes()
		o.frame = wrapper.Text().AppendEncode(o.frame, w.Append(nil))
	case raw:
		o.frame = wrapper.Text().AppendEncode(append(o.frame, "0// "...), o.wrapper().Append(nil))
		o.frame = wrapper.Text().AppendEncode(append(o.frame, ':'), o.encoder.Bytes())
	}
	err := o.send(o.frame)
	o.frame, o.series = o.frame[:0], nil
	o.encoder.Reset()
	return err
}

func (o *output) wrapper() *wrapper.Wrapper {
	return &wrapper.Wrapper{Class: o.series.Class, Labels: o.series.ShownLabels(), Attributes: o.series.Attributes}
}
