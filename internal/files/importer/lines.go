package importer

import (
	"errors"
	"fmt"
	"io"

	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

var errNoTime = errors.New("it has no time of its own, so a second import would store it again")

// eachLine calls read for each line that is neither empty nor a comment. Its error makes the line a bad one, unless it is the sink's.
func (p *pass) eachLine(read func(text []byte) error) error {
	return p.source.text(p.ctx, func(in io.Reader) error {
		lines := gts.NewLines(in, -1)
		for lines.Next() {
			p.line = lines.Number()
			if err := p.judgeLine(lines.Text(), read(lines.Text())); err != nil {
				return err
			}
		}
		if err := lines.Err(); err != nil {
			return fmt.Errorf("after line %d: %w", lines.Number(), err)
		}
		return nil
	})
}

// judgeLine returns the error, if any, with which a pass ends after the current line gave cause.
func (p *pass) judgeLine(text []byte, cause error) error {
	if cause == nil || p.failed != nil {
		return p.failed
	}
	return p.bad(p.line, string(text), fmt.Errorf("%w, in %q", cause, gts.Excerpt(text)))
}

// warpLines is the state of reading Warp 10's text.
type warpLines struct {
	*pass
	parser   gts.Parser
	timeless bool // the parser has asked for the time
	parsed   gts.Line
	names    cache[*Series]
	key      []byte
	current  *Series
}

func (p *pass) readWarp() error {
	w := &warpLines{pass: p}
	w.parser.Now = func() int64 {
		w.timeless = true
		return 0
	}
	return p.eachLine(w.readLine)
}

func (w *warpLines) readLine(text []byte) (err error) {
	w.timeless = false
	syntax := w.parser.Parse(text, &w.parsed)
	// The lines that continue a bad one must not go to the series before it.
	if w.parsed.Series != nil {
		w.current, err = w.seriesOfLine()
	} else if syntax != nil && text[0] != '=' {
		w.current = nil
	}
	w.heading = ""
	if (syntax != nil || w.timeless) && w.parsed.Series == nil && w.current != nil {
		w.heading = "# of " + string(w.current.Text)
	}
	switch {
	case syntax != nil:
		return syntax
	case err != nil:
		return err
	case w.current == nil:
		return errors.New("it continues no series, written class{labels}")
	case w.timeless:
		return errNoTime
	default:
		return w.add(w.current, &w.parsed.Point)
	}
}

func (w *warpLines) seriesOfLine() (*Series, error) {
	w.key = append(append(w.key[:0], w.parsed.Series...), w.parsed.Attributes...)
	if known := w.names.known[string(w.key)]; known != nil {
		return known, nil
	}
	s, err := w.parseSeries(w.parsed.Series, w.parsed.Attributes)
	if err != nil {
		return nil, err
	}
	return w.names.put(w.key, s, s), nil
}

func (p *pass) parseSeries(name, pairs []byte) (*Series, error) {
	s, err := gts.ParseSeries(name, "", nil)
	if err != nil {
		return nil, err
	}
	attributes, err := s.ParseAttributes(pairs)
	if err != nil {
		return nil, err
	}
	return p.newSeries(s.Class, s.Labels, attributes)
}

// withoutPut lets a capture of telnet be imported. A metric that is named put is followed by a time, and stays.
func withoutPut(line []byte) []byte {
	if word, rest := opentsdb.Word(line); string(word) == "put" && new(opentsdb.Line).Parse(rest) == nil {
		return rest
	}
	return line
}

func (p *pass) readOpenTSDB() error {
	var line opentsdb.Line
	var names cache[*Series]
	var labelled, key, added []byte
	for _, l := range p.options.Labels {
		added = fmt.Appendf(added, " %s=%s", l.Key, l.Value)
	}
	server, takesLines := p.sink.(putter)
	return p.eachLine(func(text []byte) error {
		labelled = append(append(labelled[:0], withoutPut(text)...), added...)
		if refusal := line.Parse(labelled); refusal != nil {
			return refusal
		}
		key = append(append(append(key[:0], line.Metric...), ' '), line.Tags...)
		s := names.known[string(key)]
		if s == nil {
			tags, refusal := opentsdb.ParseTags(line.Tags)
			if refusal != nil {
				return refusal
			}
			named, err := p.newSeries(string(line.Metric), tags, nil)
			if err != nil {
				return err
			}
			s = names.put(key, named, named)
		}
		if !takesLines {
			return p.add(s, &line.Point)
		}
		if p.tally != nil {
			p.tally.count(s, &line.Point)
		}
		p.failed = server.Put(p.name, p.line, labelled)
		return nil
	})
}
