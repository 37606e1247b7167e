package exporter

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"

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
		lat, lon := sheet.Degrees(p.Position)
		line = append(line, `,"latitude":`+lat+`,"longitude":`+lon...)
	}
	if p.HasElevation {
		line = append(line, `,"elevation":`+sheet.Metres(p.Elevation)...)
	}
	switch double := math.Float64frombits(p.Bits); {
	case p.Kind == gts.KindString:
		line = gts.AppendJSONString(append(line, `,"value":`...), string(p.Bytes))
	case p.Kind == gts.KindHistogram:
		line = append(p.Value.AppendText(append(line, `,"type":"histogram","value":"`...)), '"')
	case p.Kind == gts.KindBinary:
		line = append(base64.StdEncoding.AppendEncode(append(line, `,"type":"binary","value":"`...), p.Bytes), '"')
	case p.Kind == gts.KindDouble && gts.IsUnusualNaN(double):
		line = fmt.Appendf(line, `,"type":"double","value":"NaN","bits":"%016x"`, p.Bits)
	case p.Kind == gts.KindDouble && (math.IsNaN(double) || math.IsInf(double, 0)): // for which JSON has no numbers
		line = append(line, `,"type":"double","value":"`+sheet.ValueText(&p.Value)+`"`...)
	default:
		line = append(line, `,"value":`+sheet.ValueText(&p.Value)...)
	}
	_, err := w.out.Write(append(line, "}\n"...))
	return err
}

func (w *jsonWriter) Finish() error { return nil }
