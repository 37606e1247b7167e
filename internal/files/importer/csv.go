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
	r.buf, r.start = append(append(r.buf[:0], r.buf[r.start:]...), p[:n]...), 0
	return n, err
}

// take returns the bytes up to an offset, valid until the next Read.
func (r *recorder) take(offset int64) []byte {
	n := min(int(offset-r.offset), len(r.buf)-r.start)
	if r.uncounted {
		r.start = len(r.buf)
		return nil
	}
	r.start, r.offset = r.start+n, offset
	return r.buf[r.start-n : r.start]
}

func newCSV(in io.Reader, delimiter rune) *csv.Reader {
	r := csv.NewReader(in)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord, r.TrimLeadingSpace = delimiter, -1, true, delimiter != '\t'
	return r
}

// splitLine reads one line, whatever its quotes.
func splitLine(line string, delimiter rune) []string {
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

func (p *pass) readCSV() (err error) {
	if p.layout == nil {
		head, err := p.source.head(p.ctx, headBytes)
		if err != nil || len(bytes.TrimSpace(head)) == 0 {
			return err
		} else if p.layout, err = findLayout(string(head), len(head) < headBytes, &p.options); err != nil {
			return err
		}
	}
	p.heading = p.layout.heading
	tidy := trim
	if p.layout.exported {
		tidy = trimExported
	}
	return p.readTable(p.layout.names, ahead(p.eachRecord, tidy))
}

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
		records.TrimLeadingSpace = p.layout.spaced // which is slow, and matters only before a quote
		for r := new(row); ; {
			cells, err := records.Read()
			r.cells, r.raw, r.broken = cells, raw.take(skipped+records.InputOffset()), nil
			if err == nil {
				r.line, _ = records.FieldPos(0)
				if p.layout.exported && bytes.Contains(r.raw, []byte("\r\n")) {
					r.cells = splitExactly(string(r.raw))
				}
			} else if syntax := new(csv.ParseError); errors.As(err, &syntax) {
				if r.line = syntax.StartLine; errors.Is(err, csv.ErrBareQuote) && syntax.Line == syntax.StartLine && !opensCell(string(r.raw), p.layout.delimiter) { // as in 5" pipe, or after a space
					r.cells = splitLine(string(r.raw), p.layout.delimiter)
				} else {
					r.broken = errors.New("a quote is left open, or text follows the one that closes a cell")
				}
			} else if errors.Is(err, io.EOF) {
				return nil
			} else {
				return fmt.Errorf("after line %d: %w", max(r.line, p.layout.skip), err)
			}
			r.line += p.layout.skip
			if err := visit(r); err != nil {
				return err
			}
		}
	})
}
