package format

import (
	"math/rand/v2"
	"strconv"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// layout is a format that writes each point by itself, as text. Its functions append to dst.
type layout struct {
	// name returns the text that point is given for a series.
	name  func(s *record.Series) []byte
	point func(dst, name []byte, p *gts.Point, first bool) []byte
	// affixes, if set, says how point writes a plain number that is not the first of its series.
	affixes func(name []byte) gts.Affixes
	// before and after go around each series that has points.
	before, after string
}

func (l layout) format() Format {
	return Format{ContentType: api.Text, Separator: l.before, NewWriter: l.newWriter}
}

func (l layout) newWriter(out *Output) Writer {
	if l.affixes == nil {
		return &textWriter{layout: l, out: out}
	}
	return &numbersWriter{textWriter: textWriter{layout: l, out: out}}
}

func affixes(before, between, after string) gts.Affixes {
	return gts.Affixes{Before: []byte(before), Between: []byte(between), After: []byte(after)}
}

func textName(showAttributes bool) func(*record.Series) []byte {
	return func(s *record.Series) []byte { return s.AppendText(nil, showAttributes) }
}

// shortText names a series on its first line only.
func shortText(showAttributes bool) layout {
	return layout{
		name:    textName(showAttributes),
		affixes: func([]byte) gts.Affixes { return affixes("=", "// ", "\n") },
		point: func(dst, name []byte, p *gts.Point, first bool) []byte {
			if !first {
				name = nil
			}
			return p.AppendLine(dst, name)
		},
	}
}

func fullText(showAttributes bool) layout {
	return layout{
		name:    textName(showAttributes),
		affixes: func(name []byte) gts.Affixes { return affixes("", "// "+string(name)+" ", "\n") },
		point:   func(dst, name []byte, p *gts.Point, _ bool) []byte { return p.AppendLine(dst, name) },
	}
}

func exactText(showAttributes bool) layout {
	return layout{
		name: textName(showAttributes),
		point: func(dst, name []byte, p *gts.Point, first bool) []byte {
			if !first {
				name = nil
			}
			return p.AppendExactLine(dst, name)
		},
	}
}

func nullText() layout {
	return layout{
		name:  func(*record.Series) []byte { return nil },
		point: func(dst, _ []byte, _ *gts.Point, _ bool) []byte { return dst },
	}
}

// tsv names a series in a comment above its points.
func tsv() layout {
	return layout{
		name:    func(s *record.Series) []byte { return append(s.AppendText([]byte("# "), true), '\n') },
		affixes: func([]byte) gts.Affixes { return affixes("", "\t\t\t\t", "\n") },
		point: func(dst, name []byte, p *gts.Point, first bool) []byte {
			if first {
				dst = append(dst, name...)
			}
			return p.AppendTSV(dst)
		},
	}
}

func fullTSV() layout {
	return layout{
		name: func(s *record.Series) []byte {
			name := append(gts.AppendEscaped(nil, s.Class), '\t')
			name = append(s.ShownLabels().AppendText(name), '\t')
			return append(s.Attributes.AppendText(name), '\t')
		},
		affixes: func(name []byte) gts.Affixes { return affixes(string(name), "\t\t\t\t", "\n") },
		point:   func(dst, name []byte, p *gts.Point, _ bool) []byte { return p.AppendTSV(append(dst, name...)) },
	}
}

func jsonFormat() Format {
	mask := rand.Uint64() // so that the ids tell series apart within one reply, and say nothing else
	l := layout{
		before: ",",
		after:  "]}",
		name: func(s *record.Series) []byte {
			name := append(s.AppendJSONFields([]byte("{")), `,"i":"`...)
			name = strconv.AppendUint(name, (s.ID.Class^s.ID.Labels^mask)>>1, 10)
			return append(name, `","v":[`...)
		},
		affixes: func([]byte) gts.Affixes { return affixes(",[", ",", "]") },
		point: func(dst, name []byte, p *gts.Point, first bool) []byte {
			if first {
				return p.AppendJSON(append(dst, name...))
			}
			return p.AppendJSON(append(dst, ','))
		},
	}
	return Format{ContentType: api.JSON, Opening: "[", Closing: "]", Separator: l.before, NewWriter: l.newWriter}
}

// textWriter is the Writer of a layout.
type textWriter struct {
	layout layout
	out    *Output

	series *record.Series
	// named says that the series has had a point, and so that name and affixes are its own.
	named   bool
	name    []byte
	affixes gts.Affixes
}

func (w *textWriter) Begin(s *record.Series) {
	w.series = s
	w.named = false
}

func (w *textWriter) Point(p *gts.Point) error {
	first := !w.named
	if first {
		w.openSeries()
	}
	w.out.chunk = w.layout.point(w.out.chunk, w.name, p, first)
	w.out.points++
	return w.out.sendIfFull()
}

func (w *textWriter) openSeries() {
	w.named = true
	w.name = w.layout.name(w.series)
	if w.layout.affixes != nil {
		w.affixes = w.layout.affixes(w.name)
	}
	w.out.chunk = append(w.out.chunk, w.layout.before...)
}

func (w *textWriter) End() error {
	if w.named {
		w.out.chunk = append(w.out.chunk, w.layout.after...)
	}
	return nil
}

func (w *textWriter) Flush() error { return nil }

// numbersWriter makes a BlockWriter of the textWriter of a layout that has affixes.
type numbersWriter struct {
	textWriter
	point gts.Point // working memory
}

// Block takes turns at one point of any kind, and the run of plain numbers before it.
func (w *numbersWriter) Block(ps gts.Points) error {
	for ps.Len() > 0 {
		last := ps.Len() - 1
		ps.Get(last, &w.point)
		if err := w.Point(&w.point); err != nil {
			return err
		}
		ps = ps.Slice(0, last)

		var left int
		w.out.chunk, left = w.affixes.AppendNumbers(w.out.chunk, &ps, chunkBytes)
		w.out.points += ps.Len() - left
		ps = ps.Slice(0, left)
		if err := w.out.sendIfFull(); err != nil {
			return err
		}
	}
	return nil
}
