package promql

import (
	"io"
	"math"
	"strconv"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/weftdb/weft/internal/query/promengine"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// sendBytes is how much of an answer is laid out before it is sent.
	sendBytes = 64 << 10
	// usualBytes is the room that an answer starts with.
	usualBytes = 4 << 10
)

// answer is the reply to a request that has succeeded.
type answer struct {
	// data writes the field of that name.
	data            func(*output)
	warnings, infos []string
}

func (a *answer) write(w io.Writer) error {
	out := &output{to: w, pending: make([]byte, 0, usualBytes)}
	out.text(`{"status":"success","data":`)
	a.data(out)
	if len(a.warnings) > 0 {
		out.text(`,"warnings":`)
		writeList(out, a.warnings, (*output).string)
	}
	if len(a.infos) > 0 {
		out.text(`,"infos":`)
		writeList(out, a.infos, (*output).string)
	}
	out.text("}\n")
	out.send()
	return out.err
}

// output lays out JSON, and sends it in parts. It keeps the first error.
type output struct {
	// to is nil in one that lays out a part of another's list.
	to      io.Writer
	pending []byte
	err     error
}

func (o *output) send() {
	if o.err == nil {
		_, o.err = o.to.Write(o.pending)
	}
	o.pending = o.pending[:0]
}

// writeList writes an array. It stops early once the client has gone.
func writeList[T any](o *output, items []T, write func(*output, T)) {
	o.text("[")
	writeItems(o, items, write)
	o.text("]")
}

func writeItems[T any](o *output, items []T, write func(*output, T)) {
	for i := 0; i < len(items) && o.err == nil; i++ {
		if i > 0 {
			o.text(",")
		}
		write(o, items[i])
		if len(o.pending) >= sendBytes && o.to != nil {
			o.send()
		}
	}
}

// text writes what is JSON already.
func (o *output) text(s string) { o.pending = append(o.pending, s...) }

func (o *output) string(s string) { o.pending = gts.AppendJSONString(o.pending, s) }

func (o *output) labels(all labels.Labels) {
	o.text("{")
	all.Range(func(l labels.Label) { o.label(l.Name, l.Value) })
	o.text("}")
}

func (o *output) name(n promengine.Name) {
	o.text("{")
	for key, value := range n.All {
		o.label(key, value)
	}
	o.text("}")
}

// label writes the next one of an object that has been begun.
func (o *output) label(key, value string) {
	if o.pending[len(o.pending)-1] != '{' {
		o.text(",")
	}
	o.string(key)
	o.text(":")
	o.string(value)
}

func (o *output) value(v parser.Value) {
	o.text(`{"resultType":`)
	o.string(string(v.Type()))
	o.text(`,"result":`)
	switch v := v.(type) {
	case promql.Matrix:
		writeLongList(o, v, (*output).series, weighSeries)
	case promql.Vector:
		writeLongList(o, v, (*output).element, weighElement)
	case promql.Scalar:
		o.sample(promql.FPoint{T: v.T, F: v.V})
	case promql.String:
		o.text("[")
		o.time(v.T)
		o.text(",")
		o.string(v.V)
		o.text("]")
	}
	o.text("}")
}

func (o *output) series(s promql.Series) {
	o.text(`{"metric":`)
	o.labels(s.Metric)
	if len(s.Floats) > 0 {
		o.text(`,"values":`)
		writeList(o, s.Floats, (*output).sample)
	}
	if len(s.Histograms) > 0 {
		o.text(`,"histograms":`)
		writeList(o, s.Histograms, (*output).histogram)
	}
	o.text("}")
}

func (o *output) element(s promql.Sample) {
	o.text(`{"metric":`)
	o.labels(s.Metric)
	if s.H != nil {
		o.text(`,"histogram":`)
		o.histogram(promql.HPoint{T: s.T, H: s.H})
	} else {
		o.text(`,"value":`)
		o.sample(promql.FPoint{T: s.T, F: s.F})
	}
	o.text("}")
}

func (o *output) sample(p promql.FPoint) {
	o.text("[")
	o.time(p.T)
	o.text(`,"`)
	o.number(p.F)
	o.text(`"]`)
}

// time writes milliseconds as seconds.
func (o *output) time(millis int64) {
	if millis < 0 {
		o.text("-")
		millis = -millis
	}
	o.pending = gts.AppendLong(o.pending, millis/1000)
	if fraction := millis % 1000; fraction > 0 {
		point := len(o.pending)
		o.pending = gts.AppendLong(o.pending, 1000+fraction)
		o.pending[point] = '.'
	}
}

// number writes the shortest text that gives a value back, with an exponent only where JavaScript has one.
func (o *output) number(v float64) {
	switch size := math.Abs(v); {
	case size >= 1 && size < 1e15 && v == math.Trunc(v):
		o.pending = gts.AppendLong(o.pending, int64(v))
	case size >= 1e-3 && size < 1e7: // where Java writes the same
		o.pending = gts.AppendDouble(o.pending, v)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		o.pending = strconv.AppendFloat(o.pending, v, 'e', -1, 64)
	default:
		o.pending = strconv.AppendFloat(o.pending, v, 'f', -1, 64)
	}
}
