package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// csvLayout finds the delimiter and the layout of CSV from its head. whole says that this is all of it.
func csvLayout(head string, whole bool, o *Options) (*layout, error) {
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
	joinWrapped(lines)
	if strings.Contains(lines[0], "\x00") {
		return nil, errors.New("this is not UTF-8 text; if it is text, give its encoding, such as --encoding=utf-16le")
	}
	if err := checkHeaderLine(len(lines), o); err != nil {
		return nil, err
	}

	l := bestLayout(lines, o)
	if l == nil {
		return nil, errNoHeader
	}
	l.crOnly = crOnly
	l.spaced = l.delimiter == ' ' || (l.delimiter != '\t' && strings.Contains(head, ` "`))
	if o.Header == nil {
		l.heading = strings.TrimRight(lines[l.header-1], "\r")
	}
	if !utf8.ValidString(l.heading + strings.Join(l.names, "")) {
		return nil, fmt.Errorf("line %d %w", l.header, errEncoding)
	}
	return l, nil
}

// bestLayout tries each delimiter. Runs of spaces part the cells only of a table in which no other finds a time.
func bestLayout(lines []string, o *Options) (best *layout) {
	delimiters := []rune{'\t', ';', ',', '|', ' '}
	if o.Delimiter != 0 {
		delimiters = []rune{o.Delimiter}
	}
	for _, delimiter := range delimiters {
		if delimiter == ' ' && best != nil && best.timed && best.fitting > 0 {
			break
		}
		rows := make([][]string, len(lines))
		for i, line := range lines {
			rows[i] = splitLine(line, delimiter)
		}
		l := layoutOf(rows, o)
		if l == nil || (!l.timed && delimiter == ' ' && o.Delimiter == 0) {
			continue
		}
		if best == nil || l.isBetterThan(best) {
			best = l
			best.delimiter = delimiter
		}
	}
	return best
}

func (l *layout) isBetterThan(other *layout) bool {
	if l.timed != other.timed && l.fitting > 0 && other.fitting > 0 {
		return l.timed
	}
	return l.fitting > other.fitting
}

// joinWrapped moves each row that has a line break in a quoted cell to its last line.
func joinWrapped(lines []string) {
	hasQuote := func(line string) bool { return strings.Contains(line, `"`) }
	for i, line := range lines {
		quote := strings.LastIndexByte(line, '"')
		opensCell := strings.Count(line, `"`)%2 == 1 && (quote == 0 || strings.IndexByte(",;\t|", line[quote-1]) >= 0)
		if opensCell && slices.ContainsFunc(lines[i+1:min(i+4, len(lines))], hasQuote) {
			lines[i] = ""
			lines[i+1] = strings.TrimRight(line, "\r") + " " + lines[i+1]
		}
	}
}
