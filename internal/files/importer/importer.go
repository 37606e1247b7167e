// Package importer reads files of points: CSV, Parquet, GPX, and the text of Warp 10, InfluxDB and OpenTSDB.
//
// A File is read twice, in bounded memory. Check finds its bad rows and settles what only a later row can, such as the
// order of day and month. Read then hands out the points, usually to a Sender:
//
//	f, err := importer.Open(path, options)
//	defer f.Close()
//	err = f.Check(ctx, onBad)
//	err = f.Read(ctx, sender, onBad)
//	err = sender.Flush()
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// Options say what a file does not. Each is the flag of weft import of about the same name. Only Times.Zone is required.
type Options struct {
	Format, Encoding string
	// Class names the points of a file, and Renames those of a column.
	Class   string
	Renames map[string]string
	// Labels go on every series. In their values, {file} stands for the file's name.
	Labels gts.Labels
	// Roles says what columns are, by name.
	Roles      map[string]Role
	Delimiter  rune
	Decimal    byte
	Header     []string
	HeaderLine int
	KeepLast   bool
	Times      sheet.Times
	// Progress, if set, is told of the bytes that are read, by one goroutine at a time.
	Progress io.Writer
}

// Sink takes the points of a file. It may keep neither a point nor a line.
type Sink interface {
	Add(s *Series, p *gts.Point) error
	// Put takes a line of OpenTSDB, which has rules that only the server knows.
	Put(file string, number int, line []byte) error
}

// BadRow is a row that cannot be read. None of its points is handed out.
type BadRow struct {
	File, Place string
	Cause       error
	// Text is the row as it was written, and Heading what such rows need above them to be a file again.
	Text, Heading string
}

func (b *BadRow) Error() string { return fmt.Sprintf("%s, %s: %v", b.File, b.Place, b.Cause) }

// File is one input.
type File struct {
	Name, Format string
	// Points is the number of points of the last reading, and Span their times.
	Points int64
	Span   gts.Span
	// Notes is what the user should know of it, such as rows that replace others.
	Notes []string

	options Options
	source  *source
	table   *table
	layout  *layout
}

// Open opens a file, or with the path - takes stdin, and finds its format.
func Open(path string, stdin io.Reader, options Options) (f *File, err error) {
	f = &File{Name: path, Format: options.Format, options: options}
	if path == "-" {
		f.Name = "standard input"
	}
	if f.source, err = newSource(path, stdin, &f.options); err != nil {
		return nil, err
	}
	base := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".gz"), ".zst")
	f.options.Labels = nil
	for _, l := range options.Labels {
		f.options.Labels = append(f.options.Labels, gts.Label{Key: l.Key, Value: strings.ReplaceAll(l.Value, "{file}", strings.TrimSuffix(base, filepath.Ext(base)))})
	}
	if f.Format == "" {
		f.Format, err = f.detect(strings.ToLower(filepath.Ext(base)))
	}
	if err == nil && !f.IsTable() && len(options.Roles)+len(options.Renames) > 0 {
		err = fmt.Errorf("a flag names a column, but the format %s has none", f.Format)
	} else if err == nil && options.Class != "" && f.IsLines() {
		err = fmt.Errorf("--class is for tables and GPX; the format %s names its own classes", f.Format)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", f.Name, err), f.Close())
	}
	return f, nil
}

// Close gives up what was kept of a stream.
func (f *File) Close() error { return f.source.close() }

// IsTable reports whether the file has columns.
func (f *File) IsTable() bool { return f.Format == "csv" || f.Format == "parquet" }

// IsLines reports whether each line stands for itself, so that Read needs no Check.
func (f *File) IsLines() bool { return !f.IsTable() && f.Format != "gpx" }

// Size returns the file's length in bytes, or -1 for a stream.
func (f *File) Size() int64 { return f.source.size }

// Check reads the file and hands out nothing. An error of onBad ends it.
func (f *File) Check(ctx context.Context, onBad func(*BadRow) error) error {
	for {
		if err := f.read(&pass{File: f, ctx: ctx, onBad: onBad}); !errors.Is(err, errAgain) {
			return err
		}
	}
}

// Read gives the points to sink, in the file's order. It can be called once.
func (f *File) Read(ctx context.Context, sink Sink, onBad func(*BadRow) error) error {
	f.source.lastReading = true
	return f.read(&pass{File: f, ctx: ctx, sink: sink, onBad: onBad})
}

// errAgain asks for a check to start over, with what it has learnt.
var errAgain = errors.New("read again")

func (f *File) read(p *pass) error {
	if f.Points, f.Span = 0, (gts.Span{}); p.checking() {
		f.Notes = nil
	}
	read, known := map[string]func() error{
		"csv": p.readCSV, "parquet": p.readParquet, "gpx": p.readGPX, "warp10": p.readWarp, "wrapper": p.readWrappers, "influx": p.readInflux, "opentsdb": p.readOpenTSDB,
	}[f.Format]
	if !known {
		return fmt.Errorf("--format %s: want csv, parquet, gpx, warp10, wrapper, influx or opentsdb", f.Format)
	}
	err := read()
	if err != nil && !errors.As(err, new(*BadRow)) && !errors.Is(err, p.failed) {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return err
}

// pass is one reading of a file.
type pass struct {
	*File
	ctx     context.Context
	sink    Sink // nil in a check
	onBad   func(*BadRow) error
	failed  error // the sink's
	heading string
}

func (p *pass) checking() bool { return p.sink == nil }

func (p *pass) count(t int64) {
	if p.Points++; p.Points == 1 {
		p.Span = gts.Span{First: t, Last: t}
	}
	p.Span.First, p.Span.Last = min(p.Span.First, t), max(p.Span.Last, t)
}

func (p *pass) add(s *Series, point *gts.Point) error {
	if p.count(point.Time); p.sink != nil {
		p.failed = p.sink.Add(s, point)
	}
	return p.failed
}

func (p *pass) notef(format string, args ...any) {
	if p.checking() {
		p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
	}
}

// bad reports a row. One that only lacks a flag is never left out.
func (p *pass) bad(line int, text string, cause error) error {
	row := &BadRow{p.Name, p.place(line), cause, text, p.heading}
	if errors.As(cause, new(sheet.Ambiguity)) {
		return row
	}
	return p.onBad(row)
}

func (p *pass) place(line int) string {
	if p.Format == "parquet" {
		return fmt.Sprint("row ", line)
	}
	return fmt.Sprint("line ", line)
}

func doubtf(format string, args ...any) error { return sheet.Ambiguity(fmt.Sprintf(format, args...)) }
