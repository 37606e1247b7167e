package streamupdate

import (
	"bytes"
	"errors"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// part is the lines of a message that go with one token.
type part struct {
	token  string
	lines  []byte
	points int
}

// split cuts a message at each line UPDATE token. The first part, which there always is, has the token given.
// Lines keep their numbers up to the end of the first part with points. Later ones are parsed here, so that a mistake
// in them is found before anything is written. With a mistake it still returns every part.
func split(frame []byte, token string) ([]part, error) {
	parts := []part{{token: token}}
	var mistake error
	total := 0      // of the points in all parts
	lastNumber := 0 // of the last line that went into a part
	lines := gts.NewLines(bytes.NewReader(frame), int64(len(frame)))
	for lines.Next() {
		text := lines.Text()
		if token, ok := bytes.CutPrefix(text, []byte("UPDATE ")); ok {
			parts = append(parts, part{token: string(bytes.TrimSpace(token))})
			continue
		}

		p := &parts[len(parts)-1]
		followsOtherPoints := p.points < total
		if followsOtherPoints && mistake == nil {
			mistake = checkLine(text, lines.Number(), p.points == 0)
		}
		if total == 0 { // most messages have one part
			p.lines = make([]byte, 0, len(frame)+1)
		}
		skipped := lines.Number() - lastNumber - 1
		p.lines = append(p.lines, bytes.Repeat([]byte("\n"), skipped)...)
		p.lines = append(p.lines, text...)
		p.lines = append(p.lines, '\n')
		p.points++
		total++
		lastNumber = lines.Number()
	}
	if mistake != nil {
		return parts, mistake
	}
	return parts, lines.Err()
}

// checkLine parses a line, which may be the first of its part.
func checkLine(text []byte, number int, first bool) error {
	if cause := mistakeIn(text, first); cause != nil {
		return fault.Invalid.Errorf("Error when updating data: Parse error in '%s' (%w) on line %d", gts.Excerpt(text), cause, number)
	}
	return nil
}

func mistakeIn(text []byte, first bool) error {
	parser := gts.Parser{Now: func() int64 { return 0 }}
	var line gts.Line
	if syntax := parser.Parse(text, &line); syntax != nil {
		return syntax.Cause
	}
	if line.Series == nil && first {
		return errors.New("the first point needs a series, written class{labels}")
	}
	if line.Series == nil {
		return nil
	}
	series, err := gts.ParseSeries(line.Series, "", nil)
	if err != nil {
		return err
	}
	_, err = series.ParseAttributes(line.Attributes)
	return err
}
