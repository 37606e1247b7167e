package appender

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Series is a series whose name has been checked, for the Write that returned it. In a protocol whose lines have fields,
// it is one series for each field.
type Series struct{ use names.Use }

// Fields returns the number of fields.
func (s Series) Fields() int { return len(s.use.Classes.Names) }

// Field returns the key of the i-th field.
func (s Series) Field(i int) string { return s.use.Classes.Names[i][s.use.Name.Prefix:] }

// ID returns the id of the series of the i-th field.
func (s Series) ID(i int) keys.ID { return s.use.ID(i) }

// Text is a series' class and its labels as a request writes them. Either must stand for the same whatever the other is, and a
// series must be good if its class was in one good series and its labels were in another.
type Text struct{ Class, Labels []byte }

// Lookup returns the series of a class and labels that were each remembered, if the cache still has them.
func (w *Write) Lookup(text Text) (Series, bool) {
	n := w.names.Lookup(text.Labels)
	if n == nil {
		return Series{}, false
	}
	classes := w.names.LookupClasses(text.Class)
	return Series{use: names.Use{Name: n, Classes: classes}}, classes != nil
}

// LookupFields returns what RememberFields did for a text, if the cache still has it. It has the fields that it had last.
func (w *Write) LookupFields(text []byte) (Series, bool) {
	n := w.names.Lookup(text)
	if n == nil {
		return Series{}, false
	}
	return Series{use: names.Use{Name: n, Classes: n.Classes.Load()}}, true
}

// Check returns the name that a class and labels, which it takes over, have under the caller's token.
// Its errors, like those of the methods that check as it does, say what is wrong with the name, and have no kind.
func (w *Write) Check(class string, labels gts.Labels) (gts.Series, error) {
	return gts.NewSeries(w.caller.App, class, labels, w.caller.Labels)
}

// Remember checks a class and labels, which it takes over, and caches them as what a text stands for.
func (w *Write) Remember(text Text, class string, labels gts.Labels) (Series, error) {
	checked, err := w.Check(class, labels)
	if err != nil {
		return Series{}, err
	}
	return w.remember(text, class, checked.Labels), nil
}

// Resolve is Lookup, or else Remember, for a series that is written class{labels}.
func (w *Write) Resolve(written []byte) (Series, error) {
	brace := max(0, bytes.IndexByte(written, '{'))
	text := Text{Class: written[:brace], Labels: written[brace:]}
	if s, known := w.Lookup(text); known {
		return s, nil
	}
	checked, err := gts.ParseSeries(written, w.caller.App, w.caller.Labels)
	if err != nil {
		return Series{}, err
	}
	return w.remember(text, checked.Class, checked.Labels), nil
}

// RememberFields is Remember for a line with fields, whose classes are measurement.field.
func (w *Write) RememberFields(text []byte, measurement string, labels gts.Labels, fields [][]byte) (Series, error) {
	checked, err := w.Check(measurement, labels)
	if err != nil {
		return Series{}, err
	}
	prefix := measurement + "."
	classes, err := w.fieldClasses(prefix, fields)
	if err != nil {
		return Series{}, err
	}
	n := w.rememberLabels(text, checked.Labels, classes, len(prefix))
	return Series{use: names.Use{Name: n, Classes: classes}}, nil
}

// WithFields checks other fields for the measurement and labels of s, and has LookupFields return those from here on.
func (w *Write) WithFields(s Series, fields [][]byte) (Series, error) {
	n := s.use.Name
	classes, err := w.fieldClasses(s.use.Classes.Names[0][:n.Prefix], fields)
	if err != nil {
		return Series{}, err
	}
	n.Classes.Store(classes)
	return Series{use: names.Use{Name: n, Classes: classes}}, nil
}

// Reserved returns a series that Weft keeps for its users. Its name is made from one that has been checked, and is taken as it is.
func (w *Write) Reserved(class string, labels gts.Labels) Series {
	return w.remember(Text{Class: []byte(class), Labels: encoder.AppendLabels(nil, "", labels)}, class, labels)
}

// Restored returns a series of a backup, which gets its attributes, and is listed even if no point follows.
// Its labels stay out of the cache, which is for series that come again.
func (w *Write) Restored(s *record.Series) Series {
	n := &names.Name{Labels: string(encoder.AppendLabels(nil, s.App, s.Labels)), LabelsID: s.ID.Labels}
	w.chunk.Size += n.Size()
	use := names.Use{Name: n, Classes: w.soleClass([]byte(s.Class), s.Class)}
	w.chunk.Use(use)
	if len(s.Attributes) > 0 {
		w.chunk.AddChange(record.Change{ID: s.ID, Attributes: s.Attributes})
		w.chunk.Size += changeSize(s.Attributes)
	}
	return Series{use: use}
}

// remember caches whichever of a class and labels, which have been checked, the cache lacks.
func (w *Write) remember(text Text, class string, labels gts.Labels) Series {
	n := w.names.Lookup(text.Labels)
	if n == nil {
		n = w.rememberLabels(text.Labels, labels, nil, 0)
	}
	return Series{use: names.Use{Name: n, Classes: w.soleClass(text.Class, class)}}
}

func (w *Write) rememberLabels(text []byte, labels gts.Labels, classes *record.Classes, prefix int) *names.Name {
	n := w.names.Remember(text, w.caller.App, labels, classes, prefix)
	w.chunk.Size += n.Size()
	return n
}

func (w *Write) soleClass(text []byte, class string) *record.Classes {
	if known := w.names.LookupClasses(text); known != nil {
		return known
	}
	return w.rememberClasses(text, []string{strings.Clone(class)}) // which may be part of a longer string
}

// fieldClasses checks and returns the classes of some fields, each of which is its key behind prefix.
func (w *Write) fieldClasses(prefix string, fields [][]byte) (*record.Classes, error) {
	w.text = encoder.AppendField(w.text[:0], prefix)
	for _, field := range fields {
		w.text = encoder.AppendField(w.text, field)
	}
	if known := w.names.LookupClasses(w.text); known != nil {
		return known, nil
	}
	classes := make([]string, len(fields))
	size := 0
	for i, field := range fields {
		classes[i] = prefix + string(field)
		if !utf8.Valid(field) || utf8.RuneCountInString(classes[i]) > gts.MaxClassChars {
			const bad = "field %q is not UTF-8, or with its measurement is longer than the limit of %d characters"
			return nil, fmt.Errorf(bad, gts.Excerpt(field), gts.MaxClassChars)
		}
		size += len(classes[i]) + 12
		if size > gts.MaxLineBytes {
			return nil, fmt.Errorf("its fields' classes are longer together than the limit of %d bytes", gts.MaxLineBytes)
		}
	}
	return w.rememberClasses(w.text, classes), nil
}

func (w *Write) rememberClasses(text []byte, all []string) *record.Classes {
	classes, size := w.names.RememberClasses(text, w.caller.App, all)
	w.chunk.Size += size
	return classes
}

// CheckValue does for a value that no parser has read what the parsers do. It refuses one that is too long or no valid histogram,
// and in a string it makes U+FFFD of each byte that is not UTF-8, in a copy.
func CheckValue(v *gts.Value) error {
	if v.Kind == gts.KindString && !utf8.Valid(v.Bytes) {
		v.Bytes = []byte(string(bytes.Runes(v.Bytes)))
	}
	if len(v.Bytes) > gts.MaxValueBytes {
		return fmt.Errorf("the value has %d bytes; the limit is %d", len(v.Bytes), gts.MaxValueBytes)
	}
	if v.Kind == gts.KindHistogram {
		return new(gts.Histogram).Decode(v.Bytes)
	}
	return nil
}
