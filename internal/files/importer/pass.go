package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// pass is one reading of a file.
type pass struct {
	*file
	ctx   context.Context
	sink  Sink
	tally *census // if set, it is told of the points too
	onBad func(*BadRow) error
	// checking says that the pass may learn, and ask for another with errAgain.
	checking bool
	// line is where the points that are being added are from. In a table, row is what it holds.
	line int
	row  *row
	// heading is for the next BadRow.
	heading string
	failed  error // the sink's
}

// run reads the file. An error says which it was.
func (p *pass) run(doing string) error {
	if p.options.Progress != nil {
		bar := p.options.Progress(doing+" "+p.name, p.streamedSize())
		defer bar.Close()
		p.source.progress = bar
	}
	err := p.read()
	if err != nil && !errors.As(err, new(*BadRow)) && !errors.Is(err, p.failed) {
		return fmt.Errorf("%s: %w", p.name, err)
	}
	return err
}

// streamedSize returns how many bytes a pass will report, or -1.
func (p *pass) streamedSize() int64 {
	if p.source.size == 0 || p.format == formatParquet || p.format == formatXLSX {
		return -1
	}
	return p.source.size
}

func (p *pass) read() error {
	switch p.format {
	case formatCSV:
		return p.readCSV()
	case formatXLSX:
		return p.readSheet()
	case formatJSON:
		return p.readJSON()
	case formatExportedJSON:
		return p.readExportedJSON()
	case formatParquet:
		return p.readParquet()
	case formatGPX:
		return p.readGPX()
	case formatWarp:
		return p.readWarp()
	case formatWrapper:
		return p.readWrappers()
	case formatInflux:
		return p.readInflux()
	case formatAnnotated:
		return p.readAnnotated()
	case formatOpenTSDB:
		return p.readOpenTSDB()
	case formatPrometheus:
		return p.readPrometheus()
	default:
		return fmt.Errorf("--format %s: want one of %s", p.format, strings.Join(Formats(), ", "))
	}
}

func (p *pass) add(s *Series, point *gts.Point) error {
	if p.tally != nil {
		p.tally.count(s, point)
	}
	p.failed = p.sink.Add(s, point)
	return p.failed
}

func (p *pass) notef(format string, args ...any) {
	if p.checking {
		p.notes = append(p.notes, fmt.Sprintf(format, args...))
	}
}

// bad reports a row that gives no point.
func (p *pass) bad(line int, text string, cause error) error {
	return p.report(&BadRow{Cause: cause, Text: text}, line)
}

// report completes a bad row and hands it on. One that only lacks a flag ends the pass, since leaving it out would lose good points.
func (p *pass) report(row *BadRow, line int) error {
	row.File, row.Place, row.Heading = p.name, p.place(line), p.heading
	if isQuestion(row.Cause) {
		return row
	}
	return p.onBad(row)
}

// askf returns an error that only a flag or another file can mend.
func askf(format string, args ...any) error { return sheet.Ambiguity(fmt.Sprintf(format, args...)) }

func isQuestion(err error) bool { return errors.As(err, new(sheet.Ambiguity)) }

// flag returns a flag with its value, to be pasted into a shell.
func flag(name, value string) string {
	isPlain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+=.,:/", r)
	}
	if !strings.ContainsFunc(value, func(r rune) bool { return !isPlain(r) }) {
		return "--" + name + "=" + value
	}
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, value)
	return "--" + name + "='" + strings.ReplaceAll(printable, "'", `'\''`) + "'"
}
