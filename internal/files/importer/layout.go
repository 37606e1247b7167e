package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/weftdb/weft/internal/wire/sheet"
)

const (
	// layoutLines is how many lines are searched for the header.
	layoutLines = 200
	// noteLines is how many lines of notes may follow it.
	noteLines = 20
)

// layout is where a table's rows are, and what stands above them.
type layout struct {
	names []string
	// header is the number of the header's line, and skip that of the lines before the first row.
	header, skip int
	// details are the rows above the header, and notes those between it and the data, such as units.
	details, notes [][]string
	// fitting counts the rows at the head that have the header's width. timed says that their time is in sight.
	fitting int
	timed   bool

	// These are of CSV.
	delimiter rune
	heading   string
	crOnly    bool
	spaced    bool // a space comes before a quote
	// exported says that weft export wrote the table, so that nothing need be guessed of it.
	exported bool
	// jsonArray says that the rows are the elements of one array.
	jsonArray bool
	// sheet is where those of a workbook wait.
	sheet *spooledSheet
}

// isForPeople reports whether the table is of a format in which people put more than rows of data.
func (l *layout) isForPeople() bool { return l.delimiter != 0 || l.sheet != nil }

var errNoHeader = errors.New("found no header above rows that have a time. " +
	"For a table give --header-line, --header or --delimiter; for anything else, --format")

// head is the first rows of a table, and the shape that most of those with data have.
type head struct {
	rows    [][]string
	options *Options
	body    shape
}

// shape is a row's width, and the index of its first stamp or -1.
type shape struct{ width, stamp int }

// layoutOf finds the layout of a table from its first rows. It returns nil if they have no header.
func layoutOf(rows [][]string, o *Options) *layout {
	h := &head{rows: rows, options: o}
	h.findBody()
	l := &layout{header: o.HeaderLine, names: slices.Clone(o.Header)}
	if o.Header == nil && l.header == 0 {
		l.header = h.findHeader()
	}
	l.skip = l.header
	if o.Header == nil && l.header > 0 {
		l.names = slices.Clone(rows[l.header-1])
	}
	if l.header > 0 {
		l.details = rows[:l.header-1]
		l.notes = h.notesBelow(l.header)
		l.skip += len(l.notes)
	}
	if len(l.names) < 2 {
		return nil
	}
	l.names[0] = strings.TrimLeft(l.names[0], "# ")
	if h.hasRowNames(l.names) {
		l.names = slices.Insert(l.names, 0, "")
	}
	l.tidyNames()
	l.timed = h.body.stamp >= 0 || h.timeRank(l.names) > 0
	for _, cells := range rows[l.skip:] {
		if len(cells) == len(l.names) {
			l.fitting++
		}
	}
	return l
}

// tidyNames takes the guards off the names, and completes those that several columns share with the notes below them.
func (l *layout) tidyNames() {
	uses := map[string]int{}
	for _, name := range l.names {
		uses[Fold(name)]++
	}
	for i, name := range l.names {
		l.names[i] = sheet.UnguardName(name)
		if name != "" && uses[Fold(name)] > 1 {
			l.names[i] = strings.TrimSpace(l.names[i] + " " + l.noteOf(i))
		}
	}
}

// adviseNames returns the end of a message: the flags that number the names which several columns share, or "".
func (l *layout) adviseNames() string {
	names := slices.Clone(l.names)
	uses := map[string]int{}
	for i, name := range names {
		uses[Fold(name)]++
		if n := uses[Fold(name)]; n > 1 && name != "" {
			names[i] = fmt.Sprint(name, " ", n)
		}
	}
	if l.header == 0 || slices.Equal(names, l.names) {
		return ""
	}
	return fmt.Sprintf("; name them apart, as with --header-line=%d %s", l.header, flag("header", csvLine(names)))
}

// noteOf returns what the notes say of a column.
func (l *layout) noteOf(column int) string {
	var words []string
	for _, cells := range l.notes {
		if column < len(cells) && cells[column] != "" {
			words = append(words, cells[column])
		}
	}
	return strings.Join(words, " ")
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func startsWithDigit(text string) bool { return text != "" && hasDigit(text[:1]) }

// isStamp reports whether a cell can only be a time, or a number of that size.
func (o *Options) isStamp(cell string) bool {
	if o.Times.Format != "" {
		if _, err := (&sheet.Times{Format: o.Times.Format}).Parse(cell); err == nil {
			return true
		}
	}
	return hasDigit(cell) && (sheet.IsCount(cell) || sheet.IsDate(cell))
}

// isData reports whether a row has a number or a time.
func (o *Options) isData(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return hasDigit(cell) && (sheet.IsNumber(cell) || o.isStamp(cell)) })
}

func (h *head) shapeOf(cells []string) shape {
	return shape{width: len(cells), stamp: slices.IndexFunc(cells, h.options.isStamp)}
}

// findBody picks the shape of the most rows, and of equals the later. A row that may be a detail, such as "Date,2026-01-31", counts little.
func (h *head) findBody() {
	h.body = shape{stamp: -1}
	weights := map[shape]int{}
	for _, cells := range h.rows {
		if filled(cells) < 2 || !h.options.isData(cells) {
			continue
		}
		s := h.shapeOf(cells)
		weights[s]++
		if s.stamp == 0 || startsWithDigit(cells[0]) || filled(cells) > 2 {
			weights[s] += 9
		}
		if s.stamp == 0 {
			weights[s] += 90
		}
		if weights[s] >= weights[h.body] {
			h.body = s
		}
	}
}

// timeRank says how clearly the names in a header point to a time: 2 by a flag or a usual name, 1 by a word above it, or 0.
func (h *head) timeRank(cells []string) (rank int) {
	for i, cell := range cells {
		role := h.options.Roles[Fold(cell)]
		switch {
		case role == Time, role == Date, role == Year, roleOfName(cell) == Time, sheet.NamesPart(cell, sheet.YearColumn):
			return 2
		case sheet.MentionsTime(cell) && (h.body.stamp < 0 || i == h.body.stamp):
			rank = 1
		}
	}
	return rank
}

// headerRank says how well a row would do as the header. Ranks compare as slices, and nil is that of a row which cannot be it.
func (h *head) headerRank(cells []string) []int {
	if len(cells) < 2 || slices.ContainsFunc(cells, h.options.isStamp) {
		return nil
	}
	timeRank := 0
	if len(cells) >= h.body.width-1 {
		timeRank = h.timeRank(cells)
	}
	// Depths and channels can be names, but only beside a time that has one, and above rows that have it spelled out.
	if h.options.isData(cells) && (timeRank == 0 || h.body.stamp < 0) {
		return nil
	}
	names := 0
	for i, cell := range cells {
		if i != h.body.stamp && strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			names++
		}
	}
	if names == 0 {
		return nil
	}
	fits := 0
	if len(cells) >= h.body.width-1 && names <= h.body.width {
		fits = 1
	}
	return []int{timeRank, fits, names}
}

// findHeader returns the number of the header's line, or 0: the best of the rows above the data.
func (h *head) findHeader() int {
	var bestRank []int
	best := 0
	isNote := false
	for i, cells := range h.rows {
		named := best > 0 && bestRank[0] > 0
		if h.startsData(cells, named) {
			break
		}
		rank := h.headerRank(cells)
		order := slices.Compare(rank, bestRank)
		// Of equals the last is the header, unless only notes such as units can have come since the other.
		isNote = isNote && rank != nil
		if order > 0 || (order == 0 && rank != nil && !isNote) {
			best = i + 1
			bestRank = rank
			isNote = true
		}
	}
	return best
}

// startsData reports whether a row is one of the data. named says that a header with a name for the time stands above it.
func (h *head) startsData(cells []string, named bool) bool {
	if h.body.stamp < 0 {
		return named && len(cells) == h.body.width && h.options.isData(cells)
	}
	s := h.shapeOf(cells)
	return s.stamp == h.body.stamp && (named || (s.width == h.body.width && filled(cells) > 1))
}

// notesBelow returns the rows between the header on a line and the data.
func (h *head) notesBelow(header int) [][]string {
	below := h.rows[header:]
	n := slices.IndexFunc(below, func(cells []string) bool { return !h.isNote(cells) })
	if n < 0 || n > noteLines {
		return nil
	}
	return below[:n]
}

// isNote reports whether a row below the header says something about the columns: their units, or "Height,2,10" where the time would be.
func (h *head) isNote(cells []string) bool {
	if !h.options.isData(cells) {
		// A digit may start a time that is broken, but for one as short as the 20d that gives a column's width.
		isShort := h.body.stamp >= 0 && h.body.stamp < len(cells) && len(cells[h.body.stamp]) < len("1/2/26")
		return len(cells) == 0 || !startsWithDigit(cells[0]) || isShort
	}
	named := !hasDigit(cells[0]) && !sheet.IsMissing(cells[0])
	return named && h.body.stamp == 0
}

// hasRowNames reports whether each row starts with a cell that the header has no name for, as R writes them.
func (h *head) hasRowNames(names []string) bool {
	if h.body.width != len(names)+1 || h.body.stamp < 1 {
		return false
	}
	name := names[h.body.stamp-1]
	return sheet.MentionsTime(name) || h.timeRank([]string{name}) > 0
}

// checkHeaderLine refuses a line that is past the rows at hand.
func checkHeaderLine(rows int, o *Options) error {
	if o.HeaderLine > rows {
		return fmt.Errorf("--header-line is past its end, or past its first %d bytes", headBytes)
	}
	return nil
}
