package prom

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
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

	// usualLabels is the Labels of the last series in the usual form.
	usualLabels []byte
	name        Name
	odd         bool   // the last label of name waits for its value
	labels      []byte // a buffer

	// histogram and value are the memory of NextHistogram.
	histogram gts.Histogram
	value     []byte
	// hasOtherFields says that Groups has met a field that is no series.
	hasOtherFields bool
	// lastMetadata and lastDescribed are the field and the class that MetadataOf read last.
	lastMetadata, lastDescribed []byte
}

// WriteSeries is one series of a write.
type WriteSeries struct {
	// Class and Labels are texts by which its name can be remembered once Name.Parse has taken it: the name of a series is good
	// if one good series had the same Class and one the same Labels, and it is then made of those.
	Class, Labels                  []byte
	Samples, Histograms, Exemplars int

	message []byte
	// unread is the part of message that holds the samples which NextSample has not returned.
	unread []byte
	// unreadHistograms is the like for NextHistogram, and is set only if there are any.
	unreadHistograms []byte
	metadata         []byte
}

// Name is the labels of a series, with that of its class: the name of each and then its value, as encoder.AppendField writes them.
type Name []byte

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

// groupSeries is the most series that Groups yields at a time.
const groupSeries = 96

// Groups yields the series in order, one or more at a time and valid until the next. It stops once the message is found malformed.
func (w *Write) Groups() iter.Seq[[]WriteSeries] {
	return func(yield func([]WriteSeries) bool) {
		group := make([]WriteSeries, min(groupSeries, 1+len(w.message)/32))
		for rest := w.message; len(rest) > 0 && w.err == nil; {
			var n int
			n, rest = w.readGroup(group, rest)
			if w.err == nil && n > 0 && !yield(group[:n]) {
				return
			}
		}
	}
}

// readGroup reads some series from the start of unread, and returns how many and the rest.
// One that is not in the usual form comes alone, since its texts lie in w's buffers.
func (w *Write) readGroup(group []WriteSeries, unread []byte) (n int, rest []byte) {
	for n < len(group) && len(unread) > 0 {
		s := &group[n]
		var isSeries bool
		s.message, rest, isSeries = w.cutSeries(unread)
		switch {
		case !isSeries:
			w.hasOtherFields = true
		case w.version == V1 && w.readUsual(s):
			n++
		case n > 0:
			return n, unread
		default:
			w.readAny(s)
			return 1, rest
		}
		unread = rest
	}
	return n, unread
}

// cutSeries returns the content of the first field of unread, the rest, and whether the field is a series.
func (w *Write) cutSeries(unread []byte) (content, rest []byte, isSeries bool) {
	series := 1*field + delimited
	if w.version == V2 {
		series = 5*field + delimited
	}
	if start, end := shortField(unread, series); end > 0 {
		return unread[start:end], unread[end:], true
	}
	t, v, rest := w.next(unread)
	return v.bytes, rest, t == series
}

// The fields of a series that are the same in both versions.
const (
	labelField  = 1*field + delimited
	sampleField = 2*field + delimited
)

// readUsual reads a series of version 1 as senders write nearly all: the label of the class, the other labels, and samples.
// It reports false for any other. The labels are not looked into, and their bytes serve as Labels.
func (w *Write) readUsual(s *WriteSeries) bool {
	const nameField = "\x0a\x08" + NameLabel
	start, end := shortField(s.message, labelField)
	label := s.message[start:end]
	if len(label) < len(nameField) || string(label[:len(nameField)]) != nameField {
		return false
	}
	class := label[len(nameField):]
	classStart, classEnd := shortField(class, 2*field+delimited)
	if classEnd != len(class) {
		return false
	}

	rest := s.message[end:]
	labelBytes := 0
	if bytes.HasPrefix(rest, w.usualLabels) {
		labelBytes = len(w.usualLabels)
	}
	if labelBytes < len(rest) && tag(rest[labelBytes]) == labelField {
		_, more := shortFields(rest[labelBytes:], labelField)
		labelBytes += more
	}
	samples, sampleBytes := shortFields(rest[labelBytes:], sampleField)
	if samples == 0 || labelBytes+sampleBytes < len(rest) || end+labelBytes > maxNameBytes {
		return false
	}

	w.usualLabels = rest[:labelBytes]
	s.Class = class[classStart:]
	s.Labels = w.usualLabels
	s.Samples, s.Histograms, s.Exemplars = samples, 0, 0
	s.unread = rest[labelBytes:]
	return true
}

func (w *Write) histogramField() tag {
	if w.version == V2 {
		return 3*field + delimited
	}
	return 4*field + delimited
}

// symbol returns the text that a write of version 2 refers to by a number. If it has none, the write is malformed.
func (w *Write) symbol(ref uint64) []byte {
	if ref >= uint64(len(w.symbols)) {
		w.fail(fmt.Errorf("a series names symbol %d of %d", ref, len(w.symbols)))
		return nil
	}
	symbol, _ := protowire.ConsumeBytes(w.message[len(w.message)-int(w.symbols[ref]):])
	return symbol
}

// readAny reads a series in any form. Its Labels start with a zero, as none in the usual form do.
func (w *Write) readAny(s *WriteSeries) {
	histograms, exemplars := w.histogramField(), 3*field+delimited
	if w.version == V2 {
		exemplars = 4*field + delimited
	}
	*s = WriteSeries{message: s.message, unread: s.message, unreadHistograms: s.message}
	for t, v := range w.fields(s.message) {
		switch t {
		case sampleField:
			s.Samples++
		case histograms:
			s.Histograms++
		case exemplars:
			s.Exemplars++
		case 5*field + delimited:
			if w.version == V2 {
				s.metadata = v.bytes
			}
		}
	}

	name := w.Name(s)
	if len(name) > maxNameBytes {
		return // without a class, as no good series is
	}
	w.labels = append(w.labels[:0], 0)
	hasClass := false
	for in := encoder.NewCursor(name); in.Len() > 0 && w.err == nil; {
		pair := name[len(name)-in.Len():]
		key, text := in.Field(), in.Field()
		if !hasClass && string(key) == NameLabel {
			s.Class, hasClass = text, true
		} else {
			w.labels = append(w.labels, pair[:len(pair)-in.Len()]...)
		}
	}
	s.Labels = w.labels
}

// Name returns the name of a series of the current group, valid until the next.
func (w *Write) Name(s *WriteSeries) Name {
	w.name = w.name[:0]
	w.odd = false
	for t, v := range w.fields(s.message) {
		if t == labelField || t == 1*field+varint {
			w.addLabels(t, v)
		}
	}
	if w.odd {
		w.fail(errors.New("labels_refs has an odd length"))
	}
	return w.name
}

func (w *Write) addLabels(t tag, v value) {
	if w.version == V2 {
		w.numbers(t, v, func(ref uint64) { w.addToName(w.symbol(ref)) })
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
	w.addToName(name)
	w.addToName(text)
}

// addToName adds a label's name or value. It stops once the name is too long, since symbols can be used over and over.
func (w *Write) addToName(text []byte) {
	w.odd = !w.odd
	if len(w.name) <= maxNameBytes {
		w.name = encoder.AppendField(w.name, text[:min(len(text), maxNameBytes)])
	}
}

// NextSample returns the time, in milliseconds, and the bits of the next sample of a series, which must have one more.
// If the sample is malformed, so is the write.
func (w *Write) NextSample(s *WriteSeries) (millis int64, bits uint64) {
	start, end := shortField(s.unread, sampleField)
	sample := s.unread[start:end]
	s.unread = s.unread[end:]
	for found := end > 0; !found && len(s.unread) > 0; {
		t, v, rest := w.next(s.unread)
		sample, s.unread = v.bytes, rest
		found = t == sampleField
	}

	// The usual form is the value, which is left out if it is zero, and then the time.
	const valueField, timeField = 1*field + fixed64, 2*field + varint
	if len(sample) > 9 && tag(sample[0]) == valueField {
		bits = binary.LittleEndian.Uint64(sample[1:])
		sample = sample[9:]
	}
	if len(sample) > 1 && tag(sample[0]) == timeField {
		if time, n := protowire.ConsumeVarint(sample[1:]); n == len(sample)-1 {
			return int64(time), bits
		}
	}
	for t, v := range w.fields(sample) {
		switch t {
		case valueField:
			bits = v.number
		case timeField:
			millis = int64(v.number)
		}
	}
	return millis, bits
}

// Parse returns the class and the labels. As in Prometheus, a label with an empty value is none.
func (name Name) Parse() (class string, labels gts.Labels, err error) {
	if len(name) > maxNameBytes {
		return "", nil, fmt.Errorf("its name is past the limits of %d characters for the class and %d for the labels", gts.MaxClassChars, gts.MaxLabelChars)
	}
	text := string(name) // one allocation for all the labels
	in := encoder.NewCursor(name)
	next := func() string {
		n := len(in.Field())
		return text[len(text)-in.Len()-n:][:n]
	}
	labels = make(gts.Labels, 0, 12)
	for in.Len() > 0 {
		labels = append(labels, gts.Label{Key: next(), Value: next()})
	}
	return SeriesOf(labels)
}

// SeriesOf returns the class and the labels of a series that has those labels in Prometheus. It takes them over, in any order.
func SeriesOf(labels gts.Labels) (class string, others gts.Labels, err error) {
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

// String returns the start of the name, for an error.
func (name Name) String() string {
	var pairs []string
	for in := encoder.NewCursor(name); in.Len() > 0; {
		pairs = append(pairs, fmt.Sprintf("%s=%q", in.Field(), in.Field()))
	}
	return gts.Excerpt("{" + strings.Join(pairs, ",") + "}")
}
