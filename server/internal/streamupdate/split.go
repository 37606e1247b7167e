package streamupdate

import (
	"bytes"
	"cmp"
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
// in them is found before anything is written.
func split(frame []byte, token string) (parts []part, err error) {
	parts = []part{{token: token}}
	lines := gts.NewLines(bytes.NewReader(frame), int64(len(frame)))
	for numbered, total := 0, 0; lines.Next(); {
		p, text := &parts[len(parts)-1], lines.Text()
		if token, ok := bytes.CutPrefix(text, []byte("UPDATE ")); ok {
			if parts = append(parts, part{token: string(bytes.TrimSpace(token))}); total == 0 {
				numbered = 0
			}
			continue
		}
		if p.points < total && err == nil {
			if cause := check(text, p.points == 0); cause != nil {
				err = fault.Invalid.Errorf("Error when updating data: Parse error in '%s' (%w) on line %d", gts.Excerpt(text), cause, lines.Number())
			}
		}
		p.lines = append(append(p.lines, bytes.Repeat([]byte("\n"), lines.Number()-numbered-1)...), text...)
		p.lines, p.points, numbered, total = append(p.lines, '\n'), p.points+1, lines.Number(), total+1
	}
	return parts, cmp.Or(err, lines.Err())
}

func check(text []byte, first bool) error {
	var line gts.Line
	if syntax := (&gts.Parser{Now: func() int64 { return 0 }}).Parse(text, &line); syntax != nil {
		return syntax.Cause
	} else if line.Series == nil && first {
		return errors.New("the first point needs a series, written class{labels}")
	} else if line.Series == nil {
		return nil
	}
	series, err := gts.ParseSeries(line.Series, "", nil)
	if err == nil {
		_, err = series.ParseAttributes(line.Attributes)
	}
	return err
}
