// Package importer reads files of points: CSV, Excel, JSON Lines, Parquet, GPX, and the text of Warp 10, InfluxDB, OpenTSDB and Prometheus.
//
// It stores what a file means or nothing: what can be read in two ways is an error that names a flag. So the files of an
// Import are read at least twice, in bounded memory. Check finds their bad rows and the points that would replace others, and settles
// what only a later row can, such as the order of day and month. Read then hands out the points, usually to a Sender:
//
//	im, err := importer.Open(stdin, options, paths...)
//	defer im.Close()
//	err = im.Check(ctx, onBad)
//	err = im.Read(ctx, sender, onBad)
//	err = sender.Flush()
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// Options say what a file does not. Each is the flag of weft import of about the same name, and may be empty.
type Options struct {
	Format, Encoding, Sheet string
	// Class names the points of a file, and Renames those of a column.
	Class   string
	Renames map[string]string
	// Labels go on every series. In their values, {file} stands for the file's name and {path} for its path.
	Labels gts.Labels
	// Roles says what columns are, by name.
	Roles      map[string]Role
	Missing    []string
	Delimiter  rune
	Decimal    byte
	Header     []string
	HeaderLine int
	KeepLast   bool
	Times      sheet.Times
	// SkipsBad promises that no bad row will end the import.
	SkipsBad bool
	// Progress, if set, is called as each reading of a file begins, with its size or -1. What it returns is given the bytes that are read.
	Progress func(doing string, size int64) io.WriteCloser
}

// Sink takes the points of a file. It may not keep one.
type Sink interface {
	Add(s *Series, p *gts.Point) error
}

// putter is a Sink that takes the lines of OpenTSDB as they are, since they have rules that only the server knows.
type putter interface {
	Put(file string, number int, line []byte) error
}

// BadRow is a row that cannot be read, or not all of it.
type BadRow struct {
	File, Place string
	Cause       error
	// Partly says that its good cells are handed out all the same.
	Partly bool
	// Text is the row as it was written, and Heading what such rows need above them to be a file again.
	Text, Heading string
}

func (b *BadRow) Error() string { return fmt.Sprintf("%s, %s: %v", b.File, b.Place, b.Cause) }

// Unwrap returns the cause.
func (b *BadRow) Unwrap() error { return b.Cause }

// Import is the files of one command. No two of their points may differ in nothing but their value, unless Options.KeepLast.
type Import struct {
	files    []*file
	keepLast bool
	closers  []io.Closer
	census   *census
	repeats  repeats
	notes    []string
}

// Open opens files, the files in directories, and with the path - stdin, and finds their formats.
func Open(stdin io.Reader, options Options, paths ...string) (*Import, error) {
	im := &Import{keepLast: options.KeepLast, census: newCensus()}
	paths, err := expand(paths)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := im.open(path, stdin, options); err != nil {
			return nil, errors.Join(err, im.Close())
		}
	}
	return im, nil
}

func (im *Import) open(path string, stdin io.Reader, options Options) error {
	f, err := newFile(path, stdin, options)
	if err != nil {
		return err
	}
	im.closers = append(im.closers, f.source)
	if err := f.findFormat(); err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	if f.format != formatXLSX {
		im.files = append(im.files, f)
		return nil
	}
	book, err := openWorkbook(f)
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	im.closers = append(im.closers, book)
	im.files = append(im.files, book.sheets...)
	im.notes = append(im.notes, book.notes...)
	return nil
}

// Close gives up what was kept of streams and workbooks.
func (im *Import) Close() (err error) {
	for _, c := range im.closers {
		err = errors.Join(err, c.Close())
	}
	return err
}

// Paths returns those of the files.
func (im *Import) Paths() (paths []string) {
	for _, f := range im.files {
		paths = append(paths, f.path)
	}
	return paths
}

// NeedsCheck reports whether Check could stop the import or change its points. If not, Read alone takes a stream without a copy of it.
func (im *Import) NeedsCheck() bool {
	return slices.ContainsFunc(im.files, func(f *file) bool { return !f.isLines() || !f.options.SkipsBad || !f.options.KeepLast })
}

// Check reads the files and hands out nothing. An error of onBad ends it. A bad row may be reported more than once.
func (im *Import) Check(ctx context.Context, onBad func(*BadRow) error) error {
	for _, f := range im.files {
		err := f.check(ctx, onBad)
		if err != nil && f.oneOfSheets {
			return fmt.Errorf("%w\nTo take only one sheet, name it with --sheet", err)
		}
		if err != nil {
			return err
		}
		im.census.merge(f.census)
	}
	return im.compare(ctx)
}

// Read gives the points to sink, in the order of the files. It can be called once.
func (im *Import) Read(ctx context.Context, sink Sink, onBad func(*BadRow) error) error {
	for _, f := range im.files {
		f.source.lastReading = true
		p := &pass{file: f, ctx: ctx, sink: sink, onBad: onBad}
		if f.census == nil {
			p.tally = im.census
		}
		if err := p.run("sending"); err != nil {
			return err
		}
	}
	return nil
}

// Notes returns what the user should know of the files that have been checked, such as cells that are no points.
func (im *Import) Notes() []string {
	notes := slices.Clone(im.notes)
	for _, f := range im.files {
		for _, note := range f.notes {
			notes = append(notes, f.name+": "+note)
		}
	}
	return append(notes, im.repeats.notes()...)
}

// Repeats returns how many of the points that Read hands out have the series and the time of an earlier one.
func (im *Import) Repeats() int64 { return im.repeats.same + im.repeats.differing }
