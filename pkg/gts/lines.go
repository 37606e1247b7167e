package gts

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/weftdb/weft/internal/base/fault"
)

// Lines reads the lines of a text body. They end in LF, CRLF or CR, and are trimmed.
// Empty lines, comments and a leading byte order mark are skipped.
type Lines struct {
	scanner  *bufio.Scanner
	text     []byte
	unread   []byte
	number   int
	searched int // bytes of the current line known to hold no line end
}

// NewLines returns the lines of r. size is a guess at its length, or negative.
func NewLines(r io.Reader, size int64) *Lines {
	const usual = 32 << 10
	if size < 0 || size >= usual {
		size = usual - 1
	}
	l := &Lines{scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(make([]byte, size+1), MaxLineBytes+len("\r\n"))
	l.scanner.Split(l.split)
	return l
}

// split is a bufio.SplitFunc. After a CR it waits for the next byte, which may be an LF.
func (l *Lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := l.searched
	for end < len(data) { // by windows, or a body of CRs would be searched for an LF again and again
		window := data[end:min(end+256, len(data))]
		n := len(window)
		if lf := bytes.IndexByte(window, '\n'); lf >= 0 {
			n = lf
		}
		if cr := bytes.IndexByte(window[:n], '\r'); cr >= 0 {
			n = cr
		}
		end += n
		if n < len(window) {
			break
		}
	}
	switch {
	case end > MaxLineBytes:
		return 0, nil, bufio.ErrTooLong
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		advance = end + 2
	case end < len(data) && (data[end] == '\n' || end+1 < len(data)):
		advance = end + 1
	case atEOF && len(data) > 0:
		advance = len(data)
	default:
		l.searched = end
		return 0, nil, nil
	}
	l.searched = 0
	l.unread = data[advance:]
	return advance, data[:end], nil
}

// Next moves to the next line and reports whether there is one.
func (l *Lines) Next() bool {
	// After a read error the scanner hands out the cut last line, which must not be taken for a whole one.
	for l.scanner.Scan() && l.scanner.Err() == nil {
		l.text = l.scanner.Bytes()
		l.number++
		if l.number == 1 {
			l.text = bytes.TrimPrefix(l.text, []byte("\uFEFF"))
		}
		l.text = trim(l.text)
		if len(l.text) > 0 && l.text[0] != '#' {
			return true
		}
	}
	return false
}

// Text returns the current line, valid until the next call of Next.
func (l *Lines) Text() []byte { return l.text }

// Unread returns the bytes after the current line that are at hand, valid until the next call of Next.
func (l *Lines) Unread() []byte { return l.unread }

// Number returns the number of the current line, from 1.
func (l *Lines) Number() int { return l.number }

// Err returns what stopped Next, or nil at the end of the input.
func (l *Lines) Err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fault.Invalid.Errorf("line %d is longer than the limit of %d bytes", l.number+1, MaxLineBytes)
	}
	return l.scanner.Err()
}
