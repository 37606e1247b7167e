package warpscript

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
)

// sendBytes is how much JSON is put together before it is written.
const sendBytes = 64 << 10

// JSONOptions says how JSON is written.
type JSONOptions struct {
	// Strict quotes NaN and the infinities.
	Strict bool
	// Pretty gives each key a line, and puts spaces in arrays.
	Pretty bool
}

// jsonWriter writes to out, or without one keeps all the text.
type jsonWriter struct {
	*Stack
	options JSONOptions
	out     io.Writer
	text    []byte
	sent    int64
	// indent is the number of objects that are open.
	indent int
}

// WriteJSON writes the values on the stack as an array, the top first. It may fail after writing a part; see CheckJSON.
func (s *Stack) WriteJSON(out io.Writer) error {
	return s.Do(func() {
		values := make([]any, 0, s.Depth())
		for _, v := range slices.Backward(s.Top(s.Depth())) {
			values = append(values, v.Any())
		}
		s.statement = &Statement{Function: &Function{Name: "The reply"}}
		w := jsonWriter{Stack: s, options: s.JSON, out: out}
		w.raw("[")
		for i, v := range values {
			w.separate(i)
			w.value(v, 1)
		}
		w.raw("]")
		w.send()
	})
}

// ToJSON returns a value in JSON.
func (s *Stack) ToJSON(v any, options JSONOptions) string {
	w := jsonWriter{Stack: s, options: options}
	w.value(v, 0)
	return string(w.text)
}

func (w *jsonWriter) send() {
	_, err := w.out.Write(w.text)
	w.Must(err)
	w.sent, w.text = w.sent+int64(len(w.text)), w.text[:0]
}

// separate comes before each item of an array or an object.
func (w *jsonWriter) separate(i int) {
	if i > 0 {
		w.text = append(w.text, ',')
	}
	if w.sent+int64(len(w.text)) > w.Limits.JSON {
		w.Failf("is longer in JSON than the limit of %d bytes (see --script-json)", w.Limits.JSON)
	} else if w.out != nil && len(w.text) >= sendBytes {
		w.send()
	}
	w.FitGrowing(len(w.text))
}

func (w *jsonWriter) raw(text string) { w.text = append(w.text, text...) }

func (w *jsonWriter) space() {
	if w.options.Pretty {
		w.raw(" ")
	}
}

func (w *jsonWriter) newLine() {
	if w.options.Pretty {
		w.raw("\n" + strings.Repeat("  ", w.indent))
	}
}

func (w *jsonWriter) comma() {
	w.raw(",")
	w.space()
}

func (w *jsonWriter) openObject() {
	w.raw("{")
	w.indent++
}

// key begins entry i of an object.
func (w *jsonWriter) key(i int, name string) {
	w.separate(i)
	w.newLine()
	w.string(name)
	w.space()
	w.raw(":")
	w.space()
}

func (w *jsonWriter) closeObject(entries int) {
	if w.indent--; entries > 0 {
		w.newLine()
	} else {
		w.space()
	}
	w.raw("}")
}

func (w *jsonWriter) double(v float64) {
	if w.options.Strict && (math.IsNaN(v) || math.IsInf(v, 0)) {
		w.text = append(gts.AppendDouble(append(w.text, '"'), v), '"')
	} else {
		w.text = gts.AppendDouble(w.text, v)
	}
}

func (w *jsonWriter) string(v string) {
	w.Fit(jsonCharBytes * len(v))
	w.FitGrowing(len(w.text) + len(v))
	w.text = gts.AppendJSONString(w.text, v)
}

func (w *jsonWriter) value(v any, depth int) {
	w.Nest(depth)
	switch v := v.(type) {
	case int64:
		w.text = gts.AppendLong(w.text, v)
	case float64:
		w.double(v)
	case bool:
		w.text = strconv.AppendBool(w.text, v)
	case string:
		w.string(v)
	case []byte:
		w.Fit(6 * len(v))
		w.string(Latin1(v))
	case *Macro, *Function:
		w.string(w.ToText(v))
	case *List:
		w.raw("[")
		for i, item := range v.Items {
			w.separate(i)
			w.space()
			w.value(item, depth+1)
		}
		w.space()
		w.raw("]")
	case *Set:
		w.value(NewList(v.Items()...), depth)
	case *Map:
		w.openObject()
		for i, e := range v.Entries() {
			if data, ok := e.Key.([]byte); ok {
				w.key(i, base64.StdEncoding.EncodeToString(data))
			} else {
				w.key(i, w.ToText(e.Key))
			}
			w.value(e.Value, depth+1)
		}
		w.closeObject(v.Len())
	case *Series:
		w.points(&v.Metadata, v.Len(), v.At)
	case *Encoder:
		var p gts.Point
		w.points(&v.Metadata, v.Points.Len(), func(i int) Point { v.Points.Get(i, &p); return PointOf(&p) })
	case json.Number:
		w.raw(string(v))
	case Exported:
		w.value(v.Export(), depth+1)
	default:
		w.raw("null")
	}
}

// nameBytes returns the most that the name of a series takes in compact JSON.
func nameBytes(md *Metadata) int {
	text := len(md.Class)
	for _, pairs := range [...]gts.Labels{md.Labels, md.Attributes} {
		for _, pair := range pairs {
			text += len(pair.Key) + len(pair.Value) + 1 // which stands for the punctuation
		}
	}
	return jsonFrameBytes + jsonCharBytes*text
}

// name writes the first three entries of a series. A short one is written at once, and the entry after it checks the limits.
func (w *jsonWriter) name(md *Metadata) {
	if !w.options.Pretty && nameBytes(md) < sendBytes {
		w.text = gts.AppendJSONString(append(w.text, `"c":`...), md.Class)
		w.text = md.Labels.AppendJSON(append(w.text, `,"l":`...))
		w.text = md.Attributes.AppendJSON(append(w.text, `,"a":`...))
		return
	}
	w.key(0, "c")
	w.string(md.Class)
	w.key(1, "l")
	w.labels(md.Labels)
	w.key(2, "a")
	w.labels(md.Attributes)
}

func (w *jsonWriter) labels(labels gts.Labels) {
	w.openObject()
	for i, l := range labels {
		w.key(i, l.Key)
		w.string(l.Value)
	}
	w.closeObject(len(labels))
}

func (w *jsonWriter) points(md *Metadata, n int, at func(int) Point) {
	w.openObject()
	w.name(md)
	w.key(3, "la")
	w.text = gts.AppendLong(w.text, md.LastActivity)
	w.key(4, "v")
	w.raw("[")
	for i := range n {
		w.separate(i)
		w.space()
		w.point(at(i))
	}
	w.space()
	w.raw("]")
	w.closeObject(5)
}

func (w *jsonWriter) point(p Point) {
	w.raw("[")
	w.space()
	w.text = gts.AppendLong(w.text, p.Tick)
	w.comma()
	if p.Position != NoPosition {
		w.text = p.Position.AppendText(w.text, ',')
		w.comma()
	}
	if p.Elevation != NoElevation {
		w.text = gts.AppendLong(w.text, p.Elevation)
		w.comma()
	}
	switch p.Value.Kind {
	case Long:
		w.text = gts.AppendLong(w.text, p.Value.Int())
	case Double:
		w.double(p.Value.Float())
	default:
		w.value(p.Value.Any(), 0)
	}
	w.space()
	w.raw("]")
}
