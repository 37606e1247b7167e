package warp10

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// ServeUpdate serves /api/v0/update.
func (f *Front) ServeUpdate(_ *api.Reply, r *http.Request) error {
	caller, err := f.Guard.Admit(r.Context(), cmp.Or(auth.TokenOf(r), r.PathValue("token")), auth.Write)
	if err != nil {
		return err
	}
	parser, err := f.parserFor(r.Header)
	if err != nil {
		return err
	}
	add := func(w *appender.Write, lines *gts.Lines) error { return addPointLines(w, lines, parser) }
	return f.writeBody(r, caller, appender.Options{}, add)
}

// ServeMeta serves /api/v0/meta.
func (f *Front) ServeMeta(_ *api.Reply, r *http.Request) error {
	caller, err := f.Guard.Admit(r.Context(), auth.TokenOf(r), auth.Write)
	if err != nil {
		return err
	}
	return f.writeBody(r, caller, appender.Options{OnlyAttributes: true}, addMetaLines)
}

// writeBody has add fill a write from the lines of a request's body.
func (f *Front) writeBody(r *http.Request, caller *auth.Caller, o appender.Options, add func(*appender.Write, *gts.Lines) error) error {
	o.Merge = strings.EqualFold(r.Header.Get("X-Warp10-Attributes"), "delta")
	return f.write(r.Context(), caller, o, func(w *appender.Write) error {
		body, err := api.Body(r, f.Appender.MaxRequest())
		if err != nil {
			return err
		}
		return add(w, gts.NewLines(body, r.ContentLength))
	})
}

// parserFor applies the headers X-Warp10-Now and X-Warp10-Timeshift.
func (f *Front) parserFor(header http.Header) (*gts.Parser, error) {
	now, err := f.clockFor(header.Get("X-Warp10-Now"))
	if err != nil {
		return nil, err
	}
	parser := &gts.Parser{Now: now}
	if text := header.Get("X-Warp10-Timeshift"); text != "" {
		parser.Shift, err = gts.ParseDuration(text)
		if err != nil {
			return nil, fault.Invalid.Errorf("Invalid timeshift. X-Warp10-Timeshift is '%s'; %w.", gts.Excerpt(text), err)
		}
	}
	return parser, nil
}

// clockFor returns what gives lines their base timestamp, for a value of X-Warp10-Now.
func (f *Front) clockFor(text string) (func() int64, error) {
	now := f.Now().UnixMicro()
	switch text {
	case "":
		return stoppedAt(now), nil
	case "*":
		return func() int64 { return f.Now().UnixMicro() }, nil
	}
	given, err := strconv.ParseInt(text, 10, 64)
	fits := true
	if text[0] == '+' || text[0] == '-' {
		given, fits = gts.AddTime(now, given)
	}
	if err != nil || !fits {
		return nil, fault.Invalid.Errorf("Invalid base timestamp. X-Warp10-Now is '%s'; want microseconds, +n, -n or *.", gts.Excerpt(text))
	}
	return stoppedAt(given), nil
}

func stoppedAt(micros int64) func() int64 { return func() int64 { return micros } }
