package scripts

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/outside"
)

// maxHeaderMessage bounds an error's text in a header.
const maxHeaderMessage = 1000

// exec serves /api/v0/exec.
func (x *Scripts) exec(reply *api.Reply, r *http.Request) error {
	reply.Header().Set("X-Warp10-Timeunit", "1000000")
	reply.Header().Set("Access-Control-Expose-Headers",
		"X-Warp10-Elapsed,X-Warp10-Ops,X-Warp10-Fetched,X-Warp10-Timeunit,X-Warp10-Error-Line,X-Warp10-Error-Position,X-Warp10-Error-Message")
	err := x.serve(reply, r)
	if err != nil {
		describe(reply.Header(), err)
	}
	return err
}

// serve returns an error unless it has answered, which it does itself for a script that fails: that is not the server's failure.
func (x *Scripts) serve(reply *api.Reply, r *http.Request) error {
	began, body := time.Now(), &heldText{budget: x.texts}
	defer body.release()
	presets, err := presetsOf(r)
	if err != nil {
		return err
	}
	timebox, err := timeboxOf(r)
	if err == nil {
		err = body.read(r, int64(x.config.MaxSize))
	}
	if err != nil {
		return err
	}
	admitted := sync.OnceValue(func() error { return x.findToken(r, body.text.String()) })
	if x.needsToken(r) && admitted() != nil {
		return admitted()
	}
	waiting, cancel := x.Within(r.Context())
	defer cancel()
	leave, err := x.enter(waiting)
	if err != nil {
		return err
	}
	defer leave()

	ctx, cancel := context.WithTimeoutCause(r.Context(), x.config.Limits.Time, errors.New("the script ran past the limit of "+x.config.Limits.Time.String()))
	defer cancel()
	s := warpscript.NewStack(ctx, &x.env)
	x.reach.Attach(s, outside.Caller{Admitted: func() bool { return admitted() == nil }})
	if timebox > 0 {
		s.Limits.Time = min(s.Limits.Time, timebox)
	}
	if err = s.Do(func() { prepare(s, r, presets) }); err == nil {
		err = s.Run(body.text.String())
	}
	if err == nil {
		err = s.CheckJSON() // while a failure can still be the answer
	}
	x.note("request", err)
	report(reply.Header(), s, time.Since(began))
	if err != nil {
		return answerFailure(reply, r, s, err)
	}
	return answerStack(reply, r, s)
}

// answerStack sends the stack. Should the script's time run out meanwhile, the reply ends with that cause and is aborted.
func answerStack(reply *api.Reply, r *http.Request, s *warpscript.Stack) error {
	reply.Start(r, api.JSON)
	reply.ShowErrors = true
	return s.WriteJSON(reply)
}

// answerFailure sends the error's text or, after DEBUGON, the stack with that on top.
func answerFailure(reply *api.Reply, r *http.Request, s *warpscript.Stack, failure error) error {
	reply.Status = http.StatusInternalServerError
	describe(reply.Header(), failure)
	if s.Debug > 0 {
		err := s.Do(func() {
			s.Hide(max(0, s.Depth()-s.Debug))
			s.Push(failure.Error())
		})
		if err == nil && s.CheckJSON() == nil {
			return answerStack(reply, r, s)
		}
	}
	reply.Start(r, api.Text)
	_, err := io.WriteString(reply, failure.Error()+"\n")
	return err
}

// presetsOf reads /name=script/name=script from the address.
func presetsOf(r *http.Request) (presets [][2]string, err error) {
	_, path, _ := strings.Cut(r.URL.EscapedPath(), "/exec/")
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		part, err = url.QueryUnescape(part)
		name, script, ok := strings.Cut(part, "=")
		if err != nil || !ok {
			return nil, fault.Invalid.Errorf("Each symbol definition in the address must be written name=value, URL-encoded.")
		}
		presets = append(presets, [2]string{name, script})
	}
	return presets, nil
}

func timeboxOf(r *http.Request) (time.Duration, error) {
	text := r.Header.Get("X-Warp10-Timebox")
	if text == "" {
		return 0, nil
	}
	n, err := gts.ParseDuration(text)
	if err != nil {
		return 0, fault.Invalid.Errorf("X-Warp10-Timebox is '%s'; want milliseconds or a duration such as PT5S.", gts.Excerpt(text))
	}
	if n = min(max(n, 0), 1<<42); strings.Contains(strings.ToUpper(text), "P") {
		return time.Duration(n) * time.Microsecond, nil
	}
	return time.Duration(n) * time.Millisecond, nil
}

// prepare gives a stack what the request's headers and address ask for.
func prepare(s *warpscript.Stack, r *http.Request, presets [][2]string) {
	for _, token := range capabilityTokens(r) {
		s.Push(token)
		s.Apply(s.Env.Library.Lookup("CAPADD"))
	}
	if name := r.Header.Get("X-Weft-Token-Variable"); name != "" {
		s.Store(name, warpscript.SlotOf(auth.TokenOf(r)))
	}
	if name := r.Header.Get("X-Warp10-ExposeHeaders"); name != "" {
		headers := warpscript.NewHashMap()
		for key, values := range r.Header {
			headers.Put(key, warpscript.ListOf(values))
		}
		s.Store(name, warpscript.SlotOf(headers))
	}
	for _, preset := range presets {
		if s.Eval(preset[1]); s.Depth() != 1 {
			s.Failf("The definition of '%s' in the address must leave one value", gts.Excerpt(preset[0]))
		}
		s.Store(preset[0], s.PopSlot())
	}
}

// report sets the headers that tell of a script, and those that it has set itself.
func report(header http.Header, s *warpscript.Stack, elapsed time.Duration) {
	for name, value := range s.Headers {
		header.Set(name, value)
		header.Add("Access-Control-Expose-Headers", name)
	}
	for name, n := range map[string]int64{"Elapsed": elapsed.Nanoseconds(), "Ops": s.Ops, "Fetched": s.Fetched} {
		header.Set("X-Warp10-"+name, strconv.FormatInt(n, 10))
	}
}

// describe sets the headers in which Warp 10's clients look for an error.
func describe(header http.Header, err error) {
	failure := &warpscript.Error{Message: err.Error()}
	if errors.As(err, &failure) {
		header.Set("X-Warp10-Error-Position", strconv.Itoa(failure.Position))
	}
	text := failure.Text()
	header.Set("X-Warp10-Error-Line", strconv.Itoa(failure.Line))
	header.Set("X-Warp10-Error-Message", oneLine(strings.ToValidUTF8(text[:min(len(text), maxHeaderMessage)], "")))
}

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
