package exporter

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math"
	"strconv"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

type textWriter struct {
	out  *bufio.Writer
	name []byte // until it is written
}

func (w *textWriter) Begin(s *gts.Series) error {
	if w.name = gts.AppendName(nil, s.Class, s.Labels); len(s.Attributes) > 0 {
		w.name = append(s.Attributes.AppendText(append(w.name, '{')), '}')
	}
	return nil
}

func (w *textWriter) Point(p *gts.Point) error {
	_, err := w.out.Write(p.AppendExactLine(w.out.AvailableBuffer(), w.name))
	w.name = nil
	return err
}

func (w *textWriter) Finish() error { return nil }

// degrees returns the shortest latitude and longitude that lie in a position's cell, which is usually what was written.
func degrees(p gts.Position) (lat, lon string) {
	south, west := p.LatLon()
	shortest := func(edge float64, inside func(float64) bool) string {
		for scale := 1.0; scale <= 1e9; scale *= 10 {
			if v := math.Ceil(edge*scale) / scale; inside(v) {
				return strconv.FormatFloat(v+0, 'f', -1, 64)
			}
		}
		return strconv.FormatFloat(edge, 'f', -1, 64)
	}
	return shortest(south, func(v float64) bool { return gts.PositionOf(v, west) == p }), shortest(west, func(v float64) bool { return gts.PositionOf(south, v) == p })
}

// metres writes millimetres as metres.
func metres(millimetres int64) string {
	sign, size := "", uint64(millimetres)
	if millimetres < 0 {
		sign, size = "-", -size
	}
	text := strconv.AppendUint([]byte(sign), size/1000, 10)
	if size%1000 != 0 {
		text = bytes.TrimRight(append(append(text, '.'), strconv.FormatUint(1000+size%1000, 10)[1:]...), "0")
	}
	return string(text)
}

// valueText writes a value for people and spreadsheets. A double keeps its point, and so its type.
func valueText(v *gts.Value) string {
	switch v.Kind {
	case gts.KindString:
		return string(v.Bytes)
	case gts.KindBool:
		return strconv.FormatBool(v.Bits != 0)
	case gts.KindDouble:
		double := math.Float64frombits(v.Bits)
		if size := math.Abs(double); size >= 1e-6 && size < 1e15 {
			if double == math.Trunc(double) {
				return strconv.FormatFloat(double, 'f', 1, 64)
			}
			return strconv.FormatFloat(double, 'f', -1, 64)
		}
	}
	return string(v.AppendText(nil))
}

// cellText writes a value so that an import gives it back with its type. A stale marker is no value, and is left empty.
func cellText(v *gts.Value) string {
	switch {
	case v.IsStale():
		return ""
	case v.Kind == gts.KindString:
		return sheet.GuardValue(string(v.Bytes))
	}
	return valueText(v)
}

type jsonWriter struct {
	out  *bufio.Writer
	name []byte
}

func (w *jsonWriter) Begin(s *gts.Series) (err error) {
	w.name, err = json.Marshal(struct {
		Class      string            `json:"class"`
		Labels     map[string]string `json:"labels"`
		Attributes map[string]string `json:"attributes,omitempty"`
	}{s.Class, s.Labels.Map(), s.Attributes.Map()})
	return err
}

func (w *jsonWriter) Point(p *gts.Point) error {
	line := append(sheet.AppendTime(append(w.out.AvailableBuffer(), `{"time":"`...), p.Time), `",`...)
	line = append(line, w.name[1:len(w.name)-1]...)
	if p.HasPosition {
		lat, lon := degrees(p.Position)
		line = append(line, `,"latitude":`+lat+`,"longitude":`+lon...)
	}
	if p.HasElevation {
		line = append(line, `,"elevation":`+metres(p.Elevation)...)
	}
	switch double := math.Float64frombits(p.Bits); {
	case p.Kind == gts.KindString:
		line = gts.AppendJSONString(append(line, `,"value":`...), string(p.Bytes))
	case p.Kind == gts.KindBinary:
		line = append(base64.StdEncoding.AppendEncode(append(line, `,"type":"binary","value":"`...), p.Bytes), '"')
	case p.Kind == gts.KindDouble && (math.IsNaN(double) || math.IsInf(double, 0)): // for which JSON has no numbers
		line = append(line, `,"type":"double","value":"`+valueText(&p.Value)+`"`...)
	default:
		line = append(line, `,"value":`+valueText(&p.Value)...)
	}
	_, err := w.out.Write(append(line, "}\n"...))
	return err
}

func (w *jsonWriter) Finish() error { return nil }
