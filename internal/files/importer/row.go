package importer

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// row is a row of a table, in any format. A reader may use it again once it has been visited.
type row struct {
	line  int
	cells []string
	// typed is nil, or as long as cells. It has the cells whose type the format knows.
	typed []typed
	// raw is the row as it was written, if it was text.
	raw    []byte
	broken error
}

// eachRow calls visit for each row of a table, from the first, until that fails.
type eachRow func(visit func(*row) error) error

// typed is a cell that need not be parsed. A time is a long, in microseconds.
type typed struct {
	gts.Value
	is  meaning
	err error
}

type meaning uint8

const (
	// spelled is that of a cell which has only its text, and so of an empty one.
	spelled meaning = iota
	plain
	instant
	wallClock
	day
	timeOfDay
)

// meaning returns that of cell i.
func (r *row) meaning(i int) meaning {
	if r.typed == nil {
		return spelled
	}
	return r.typed[i].is
}

func (r *row) has(i int) bool { return r.cells[i] != "" || r.meaning(i) != spelled }

// text returns cell i as CSV would spell it.
func (r *row) text(i int) string {
	if r.cells[i] != "" || r.meaning(i) == spelled {
		return r.cells[i]
	}
	c := &r.typed[i]
	switch {
	case c.is == instant:
		return string(sheet.AppendTime(nil, int64(c.Bits)))
	case c.is != plain:
		layouts := [...]string{wallClock: time.DateTime + ".999999", day: time.DateOnly, timeOfDay: time.TimeOnly + ".999999"}
		return time.UnixMicro(int64(c.Bits)).UTC().Format(layouts[c.is])
	case c.Kind.HasBytes():
		return string(c.Bytes)
	case c.Kind == gts.KindBool:
		return strconv.FormatBool(c.Bits != 0)
	case c.Kind == gts.KindDouble:
		return strconv.FormatFloat(floatOf(c.Value), 'f', -1, 64)
	default:
		return string(c.AppendText(nil))
	}
}

// texts returns a copy of the text of each cell.
func (r *row) texts() []string {
	cells := make([]string, len(r.cells))
	for i := range cells {
		cells[i] = r.text(i)
	}
	return cells
}

// String returns the row as it was written, or else as a line of CSV.
func (r *row) String() string {
	if r.raw != nil {
		return strings.Trim(string(r.raw), "\r\n")
	}
	return csvLine(r.texts())
}

func wrongWidth(cells, columns int) error {
	return fmt.Errorf("it has %d cells, and the header has %d", cells, columns)
}

func csvLine(cells []string) string {
	var line bytes.Buffer
	_ = csv.NewWriter(&line).WriteAll([][]string{cells}) // to memory
	return strings.TrimSuffix(line.String(), "\n")
}

// typedNumber reads a number that a program wrote, with a point for its mark. It leaves any other text spelled.
func typedNumber(text string) typed {
	if !startsWithDigit(strings.TrimPrefix(text, "-")) || strings.ContainsAny(text, ",' ") || sheet.IsPadded(text) {
		return typed{}
	}
	v, err := (&sheet.Numbers{Mark: '.'}).Parse(text)
	if err != nil {
		return typed{}
	}
	return typed{Value: v, is: plain}
}
