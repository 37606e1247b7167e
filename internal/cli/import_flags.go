package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/files/importer"
	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

type importFlags struct {
	given                             importer.Options
	classes, labels, columns          []string
	zone, delimiter, decimal, skipBad string
	dryRun, skipErrors                bool
}

func (f *importFlags) register(flags *pflag.FlagSet) {
	o := &f.given
	flags.BoolVar(&f.dryRun, "dry-run", false, "check the files, show how each column is understood, and send nothing")
	flags.StringVar(&f.skipBad, "skip-bad", "", "write bad rows to this `file` and go on, instead of stopping")
	flags.BoolVar(&f.skipErrors, "skip-errors", false, "report bad rows and go on, without keeping them")
	flags.StringVar(&o.Format, "format", "", "`name` of the format, one of "+strings.Join(importer.Formats(), ", ")+" (default: from the content)")
	flags.StringVar(&o.Sheet, "sheet", "", "`name` of the one sheet to take from a workbook (default: all that hold a table)")
	flags.StringVar(&o.Encoding, "encoding", "", "`name` of the text's encoding, such as windows-1252 (default: UTF-8, or what a byte order mark says)")
	flags.StringArrayVar(&f.classes, "class", nil, "`name` of the class, or a prefix if there are several; COLUMN=NAME names one column's")
	flags.StringArrayVar(&f.labels, "label", nil, "`key=value` for every series, where {file} is the file's name and {path} its path; or a COLUMN that holds a label")
	flags.StringArrayVar(&f.columns, "column", nil, fmt.Sprintf("`NAME=ROLE` says what a column is, one of %s", importer.Roles()))
	flags.StringArrayVar(&o.Missing, "missing", nil, "further `marks` that stand for no value in a table, such as -999,M")
	flags.StringSliceVar(&o.Header, "header", nil, "the columns' `names`, for a file without a header, or instead of that on --header-line")
	flags.IntVar(&o.HeaderLine, "header-line", 0, "`number` of the header's line (default: found)")
	flags.StringVar(&f.delimiter, "delimiter", "", "`character` between cells, or tab (default: found)")
	flags.StringVar(&f.decimal, "decimal", "", "the decimal mark, `point` or comma (default: found)")
	flags.StringVar(&f.zone, "zone", "", "`zone` of times that name none, such as Europe/Paris or +05:30 (default: what the header says, or UTC)")
	flags.StringVar(&o.Times.Order, "date-order", "", "`dmy`, mdy or ymd, for dates such as 03/04/2026 (default: found)")
	flags.StringVar(&o.Times.Unit, "time-unit", "", "`s`, ms, us or ns since 1970, or excel, for times that are numbers (default: from their size)")
	flags.StringVar(&o.Times.Format, "time-format", "", "strftime `format` of the times, such as '%d|%m|%Y %Hh%M'")
	flags.StringVar(&o.Times.Twice, "twice", "", "which is meant by a local time that occurs twice: `first`, second, or order to go by the rows")
	flags.BoolVar(&o.KeepLast, "keep-last", false, "let a point replace an earlier one of the same series and time")
}

func oneOf(flag, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("--%s %s: want one of %s", flag, value, strings.Join(choices, ", "))
}

// cutLast cuts at the last =, since a column's name may hold one.
func cutLast(text string) (column, rest string, found bool) {
	i := strings.LastIndexByte(text, '=')
	return importer.Fold(text[:max(i, 0)]), text[i+1:], i >= 0
}

func (f *importFlags) options() (o importer.Options, err error) {
	o = f.given
	o.Roles, o.Renames = map[string]importer.Role{}, map[string]string{}
	switch o.Format {
	case "tsv":
		o.Format = "csv"
	case "text":
		o.Format = "warp10"
	case "json":
		o.Format = "jsonl"
	}
	if err := errors.Join(oneOf("decimal", f.decimal, "point", "comma", ".", ","), oneOf("date-order", o.Times.Order, "dmy", "mdy", "ymd"),
		oneOf("time-unit", o.Times.Unit, "s", "ms", "us", "ns", "excel"), oneOf("twice", o.Times.Twice, "first", "second", "order")); err != nil {
		return o, err
	}
	if o.HeaderLine < 0 {
		return o, errors.New("--header-line counts from 1")
	}
	if f.zone != "" {
		o.Times.Zone, err = sheet.ParseZone(f.zone)
	}
	if err != nil {
		return o, fmt.Errorf("--zone: %w; want a name such as Europe/Paris, or an offset such as +05:30", err)
	}
	o.Decimal = map[string]byte{"point": '.', ".": '.', "comma": ',', ",": ','}[f.decimal]
	if f.delimiter == "tab" || f.delimiter == `\t` {
		o.Delimiter = '\t'
	} else if f.delimiter != "" {
		if o.Delimiter, _ = utf8.DecodeRuneInString(f.delimiter); string(o.Delimiter) != f.delimiter || strings.ContainsAny(f.delimiter, "\"\r\n") {
			return o, errors.New("--delimiter is one character, or tab")
		}
	}
	o.Missing = nil
	for _, marks := range f.given.Missing {
		if sheet.IsNumber(marks) { // whose comma is its own
			o.Missing = append(o.Missing, marks)
		} else {
			o.Missing = append(o.Missing, strings.Split(marks, ",")...)
		}
	}
	for _, class := range f.classes {
		if column, name, found := cutLast(class); found {
			o.Renames[column] = name
		} else {
			o.Class = class
		}
	}
	for _, label := range f.labels {
		if key, value, found := strings.Cut(label, "="); !found {
			o.Roles[importer.Fold(label)] = importer.Label
		} else if key == "" || gts.IsInternal(key) {
			return o, fmt.Errorf("--label %s: the key is empty or reserved", label)
		} else {
			o.Labels = o.Labels.With(gts.Label{Key: key, Value: value})
		}
	}
	for _, text := range f.columns {
		column, role, found := cutLast(text)
		if o.Roles[column] = importer.Role(role); !found || !slices.Contains(importer.Roles(), importer.Role(role)) {
			return o, fmt.Errorf("--column %s: want NAME=ROLE, with one of %s", text, importer.Roles())
		}
	}
	return o, nil
}

// byteProgress is progress through a known number of bytes, or with -1 an unknown one.
func (a *app) byteProgress(description string, total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(a.Stderr), progressbar.OptionSetVisibility(isTerminal(a.Stderr)), progressbar.OptionSetDescription(description),
		progressbar.OptionShowBytes(true), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}
