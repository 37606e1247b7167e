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

	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/outside"
)

// maxHeaderMessage bounds an error's text in a header.
const maxHeaderMessage = 1000

// executor runs the scripts that requests bring. It is safe for concurrent use.
type executor struct {
	runner  *runner
	access  access
	maxSize size.Bytes
	// unread bounds the bytes of the scripts that are arriving.
	unread *semaphore.Weighted
	now    func() time.Time
}

// exec serves /api/v0/exec.
func (x *executor) exec(reply *api.Reply, r *http.Request) error {
	reply.Header().Set("X-Warp10-Timeunit", "1000000")
	reply.Header().Set("Access-Control-Expose-Headers",
		"X-Warp10-Elapsed,X-Warp10-Ops,X-Warp10-Fetched,X-Warp10-Timeunit,X-Warp10-Error-Line,X-Warp10-Error-Position,X-Warp10-Error-Message,"+
			"X-Weft-Error-Line,X-Weft-Error-Position")
	err := x.serve(reply, r)
	if err != nil {
		describe(reply.Header(), err)
	}
	return err
}

// serve returns an error unless it has answered, which it does itself for a script that fails: that is not the server's failure.
func (x *executor) serve(reply *api.Reply, r *http.Request) error {
	began := x.now()
	presets, err := presetsOf(r)
	if err != nil {
		return err
	}
	timebox, err := timeboxOf(r)
	if err != nil {
		return err
	}
	body := &heldText{pool: x.runner.memory, unread: x.unread}
	defer body.release()
	if err := body.read(r, int64(x.maxSize)); err != nil {
		return err
	}
	script := body.text.String()
	findToken := sync.OnceValue(func() error { return x.access.findToken(r, script) })
	if x.access.needsToken(r) {
		if err := findToken(); err != nil {
			return err
		}
	}
	app := x.access.appOf(r, script)
	ctx, err := body.chargeTo(r.Context(), app)
	if err != nil {
		return err
	}
	if err := x.runner.places.Enter(ctx, app); err != nil {
		return err
	}
	defer x.runner.places.Leave(app)

	limit := x.runner.env.Limits.Time
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errors.New("the script ran past the limit of "+limit.String()))
	defer cancel()
	s, share := x.runner.newStack(ctx, app, outside.Caller{Admitted: func() bool { return findToken() == nil }})
	defer share.lease.Release()
	if timebox > 0 {
		s.Limits.Time = min(s.Limits.Time, timebox)
	}
	err = runRequest(s, r, presets, script)
	x.runner.countOutcome(byRequest, err)
	report(reply.Header(), s, x.now().Sub(began))
	switch {
	case share.refusal != nil: // which is no fault of the script
		return share.refusal
	case err != nil:
		return answerFailure(reply, r, s, err)
	default:
		return answerStack(reply, r, s)
	}
}

// runRequest runs a request's script, and checks that the stack can be sent while a failure can still be the answer.
func runRequest(s *warpscript.Stack, r *http.Request, presets []preset, script string) error {
	if err := s.Do(func() { prepare(s, r, presets) }); err != nil {
		return err
	}
	if err := s.Run(script); err != nil {
		return err
	}
	return s.CheckJSON()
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

// preset is a variable, and the script that gives its value.
type preset struct{ name, script string }

// presetsOf reads /name=script/name=script from the address.
func presetsOf(r *http.Request) ([]preset, error) {
	var presets []preset
	_, path, _ := strings.Cut(r.URL.EscapedPath(), "/exec/")
	for escaped := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		definition, err := url.QueryUnescape(escaped)
		name, script, ok := strings.Cut(definition, "=")
		if err != nil || !ok {
			return nil, fault.Invalid.Errorf("Each symbol definition in the address must be written name=value, URL-encoded.")
		}
		presets = append(presets, preset{name: name, script: script})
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
	n = min(max(n, 0), 1<<42)
	if strings.Contains(strings.ToUpper(text), "P") {
		return time.Duration(n) * time.Microsecond, nil
	}
	return time.Duration(n) * time.Millisecond, nil
}

// prepare gives a stack what the request's headers and address ask for.
func prepare(s *warpscript.Stack, r *http.Request, presets []preset) {
	addCapabilities(s, capabilityTokens(r))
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
		s.Eval(preset.script)
		if s.Depth() != 1 {
			s.Failf("The definition of '%s' in the address must leave one value", gts.Excerpt(preset.name))
		}
		s.Store(preset.name, s.PopSlot())
	}
}

// report sets the headers that tell of a script, and those that it has set itself.
func report(header http.Header, s *warpscript.Stack, elapsed time.Duration) {
	for name, value := range s.Headers {
		header.Set(name, value)
		header.Add("Access-Control-Expose-Headers", name)
	}
	header.Set("X-Warp10-Elapsed", strconv.FormatInt(elapsed.Nanoseconds(), 10))
	header.Set("X-Warp10-Ops", strconv.FormatInt(s.Ops, 10))
	header.Set("X-Warp10-Fetched", strconv.FormatInt(s.Fetched, 10))
}

// describe sets the headers in which Warp 10's clients look for an error, and those that give the word at fault.
func describe(header http.Header, err error) {
	failure := &warpscript.Error{Message: err.Error()}
	if errors.As(err, &failure) {
		header.Set("X-Warp10-Error-Position", strconv.Itoa(failure.Position))
	}
	if failure.Word != (warpscript.Place{}) {
		header.Set("X-Weft-Error-Line", strconv.Itoa(failure.Word.Line))
		header.Set("X-Weft-Error-Position", strconv.Itoa(failure.Word.Position))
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
