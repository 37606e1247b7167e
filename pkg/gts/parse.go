package gts

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/weftdb/weft/internal/base/warpenc"
)

// Line is one parsed line of input. Its slices point into the text.
type Line struct {
	Point
	// Series is the text class{labels}, for ParseSeries. It is nil on a continuation line.
	Series []byte
	// SeriesIndex is where Series starts in the line.
	SeriesIndex int
	// Attributes is the text inside the second pair of braces, or nil if there is none.
	Attributes []byte
}

// SyntaxError says where in a line parsing stopped, and why.
type SyntaxError struct {
	Index int // in bytes, from 0
	Cause error
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("at index %d: %v", e.Index, e.Cause) }

// Parser reads lines of the form TS/LAT:LON/ELEV class{labels}{attributes} VALUE.
type Parser struct {
	// Now gives the time that an empty or relative timestamp counts from.
	Now func() int64
	// Shift is added to every timestamp.
	Shift int64

	gzip warpenc.Gzip
}

// Parse reads one trimmed line into line.
func (p *Parser) Parse(text []byte, line *Line) *SyntaxError {
	*line = Line{}
	rest, continued := bytes.CutPrefix(text, []byte("="))
	// at points at field, which must be a slice of text.
	at := func(field []byte, err error) *SyntaxError {
		return &SyntaxError{Index: cap(text) - cap(field), Cause: err}
	}

	prefix, rest, spaced := cut(rest, ' ')
	stamp, place, _ := cut(prefix, '/')
	position, elevation, bothSlashes := cut(place, '/')
	if !bothSlashes {
		const help = "a line starts with TS/LAT:LON/ELEV and a space; the parts may be empty, but both slashes are needed"
		return at(prefix, errors.New(help))
	}
	var err error
	line.Time, err = p.timestamp(stamp)
	if err != nil {
		return at(stamp, err)
	}
	if err = line.parsePosition(position); err != nil {
		return at(position, err)
	}
	if err = line.parseElevation(elevation); err != nil {
		return at(elevation, err)
	}
	if !spaced {
		return at(text[len(text):], errors.New("the value is missing"))
	}

	rest = skipSpaces(rest)
	if !continued && bytes.IndexByte(rest, '{') >= 0 {
		line.SeriesIndex = len(text) - len(rest)
		var after []byte
		line.Series, line.Attributes, after, err = CutSeries(rest)
		if err != nil {
			return at(rest, err)
		}
		rest = skipSpaces(after)
	}
	line.Value, err = p.value(rest, 0)
	if err != nil {
		return at(rest, err)
	}
	return nil
}

// CutSeries splits class{labels}{attributes}rest. It returns nil attributes if that group is absent.
func CutSeries(text []byte) (series, attributes, rest []byte, err error) {
	open := bytes.IndexByte(text, '{')
	if open < 0 {
		return nil, nil, nil, errors.New("the labels' braces are missing")
	}
	n := bytes.IndexByte(text[open:], '}')
	if n < 0 {
		return nil, nil, nil, errors.New("the labels' closing brace is missing")
	}
	series, rest = text[:open+n+1], text[open+n+1:]
	if len(rest) > 0 && rest[0] == '{' {
		var closed bool
		attributes, rest, closed = cut(rest[1:], '}')
		if !closed {
			return nil, nil, nil, errors.New("the attributes' closing brace is missing")
		}
	}
	return series, attributes, rest, nil
}

// timestamp reads a time, or T and its distance from now, or nothing for now itself.
func (p *Parser) timestamp(text []byte) (t int64, err error) {
	fits := true
	switch {
	case len(text) == 0:
		t = p.Now()
	case text[0] == 'T':
		t, err = parseLong(text[1:])
		t, fits = AddTime(p.Now(), t)
	default:
		t, err = parseLong(text)
	}
	if err != nil {
		return 0, fmt.Errorf("timestamp: %w", err)
	}
	t, shiftFits := AddTime(t, p.Shift)
	if !fits || !shiftFits {
		return 0, errors.New("timestamp: the sum does not fit in 64 bits")
	}
	return t, nil
}

func (pl *Place) parsePosition(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	pl.HasPosition = true
	var err error
	if bytes.IndexByte(text, ':') >= 0 {
		pl.Position, err = parseLatLon(text)
		return err
	}
	code, err := parseLong(text)
	if err != nil {
		return errors.New("a position is LAT:LON or an integer HHCode")
	}
	pl.Position = Position(code)
	return nil
}

func (pl *Place) parseElevation(text []byte) (err error) {
	if len(text) == 0 {
		return nil
	}
	pl.HasElevation = true
	pl.Elevation, err = parseLong(text)
	if err != nil {
		return fmt.Errorf("elevation, in millimetres: %w", err)
	}
	return nil
}

func parseLatLon(text []byte) (Position, error) {
	var degrees [2]float64
	if !parseFinite(text, degrees[:]) {
		return 0, errors.New("LAT:LON must be two finite numbers")
	}
	return NewPosition(degrees[0], degrees[1])
}

// parseFinite fills out from as many finite numbers, separated by colons.
func parseFinite(text []byte, out []float64) bool {
	for i := range out {
		field, rest, more := cut(text, ':')
		v, ok := ParseDouble(field)
		finite := ok && !math.IsNaN(v) && !math.IsInf(v, 0)
		last := i == len(out)-1
		if !finite || more == last {
			return false
		}
		out[i] = v
		text = rest
	}
	return true
}

func parseLong(text []byte) (int64, error) {
	v, err := ParseLong(text)
	switch {
	case err == nil:
		return v, nil
	case errors.Is(err, strconv.ErrRange):
		return 0, errors.New("the integer does not fit in 64 bits")
	}
	return 0, errors.New("not an integer")
}

// cut is bytes.Cut for one byte. Both results are slices of text, even if sep is absent.
func cut(text []byte, sep byte) (before, after []byte, found bool) {
	if i := bytes.IndexByte(text, sep); i >= 0 {
		return text[:i], text[i+1:], true
	}
	return text, text[len(text):], false
}

func skipSpaces(text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	return text
}
