// Package influx reads InfluxDB's line protocol:
//
//	measurement,tag=value,tag=value field=1.5,field=2i,field="text" 1767225600000000000
//
// Its clients discard a batch that is refused, so a Reader goes on after a bad line.
package influx

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/weftdb/weft/pkg/gts"
)

const (
	firstBuffer = 16 << 10
	usualBuffer = 64 << 10
	// rereadBytes is how much may be read twice, beyond once the input's size, for strings that turned out not to span lines.
	rereadBytes = 4 << 20
)

// Reader reads lines from a stream. The zero value needs Reset, and keeps its memory from one stream to the next.
type Reader struct {
	// Line is the current line, if Bad is nil. It is valid until the next call of Next.
	Line
	// Bad says why the current line cannot be read.
	Bad error
	// Text is the current line, and Number its number, from 1.
	Text   []byte
	Number int
	// Comment, if set after Reset, is called with each line that starts with #.
	Comment func(text []byte)

	in         io.Reader
	err        error // what in has ended with
	buf        []byte
	rest       []byte // of buf
	whole      int    // how much of rest is whole lines
	lines      int
	credit     int
	parser     parser
	discarding bool // the rest of a line that is too long
}

// Reset starts on a stream whose timestamps have that precision. A line without one gets now.
func (r *Reader) Reset(in io.Reader, precision Precision, now int64) {
	if len(r.buf) == 0 || len(r.buf) > usualBuffer {
		r.buf = make([]byte, firstBuffer)
	}
	*r = Reader{in: in, buf: r.buf, credit: rereadBytes, Line: Line{Fields: r.Fields[:0]}, parser: parser{precision: precision, now: now}}
}

// Size returns the memory that it holds.
func (r *Reader) Size() int { return len(r.buf) + 64*cap(r.Fields) }

// Err returns what stopped Next, or nil at the end of the stream.
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

// fill reads more, and reports whether there was room and anything to read.
func (r *Reader) fill() bool {
	if r.err != nil || len(r.rest) > gts.MaxLineBytes {
		return false
	}
	if 2*len(r.rest) > len(r.buf) || (r.lines > 0 && len(r.buf) < usualBuffer) {
		r.buf = make([]byte, min(4*len(r.buf), gts.MaxLineBytes+1))
	}
	n := copy(r.buf, r.rest)
	for n < len(r.buf) && r.err == nil {
		var more int
		more, r.err = r.in.Read(r.buf[n:])
		n += more
	}
	if r.rest, r.whole = r.buf[:n], n; !errors.Is(r.err, io.EOF) { // a line that an error cut must not be taken for a whole one
		r.whole = bytes.LastIndexByte(r.rest, '\n') + 1
	}
	return true
}

func (r *Reader) take(n int) []byte {
	text := r.rest[:n]
	r.rest, r.whole, r.credit = r.rest[n:], r.whole-n, r.credit+n
	return text
}

func firstLine(text []byte) int {
	if i := bytes.IndexByte(text, '\n'); i >= 0 {
		return i + 1
	}
	return len(text)
}

// Unread returns the bytes after the current line that are at hand, until the next call of Next.
func (r *Reader) Unread() []byte { return r.rest }

// GuessSeries returns the Series of a line, unless that has an escaped space or the line is of another form.
func GuessSeries(line []byte) []byte { return line[:max(0, bytes.IndexByte(line, ' '))] }

// Next moves to the next line, good or bad, and reports whether there is one.
func (r *Reader) Next() bool {
	for {
		if r.whole == 0 {
			if r.fill() {
				continue
			} else if len(r.rest) <= gts.MaxLineBytes {
				return false
			}
			first := !r.discarding
			if r.Text, r.rest, r.discarding = r.rest, nil, true; first {
				r.Number, r.Bad = r.lines+1, fmt.Errorf("it is longer than the limit of %d bytes", gts.MaxLineBytes)
				return true
			}
			continue
		}
		if r.lines == 0 && bytes.HasPrefix(r.rest, []byte("\uFEFF")) {
			r.take(len("\uFEFF"))
			continue
		}
		window := r.rest[:r.whole]
		end := firstLine(window)
		if start := skipBlanks(window, 0); r.discarding || start == end || window[start] == '\n' || window[start] == '#' {
			text := r.take(end)
			if r.Comment != nil && !r.discarding && start < end && window[start] == '#' {
				r.Comment(text[start:])
			}
			r.lines, r.discarding = r.lines+1, false
			continue
		}

		n, err := r.parser.parse(window, end, &r.Line)
		if errors.Is(err, errOpenString) && n == len(window) && r.fill() {
			continue
		}
		if err != nil { // a quote that was left open must not take the good lines after it along
			if r.credit -= max(0, n-end); r.credit > 0 || n <= end {
				n = end
			} else {
				n += firstLine(window[n:])
			}
		}
		r.Number, r.Bad, r.Text = r.lines+1, err, r.take(n)
		if r.lines++; n > end {
			r.lines += bytes.Count(r.Text[:n-1], []byte("\n"))
		}
		return true
	}
}
