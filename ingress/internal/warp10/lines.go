package warp10

import (
	"bytes"
	"errors"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// addPointLines adds the lines of /api/v0/update, up to the first mistake.
func addPointLines(w *appender.Write, lines *gts.Lines, parser *gts.Parser) error {
	var line gts.Line
	var current appender.Series
	for lines.Next() {
		w.PrefetchLines(lines.Unread(), guessLabels)
		mistake := parser.Parse(lines.Text(), &line)
		if mistake == nil {
			mistake = addPointLine(w, &line, &current)
		}
		if mistake != nil {
			return badPoint(lines.Text(), lines.Number(), mistake)
		}
		if err := w.EndLine(0); err != nil {
			return err
		}
	}
	return lines.Err()
}

// guessLabels returns the first braces of a line, with what they hold.
func guessLabels(line []byte) []byte {
	open := bytes.IndexByte(line, '{')
	if open < 0 {
		return nil
	}
	line = line[open:]
	return line[:bytes.IndexByte(line, '}')+1]
}

// addPointLine adds a line's point and attributes. current is the series that a continuation line belongs to, or zero.
func addPointLine(w *appender.Write, line *gts.Line, current *appender.Series) *gts.SyntaxError {
	if line.Series != nil {
		series, err := w.Resolve(line.Series)
		if err != nil {
			return &gts.SyntaxError{Index: line.SeriesIndex, Cause: err}
		}
		*current = series
	}
	if *current == (appender.Series{}) {
		return &gts.SyntaxError{Index: line.SeriesIndex, Cause: errors.New("the first point needs a series, written class{labels}")}
	}
	w.Add(*current, &line.Point)
	if line.Attributes == nil {
		return nil
	}
	if err := w.SetAttributes(*current, line.Attributes); err != nil {
		return &gts.SyntaxError{Index: line.SeriesIndex + len(line.Series), Cause: err}
	}
	return nil
}

func badPoint(line []byte, number int, mistake *gts.SyntaxError) error {
	const format = "Error when updating data: Parse error at index %d in '%s' (%w) on line %d"
	return fault.Invalid.Errorf(format, mistake.Index, gts.Excerpt(line), mistake.Cause, number)
}

// addMetaLines adds the lines of /api/v0/meta, up to the first mistake.
func addMetaLines(w *appender.Write, lines *gts.Lines) error {
	for lines.Next() {
		if err := addMetaLine(w, lines.Text(), lines.Number()); err != nil {
			return err
		}
	}
	return lines.Err()
}

// addMetaLine adds and ends a line that is written class{labels}{attributes}.
func addMetaLine(w *appender.Write, line []byte, number int) error {
	if err := setAttributes(w, line); err != nil {
		return fault.Invalid.Errorf("Invalid metadata '%s' (%w) on line %d", gts.Excerpt(line), err, number)
	}
	return w.EndLine(0)
}

func setAttributes(w *appender.Write, line []byte) error {
	name, attributes, rest, err := gts.CutSeries(line)
	if err != nil {
		return err
	}
	if attributes == nil || len(rest) > 0 {
		return errors.New("want class{labels}{attributes}")
	}
	series, err := w.Resolve(name)
	if err != nil {
		return err
	}
	return w.SetAttributes(series, attributes)
}
