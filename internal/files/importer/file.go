package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// file is one input, or one sheet of a workbook, and what has been learnt of it.
type file struct {
	name, format string
	// path is empty for standard input. stem is its last element without the extensions.
	path, stem, extension string
	options               Options
	source                *source
	// oneOfSheets says that other sheets of its workbook are imported too.
	oneOfSheets bool

	// These are set by the check.
	census *census
	notes  []string
	layout *layout
	table  *table
	// tracksApart has the names that several tracks of GPX have at one time.
	tracksApart map[string]bool
}

// expand replaces each directory by the files below it. It leaves out names that start with . or _, which hold no data.
func expand(paths []string) (files []string, err error) {
	for _, root := range paths {
		info, err := os.Stat(root)
		if root == "-" || err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == "." {
				return err
			}
			hidden := strings.ContainsAny(entry.Name()[:1], "._")
			if hidden && entry.IsDir() {
				return fs.SkipDir
			}
			if !hidden && !entry.IsDir() {
				files = append(files, filepath.Join(root, path))
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", root, err)
		}
	}
	return files, nil
}

func newFile(path string, stdin io.Reader, options Options) (f *file, err error) {
	base := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".gz"), ".zst")
	f = &file{name: path, path: path, format: options.Format, options: options}
	f.extension = strings.ToLower(filepath.Ext(base))
	f.stem = strings.TrimSuffix(base, filepath.Ext(base))
	if path == "-" {
		f.name = "standard input"
		f.path = ""
	}
	names := strings.NewReplacer("{file}", f.stem, "{path}", filepath.ToSlash(path))
	f.options.Labels = slices.Clone(options.Labels)
	for i, l := range options.Labels {
		f.options.Labels[i].Value = names.Replace(l.Value)
	}
	f.source, err = newSource(path, stdin, options.Encoding)
	return f, err
}

// partitions returns the labels in the names of the directories right above a file, as in sensor=a/part-0.parquet.
// Those that only say when its rows are from would cut a series into pieces, and are left out.
func (f *file) partitions() gts.Labels {
	var labels gts.Labels
	for dir := filepath.Dir(f.path); ; dir = filepath.Dir(dir) {
		key, value, found := strings.Cut(filepath.Base(dir), "=")
		if !found || key == "" {
			return labels
		}
		if unescaped, err := url.PathUnescape(value); err == nil {
			value = unescaped
		}
		if value != "__HIVE_DEFAULT_PARTITION__" && !isPeriod(key, value) {
			labels = gts.Labels{{Key: Fold(key), Value: value}}.With(labels...)
		}
	}
}

func isPeriod(key, value string) bool {
	isPart := slices.ContainsFunc(timeParts(), func(p timePart) bool { return sheet.NamesPart(key, string(p.role)) })
	return sheet.IsDate(value) || ((isPart || sheet.MentionsTime(key)) && sheet.IsNumber(value))
}

// check reads the file until it has learnt all that reading depends on.
func (f *file) check(ctx context.Context, onBad func(*BadRow) error) error {
	for {
		f.notes = nil
		f.census = newCensus()
		p := &pass{file: f, ctx: ctx, sink: f.census, onBad: onBad, checking: true}
		if err := p.run("checking"); !errors.Is(err, errAgain) {
			return err
		}
	}
}

// errAgain asks for a check to start over, with what it has learnt.
var errAgain = errors.New("read again")

// place names a line, or what the format has for one.
func (f *file) place(line int) string {
	if f.format == formatParquet || f.format == formatXLSX || (f.layout != nil && f.layout.jsonArray) {
		return fmt.Sprint("row ", line)
	}
	return fmt.Sprint("line ", line)
}
