package appender

import (
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/encoder"
)

// describedMark starts the texts by which metadata is cached. It is not UTF-8, so no good name of a protocol starts with it.
const describedMark = "\xffmetadata"

// Describe keeps a metric's type, help and unit under the caller's labels. Like a point, it must be followed by EndLine.
// Unchanged metadata costs a look in the cache, and is announced as seldom as any series is.
// It leaves out what says nothing, and what is too long for a name.
func (w *Write) Describe(m prom.Metadata) {
	if m.IsEmpty() {
		return
	}
	m = m.Kept()
	w.described = append(append(w.described[:0], describedMark...), m.Metric...)
	classEnd := len(w.described)
	w.described = encoder.AppendField(append(w.described, describedMark...), m.Type)
	w.described = append(encoder.AppendField(w.described, m.Unit), m.Help...)
	text := Text{Class: w.described[:classEnd], Labels: w.described[classEnd:]}

	series, known := w.Lookup(text)
	if !known {
		class, labels := m.Name()
		var err error
		if series, err = w.Remember(text, class, labels); err != nil {
			return
		}
	}
	w.chunk.Use(series.use)
}
