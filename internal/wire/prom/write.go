package prom

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"mime"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// MaxWriteBytes is the size of the largest write, unpacked.
const MaxWriteBytes = 32 << 20

// maxNameBytes is more than any name within Weft's limits takes.
const maxNameBytes = (utf8.UTFMax + 2) * (gts.MaxClassChars + gts.MaxLabelChars)

// Version is a version of remote write, by the name of its message.
type Version string

// The versions.
const (
	V1 Version = "prometheus.WriteRequest"
	V2 Version = "io.prometheus.write.v2.Request"
)

// VersionOf reads the Content-Type of a write.
func VersionOf(contentType string) (Version, error) {
	mediaType, parameters, err := mime.ParseMediaType(contentType)
	switch named := Version(parameters["proto"]); {
	case contentType == "" || (err == nil && mediaType == Protobuf && named == ""):
		return V1, nil
	case mediaType == Protobuf && (named == V1 || named == V2):
		return named, nil
	}
	return "", fault.Unsupported.Errorf("Content-Type %q is not supported; use %s with proto=%s or proto=%s", gts.Excerpt(contentType), Protobuf, V1, V2)
}

// Write goes through the series of a write.
type Write struct {
	decoder
	version Version
	message []byte
	symbols []uint32 // where each starts, from the end of the message
}

// WriteSeries is one series of a write.
type WriteSeries struct {
	// Name is its labels, to be read with ParseName. Equal texts are equal series.
	Name                           []byte
	Samples, Histograms, Exemplars int

	message []byte
	odd     bool // a name waits for its value
}

// NewWrite reads a message. It holds up to twice as much memory again.
func NewWrite(version Version, message []byte) *Write {
	w := &Write{version: version, message: message}
	if version == V2 {
		for t, v := range w.fields(message) {
			if t == 4*field+delimited {
				w.symbols = append(w.symbols, uint32(v.fromEnd))
			}
		}
	}
	return w
}

// Err reports a malformed message, as far as it has been read.
func (w *Write) Err() error { return w.err }

// Series yields each series, valid until the next.
func (w *Write) Series() iter.Seq[*WriteSeries] {
	series, histograms, exemplars := 1*field+delimited, 4*field+delimited, 3*field+delimited
	if w.version == V2 {
		series, histograms, exemplars = 5*field+delimited, exemplars, histograms
	}
	return func(yield func(*WriteSeries) bool) {
		var s WriteSeries
		for t, v := range w.fields(w.message) {
			if t != series {
				continue
			}
			s = WriteSeries{Name: s.Name[:0], message: v.bytes}
			for t, v := range w.fields(s.message) {
				switch t {
				case 1*field + delimited, 1*field + varint:
					w.addLabels(&s, t, v)
				case 2*field + delimited:
					s.Samples++
				case histograms:
					s.Histograms++
				case exemplars:
					s.Exemplars++
				}
			}
			if s.odd {
				w.fail(errors.New("labels_refs has an odd length"))
			}
			if w.err != nil || !yield(&s) {
				return
			}
		}
	}
}

func (w *Write) addLabels(s *WriteSeries, t tag, v value) {
	if w.version == V2 {
		w.numbers(t, v, func(ref uint64) {
			if ref >= uint64(len(w.symbols)) {
				w.fail(fmt.Errorf("labels_refs names symbol %d of %d", ref, len(w.symbols)))
				return
			}
			symbol, _ := protowire.ConsumeBytes(w.message[len(w.message)-int(w.symbols[ref]):])
			s.add(symbol)
		})
		return
	}
	var name, text []byte
	for t, v := range w.fields(v.bytes) {
		switch t {
		case 1*field + delimited:
			name = v.bytes
		case 2*field + delimited:
			text = v.bytes
		}
	}
	s.add(name)
	s.add(text)
}

// add adds a label's name or value. It stops once the name is too long, since symbols can be used over and over.
func (s *WriteSeries) add(text []byte) {
	if s.odd = !s.odd; len(s.Name) <= maxNameBytes {
		s.Name = encoder.AppendField(s.Name, text[:min(len(text), maxNameBytes)])
	}
}

// Samples yields the time, in milliseconds, and the bits of each sample of a series.
func (w *Write) Samples(s *WriteSeries) iter.Seq2[int64, uint64] {
	return func(yield func(int64, uint64) bool) {
		for t, sample := range w.fields(s.message) {
			if t != 2*field+delimited {
				continue
			}
			var time, bits uint64
			for t, v := range w.fields(sample.bytes) {
				switch t {
				case 1*field + fixed64:
					bits = v.number
				case 2*field + varint:
					time = v.number
				}
			}
			if w.err != nil || !yield(int64(time), bits) {
				return
			}
		}
	}
}

// Micros returns a time of Prometheus as one of Weft, or the nearest and false.
func Micros(millis int64) (int64, bool) {
	if millis > math.MaxInt64/1000 {
		return math.MaxInt64, false
	} else if millis < math.MinInt64/1000 {
		return math.MinInt64, false
	}
	return millis * 1000, true
}

// ParseName returns the class and labels of a WriteSeries. As in Prometheus, a label with an empty value is none.
func ParseName(name []byte) (class string, labels gts.Labels, err error) {
	if len(name) > maxNameBytes {
		return "", nil, fmt.Errorf("its name is past the limits of %d characters for the class and %d for the labels", gts.MaxClassChars, gts.MaxLabelChars)
	}
	for in := encoder.NewCursor(name); in.Len() > 0; {
		labels = append(labels, gts.Label{Key: string(in.Field()), Value: string(in.Field())})
	}
	slices.SortFunc(labels, func(a, b gts.Label) int { return strings.Compare(a.Key, b.Key) })
	for i, l := range labels {
		switch {
		case l.Key == "" || gts.IsInternal(l.Key):
			return "", nil, fmt.Errorf("a label cannot be named %q", l.Key)
		case !utf8.ValidString(l.Key) || !utf8.ValidString(l.Value):
			return "", nil, fmt.Errorf("label %q is not UTF-8", gts.Excerpt(l.Key))
		case i > 0 && labels[i-1].Key == l.Key:
			return "", nil, fmt.Errorf("label %q comes twice", gts.Excerpt(l.Key))
		}
	}
	if class, _ = labels.Get(NameLabel); class == "" {
		return "", nil, errors.New("it lacks the label " + NameLabel)
	}
	return class, slices.DeleteFunc(labels, func(l gts.Label) bool { return l.Key == NameLabel || l.Value == "" }), nil
}

// String returns the start of the series' name, for an error.
func (s *WriteSeries) String() string {
	var pairs []string
	for in := encoder.NewCursor(s.Name); in.Len() > 0; {
		pairs = append(pairs, fmt.Sprintf("%s=%q", in.Field(), in.Field()))
	}
	return gts.Excerpt("{" + strings.Join(pairs, ",") + "}")
}
