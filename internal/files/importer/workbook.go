package importer

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"

	"github.com/weftdb/weft/internal/base/scratch"
	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// maxWorkbookBytes is the limit on a workbook, which is held in memory, and maxUnpackedBytes that on its parts once unpacked.
	maxWorkbookBytes = 256 << 20
	maxUnpackedBytes = 2 << 30
	// timeMarker is what a cell shows if its style is that of a date or a time.
	timeMarker = "time"
)

// workbook is the sheets of an Excel file that hold tables. The library is slow, so it reads them once, into a temporary file.
type workbook struct {
	spool  *os.File
	sheets []*file
	notes  []string
}

// spooledSheet is where a sheet's rows lie in the spool, as a stream of spooledRow.
type spooledSheet struct{ *io.SectionReader }

type spooledRow struct {
	Line  int
	Cells []string
}

func (b *workbook) Close() error { return b.spool.Close() }

// openWorkbook makes a file of each sheet that holds a table. Several are kept apart by the label sheet.
func openWorkbook(f *file) (_ *workbook, err error) {
	b := new(workbook)
	b.spool, err = scratch.File()
	if err != nil {
		return nil, err
	}
	if err := f.source.bytes(context.Background(), func(in io.Reader) error { return b.read(f, in) }); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *workbook) read(f *file, in io.Reader) (err error) {
	defer recoverDamage("workbook", &err)
	bounded := &io.LimitedReader{R: in, N: maxWorkbookBytes + 1}
	book, err := excelize.OpenReader(bounded, excelize.Options{UnzipSizeLimit: maxUnpackedBytes})
	if bounded.N == 0 {
		return fmt.Errorf("the workbook is larger than the limit of %d bytes; save its sheets as CSV", maxWorkbookBytes)
	}
	if err != nil {
		return fmt.Errorf("it cannot be opened as a workbook: %w", err)
	}
	defer book.Close()
	names := book.GetSheetList()
	if len(names) == 0 {
		return errors.New("this zip archive is no Excel workbook; unpack it, or save it as .xlsx or CSV")
	}
	if wanted := f.options.Sheet; wanted != "" {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }) {
			return fmt.Errorf("it has no sheet %q; its sheets are %q", wanted, names)
		}
		names = []string{wanted}
	}
	if err := markTimes(book); err != nil {
		return err
	}

	var kept []string
	for _, name := range names {
		l, err := b.spoolSheet(book, name, &f.options)
		if err != nil && !errors.Is(err, errNoHeader) {
			return fmt.Errorf("sheet %q: %w", name, err)
		}
		if err != nil {
			b.notes = append(b.notes, fmt.Sprintf("%s: the sheet %q has no table with a time, and is left out", f.name, name))
		}
		if l != nil {
			part := *f
			part.name = fmt.Sprintf("%s, sheet %q", f.name, name)
			part.layout = l
			b.sheets = append(b.sheets, &part)
			kept = append(kept, name)
		}
	}
	if len(kept) == 0 {
		return errors.New("no sheet has a header above rows that have a time; give --header-line or --header")
	}
	for i := 0; i < len(kept) && len(kept) > 1; i++ {
		b.sheets[i].oneOfSheets = true
		b.sheets[i].options.Labels = gts.Labels{{Key: "sheet", Value: kept[i]}}.With(f.options.Labels...)
	}
	return nil
}

// markTimes changes the styles in memory, so that a number shows as timeMarker if its format was that of a date or a time.
// The library's stream of rows gives a cell's value and how it shows, but not its style.
func markTimes(book *excelize.File) error {
	code := strconv.Quote(timeMarker)
	marked, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
	if err != nil {
		return err
	}
	formats := book.Styles.CellXfs.Xf
	markedFormat := formats[marked].NumFmtID
	for i := range formats {
		style, err := book.GetStyle(i)
		if err != nil {
			return err
		}
		formats[i].NumFmtID = nil
		if isTimeFormat(style) {
			formats[i].NumFmtID = markedFormat
		}
	}
	return nil
}

func isTimeFormat(style *excelize.Style) bool {
	if style.CustomNumFmt == nil {
		// The built-in formats of dates and times. Those from 27 to 36 and from 50 are East Asian and Thai.
		id := style.NumFmt
		return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || id == 45 || id == 47 || (id >= 50 && id <= 58) || (id >= 71 && id <= 81)
	}
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(*style.CustomNumFmt)
	has := func(tokenType string) bool {
		return len(sections) > 0 && slices.ContainsFunc(sections[0].Items, func(t nfp.Token) bool { return t.TType == tokenType })
	}
	return has(nfp.TokenTypeDateTimes) && !has(nfp.TokenTypeElapsedDateTimes)
}

// spoolSheet copies a sheet to the spool, and returns its layout. That is nil for an empty one.
func (b *workbook) spoolSheet(book *excelize.File, name string, o *Options) (*layout, error) {
	start, err := b.spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriter(b.spool)
	encoder := gob.NewEncoder(out)
	var head [][]string
	width := 0
	err = eachOfSheet(book, name, func(r spooledRow) error {
		if r.Line <= o.HeaderLine+layoutLines {
			head = append(head, r.Cells)
			width = max(width, len(r.Cells))
		}
		if len(r.Cells) == 0 {
			return nil
		}
		return encoder.Encode(r)
	})
	if err = cmp.Or(err, out.Flush(), checkHeaderLine(len(head), o)); err != nil || width == 0 {
		return nil, err
	}
	end, err := b.spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}

	// A sheet's rows end at their last filled cell.
	for i := range head {
		head[i] = append(head[i], make([]string, width-len(head[i]))...)
	}
	l := layoutOf(head, o)
	if l == nil || !l.timed {
		return nil, errNoHeader
	}
	l.heading = csvLine(l.names)
	l.sheet = &spooledSheet{io.NewSectionReader(b.spool, start, end-start)}
	return l, nil
}

// eachOfSheet calls visit with each row, with its dates and times spelled out and its numbers as they are stored.
func eachOfSheet(book *excelize.File, name string, visit func(spooledRow) error) error {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return err
	}
	from1904 := properties.Date1904 != nil && *properties.Date1904
	storedRows, err := book.Rows(name)
	if err != nil {
		return err
	}
	defer storedRows.Close()
	shownRows, err := book.Rows(name)
	if err != nil {
		return err
	}
	defer shownRows.Close()
	for line := 1; storedRows.Next() && shownRows.Next(); line++ {
		cells, storedErr := storedRows.Columns(excelize.Options{RawCellValue: true})
		shown, shownErr := shownRows.Columns()
		if err := cmp.Or(storedErr, shownErr); err != nil {
			return fmt.Errorf("row %d: %w", line, err)
		}
		for i := range min(len(cells), len(shown)) {
			cells[i] = spellCell(cells[i], shown[i], from1904)
		}
		trim(cells)
		if err := visit(spooledRow{Line: line, Cells: cells}); err != nil {
			return err
		}
	}
	return storedRows.Error()
}

// spellCell returns the text of a cell, given its value and how it shows.
func spellCell(stored, shown string, from1904 bool) string {
	if shown == "TRUE" || shown == "FALSE" {
		return shown
	}
	days, err := strconv.ParseFloat(stored, 64)
	if shown != timeMarker || err != nil || days < 0 || days > 3e6 {
		return stored
	}
	at := sheet.SerialTime(days)
	if from1904 {
		at = sheet.SerialTime(days + 1462)
	}
	switch {
	case days == 1:
		return "24:00:00"
	case days < 1:
		return at.Format(time.TimeOnly + ".999")
	case at.Truncate(24 * time.Hour).Equal(at):
		return at.Format(time.DateOnly)
	default:
		return at.Format(time.DateTime + ".999")
	}
}

func (p *pass) readSheet() error {
	p.heading = p.layout.heading
	return p.readTable(func(visit func(*row) error) error {
		spooled := p.layout.sheet
		decoder := gob.NewDecoder(io.NewSectionReader(spooled, 0, spooled.Size()))
		r := new(row)
		for p.ctx.Err() == nil {
			var next spooledRow
			if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if next.Line <= p.layout.skip {
				continue
			}
			r.line = next.Line
			r.cells = append(next.Cells, make([]string, max(0, len(p.layout.names)-len(next.Cells)))...)
			r.typed = r.typed[:0]
			for _, cell := range r.cells {
				r.typed = append(r.typed, typedNumber(cell))
			}
			if err := visit(r); err != nil {
				return err
			}
		}
		return p.ctx.Err()
	})
}
