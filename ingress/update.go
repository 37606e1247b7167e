package ingress

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// update serves /api/v0/update.
func (in *Ingress) update(_ *api.Reply, r *http.Request) error {
	caller, err := in.guard.Admit(r.Context(), cmp.Or(auth.TokenOf(r), r.PathValue("token")), auth.Write)
	if err != nil {
		return err
	}
	parser, err := parserFor(r.Header)
	if err != nil {
		return err
	}
	var line gts.Line
	var current *name
	return in.writeLines(r, caller, func(w *write, text []byte, number int) error {
		syntax := parser.Parse(text, &line)
		if syntax == nil {
			syntax = w.addLine(&line, &current)
		}
		if syntax != nil {
			return fault.Invalid.Errorf("Error when updating data: Parse error at index %d in '%s' (%w) on line %d",
				syntax.Index, gts.Excerpt(text), syntax.Cause, number)
		}
		return nil
	})
}

// resolve checks class{labels} and returns its name, which has that one class.
func (w *write) resolve(text []byte) (*name, error) {
	if n := w.lookUp(text); n != nil {
		return n, nil
	}
	series, err := gts.ParseSeries(text, w.caller.App, w.caller.Labels)
	if err != nil {
		return nil, err
	}
	return w.remember(text, series.Labels, w.classesOf(series.Class, series.Class), 0), nil
}

func (n *name) soleID() keys.ID { return keys.ID{Class: n.classes.Load().IDs[0], Labels: n.id} }

// addLine adds a line's point. current is the series that a continuation line belongs to.
func (w *write) addLine(line *gts.Line, current **name) *gts.SyntaxError {
	var err error
	if line.Series != nil {
		*current, err = w.resolve(line.Series)
	} else if *current == nil {
		err = errors.New("the first point needs a series, written class{labels}")
	}
	if err != nil {
		return &gts.SyntaxError{Index: line.SeriesIndex, Cause: err}
	}
	n := *current
	w.use(n, n.classes.Load())
	if w.addPoint(n.soleID(), &line.Point); line.Attributes != nil {
		if err := w.setAttributes(n, n.soleID(), line.Attributes); err != nil {
			return &gts.SyntaxError{Index: line.SeriesIndex + len(line.Series), Cause: err}
		}
	}
	return nil
}

// meta serves /api/v0/meta.
func (in *Ingress) meta(_ *api.Reply, r *http.Request) error {
	caller, err := in.guard.Admit(r.Context(), auth.TokenOf(r), auth.Write)
	if err != nil {
		return err
	}
	return in.writeLines(r, caller, func(w *write, text []byte, number int) error {
		if err := w.addMeta(text); err != nil {
			return fault.Invalid.Errorf("Invalid metadata '%s' (%w) on line %d", gts.Excerpt(text), err, number)
		}
		return nil
	})
}

func (w *write) addMeta(text []byte) error {
	series, attributes, rest, err := gts.CutSeries(text)
	if err != nil {
		return err
	} else if attributes == nil || len(rest) > 0 {
		return errors.New("want class{labels}{attributes}")
	}
	n, err := w.resolve(series)
	if err != nil {
		return err
	}
	return w.setAttributes(n, n.soleID(), attributes)
}

// writeLines gives add each line of the body, and publishes the result if it accepts them all.
func (in *Ingress) writeLines(r *http.Request, caller *auth.Caller, add func(w *write, text []byte, number int) error) error {
	w := in.begin(r.Context(), caller, 'w')
	defer w.close()
	w.merge = strings.EqualFold(r.Header.Get("X-Warp10-Attributes"), "delta")
	body, err := w.open(r)
	if err != nil {
		return err
	}
	lines := gts.NewLines(body, r.ContentLength)
	for lines.Next() {
		if err := add(w, lines.Text(), lines.Number()); err != nil {
			return err
		}
		if err := w.endLine(); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return w.commit()
}

// parserFor applies the headers X-Warp10-Now and X-Warp10-Timeshift.
func parserFor(header http.Header) (*gts.Parser, error) {
	now := time.Now().UnixMicro()
	parser := &gts.Parser{Now: func() int64 { return now }}
	if text := header.Get("X-Warp10-Now"); text == "*" {
		parser.Now = func() int64 { return time.Now().UnixMicro() }
	} else if text != "" {
		given, err := strconv.ParseInt(text, 10, 64)
		fits := true
		if text[0] == '+' || text[0] == '-' {
			given, fits = gts.AddTime(now, given)
		}
		if now = given; err != nil || !fits {
			return nil, fault.Invalid.Errorf("Invalid base timestamp. X-Warp10-Now is '%s'; want microseconds, +n, -n or *.", gts.Excerpt(text))
		}
	}
	if text := header.Get("X-Warp10-Timeshift"); text != "" {
		var err error
		if parser.Shift, err = gts.ParseDuration(text); err != nil {
			return nil, fault.Invalid.Errorf("Invalid timeshift. X-Warp10-Timeshift is '%s'; %w.", gts.Excerpt(text), err)
		}
	}
	return parser, nil
}
