package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/wire/sheet"
)

// layoutLines is how many lines are searched for the header.
const layoutLines = 200

// layout is how a CSV file is laid out.
type layout struct {
	delimiter rune
	crOnly    bool
	spaced    bool // a space comes before a quote
	exported  bool // see sheet.ExportHeaders
	names     []string
	heading   string
	// header is the number of the header's line, and skip that of the lines before the first row.
	header, skip int
	fitting      int // rows of the head that have the header's width
}

func findLayout(head string, whole bool, o *Options) (*layout, error) {
	if l := exportLayout(head, o); l != nil {
		return l, nil
	}
	crOnly := !strings.Contains(head, "\n")
	if crOnly {
		head = strings.ReplaceAll(head, "\r", "\n")
	}
	lines := strings.Split(head, "\n")
	if !whole && len(lines) > 1 {
		lines = lines[:len(lines)-1]
	}
	lines = lines[:min(len(lines), o.HeaderLine+layoutLines)]
	if joinWrapped(lines); strings.Contains(lines[0], "\x00") {
		return nil, errors.New("this is not UTF-8 text; if it is text, give its --encoding, such as utf-16le")
	} else if o.HeaderLine > len(lines) {
		return nil, fmt.Errorf("--header-line is past its end, or past its first %d bytes", headBytes)
	}
	delimiters := []rune{'\t', ';', ',', '|'}
	if o.Delimiter != 0 {
		delimiters = []rune{o.Delimiter}
	}
	var best *layout
	for _, delimiter := range delimiters {
		rows := make([][]string, len(lines))
		for i, line := range lines {
			rows[i] = splitLine(line, delimiter)
		}
		if l := layoutOf(rows, o); l != nil && (best == nil || l.fitting > best.fitting) {
			best, l.delimiter, l.spaced = l, delimiter, delimiter != '\t' && strings.Contains(head, ` "`)
		}
	}
	if best == nil {
		return nil, errors.New("found no header above rows that have a time. For a table give --header-line, --header or --delimiter; for anything else, --format")
	} else if best.crOnly = crOnly; o.Header == nil {
		if best.heading = strings.TrimRight(lines[best.header-1], "\r"); !utf8.ValidString(best.heading) {
			return nil, fmt.Errorf("line %d %w", best.header, errEncoding)
		}
	}
	return best, nil
}

// joinWrapped moves each row that has a line break in a quoted cell to its last line.
func joinWrapped(lines []string) {
	isOdd := func(line string) bool { return strings.Count(line, `"`)%2 == 1 }
	for i := range lines {
		line := lines[i]
		if quote := strings.LastIndexByte(line, '"'); isOdd(line) && (quote == 0 || strings.IndexByte(",;\t|", line[quote-1]) >= 0) {
			if slices.ContainsFunc(lines[i+1:min(i+4, len(lines))], func(line string) bool { return strings.Contains(line, `"`) }) {
				lines[i], lines[i+1] = "", strings.TrimRight(line, "\r")+" "+lines[i+1]
			}
		}
	}
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// isStamp reports whether a cell can only be a time, or a number of that size.
func isStamp(cell string) bool {
	return sheet.IsDate(cell) || (len(cell)-len(strings.TrimLeft(cell, "0123456789")) >= 8 && sheet.IsNumber(cell))
}

func isData(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return sheet.IsNumber(cell) || sheet.IsDate(cell) })
}

func layoutOf(rows [][]string, o *Options) *layout {
	l := &layout{header: o.HeaderLine, names: o.Header}
	if o.Header == nil && l.header == 0 {
		if l.header = findHeader(rows, o); l.header == 0 {
			return nil
		}
	}
	if l.skip = l.header; o.Header == nil {
		l.names = slices.Clone(rows[l.header-1])
		// A row of units, or a rule, may follow.
		if next := l.skip; next+1 < len(rows) && filled(rows[next]) > 0 && !isData(rows[next]) && o.Times.Format == "" && !strings.ContainsAny(rows[next][0], "0123456789") {
			l.skip++
		}
	}
	if len(l.names) < 2 {
		return nil
	}
	l.names[0] = strings.TrimLeft(l.names[0], "# ")
	for i, name := range l.names {
		l.names[i] = sheet.UnguardName(name)
	}
	for _, cells := range rows[l.skip:] {
		if len(cells) == len(l.names) {
			l.fitting++
		}
	}
	return l
}

// findHeader returns the number of the header's line, or 0. Above it may be a title, and facts such as "Date,2026-01-31".
func findHeader(rows [][]string, o *Options) int {
	widths := map[int]int{}
	width := 0
	for _, cells := range rows {
		if isData(cells) {
			if widths[len(cells)]++; widths[len(cells)] >= widths[width] {
				width = len(cells)
			}
		}
	}
	namesTime := func(cell string) bool {
		role := o.Roles[Fold(cell)]
		return role == Time || role == Date || roleOfName(cell) == Time
	}
	best, bestScore := 0, 0
	for i, cells := range rows {
		if slices.ContainsFunc(cells, isStamp) {
			if len(cells) < 2 || len(cells) != width {
				continue
			}
			// Two such rows with the time in one column are data, unless that is a list of facts, which starts with names.
			at := slices.IndexFunc(cells, isStamp)
			if next := rows[min(i+1, len(rows)-1)]; at == 0 || (best > 0 && at < len(next) && isStamp(next[at]) && filled(cells) > 2) || bestScore > 2*width {
				break
			}
			continue
		}
		score := filled(cells)
		if slices.ContainsFunc(cells, namesTime) && score > 1 && len(cells) >= width-1 {
			score += 2 * width
		} else if len(cells) < 2 || isData(cells) {
			continue
		}
		// Of equals the last is the header, unless it is right below the other and so holds its units.
		if score > bestScore || (score == bestScore && best < i && bestScore <= 2*width) {
			best, bestScore = i+1, score
		}
	}
	if bestScore <= 2*width && best > 0 && !slices.ContainsFunc(rows[best:min(best+4, len(rows))], func(cells []string) bool { return slices.ContainsFunc(cells, isStamp) }) {
		return 0
	}
	return best
}
