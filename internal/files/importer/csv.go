package importer

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
)

// recorder keeps what a parser has read and not yet finished with, which shows a bad row as it was and bounds a row's size.
type recorder struct {
	in        io.Reader
	buf       []byte
	start     int
	offset    int64 // of buf[start]
	crToLF    bool
	uncounted bool // the parser's offsets are not those of in
}

var errLongRow = fmt.Errorf("a row is longer than the limit of %d bytes; is a quote left open?", gts.MaxLineBytes)

func (r *recorder) Read(p []byte) (int, error) {
	if len(r.buf)-r.start > gts.MaxLineBytes {
		return 0, errLongRow
	}
	n, err := r.in.Read(p)
	if r.crToLF {
		copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	}
	r.buf = append(r.buf[:0], r.buf[r.start:]...)
	r.buf = append(r.buf, p[:n]...)
	r.start = 0
	return n, err
}

// take returns the bytes up to an offset, valid until the next Read.
func (r *recorder) take(offset int64) []byte {
	n := min(int(offset-r.offset), len(r.buf)-r.start)
	if r.uncounted {
		r.start = len(r.buf)
		return nil
	}
	r.start += n
	r.offset = offset
	return r.buf[r.start-n : r.start]
}

func newCSV(in io.Reader, delimiter rune) *csv.Reader {
	r := csv.NewReader(in)
	r.Comma = delimiter
	r.FieldsPerRecord = -1
	r.ReuseRecord = true
	r.TrimLeadingSpace = delimiter != '\t'
	return r
}

// splitLine reads one line, whatever its quotes.
func splitLine(line string, delimiter rune) []string {
	if delimiter == ' ' {
		line = strings.TrimSpace(line)
	}
	r := newCSV(strings.NewReader(line), delimiter)
	r.LazyQuotes = true
	cells, _ := r.Read() // an empty line has none
	trim(cells)
	return cells
}

// opensCell reports whether a line ends inside a quoted cell.
func opensCell(line string, delimiter rune) bool {
	return len(splitLine(strings.TrimRight(line, "\r\n")+string(delimiter), delimiter)) == len(splitLine(line, delimiter))
}

func (p *pass) readCSV() error {
	if p.layout == nil {
		head, err := p.source.head(p.ctx, headBytes)
		if err != nil || len(bytes.TrimSpace(head)) == 0 {
			return err
		}
		p.layout, err = csvLayout(string(head), len(head) < headBytes, &p.options)
		if err != nil {
			return err
		}
	}
	p.heading = p.layout.heading
	if p.layout.exported {
		return p.readTable(ahead(p.eachRecord, trimExported))
	}
	return p.readTable(ahead(p.eachRecord, trim))
}

// eachRecord calls visit with each row below the header and its notes.
func (p *pass) eachRecord(visit func(*row) error) error {
	return p.source.text(p.ctx, func(in io.Reader) error {
		raw := &recorder{in: in, crToLF: p.layout.crOnly}
		buffered := bufio.NewReaderSize(raw, 64<<10)
		var skipped int64
		for range p.layout.skip {
			line, _ := buffered.ReadString('\n') // an error comes again with the first record
			skipped += int64(len(line))
		}
		raw.take(skipped)
		records := newCSV(buffered, p.layout.delimiter)
		records.TrimLeadingSpace = p.layout.spaced // which is slow, and matters only before a quote or between spaces
		r := new(row)
		for {
			cells, err := records.Read()
			r.cells, r.broken = cells, nil
			r.raw = raw.take(skipped + records.InputOffset())
			switch {
			case err == nil:
				r.line, _ = records.FieldPos(0)
				if p.layout.exported && bytes.Contains(r.raw, []byte("\r\n")) {
					r.cells = splitExactly(string(r.raw))
				}
			case errors.Is(err, io.EOF):
				return nil
			case !r.mend(err, p.layout.delimiter):
				return fmt.Errorf("after line %d: %w", max(r.line, p.layout.skip), err)
			}
			r.line += p.layout.skip
			if err := visit(r); err != nil {
				return err
			}
		}
	})
}

// mend deals with an error in a row's syntax, and reports whether it was one. A quote inside a cell, as in 5" pipe, is text.
func (r *row) mend(err error, delimiter rune) bool {
	var syntax *csv.ParseError
	if !errors.As(err, &syntax) {
		return false
	}
	r.line = syntax.StartLine
	isText := errors.Is(err, csv.ErrBareQuote) && syntax.Line == syntax.StartLine && !opensCell(string(r.raw), delimiter)
	if isText {
		r.cells = splitLine(string(r.raw), delimiter)
	} else {
		r.broken = errors.New("a quote is left open, or text follows the one that closes a cell")
	}
	return true
}
