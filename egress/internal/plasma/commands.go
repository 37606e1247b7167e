package plasma

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// About what a rule takes, and what its selector takes for each byte of its text once it is compiled.
const (
	ruleBytes            = 1 << 10
	selectorBytesPerByte = 32
)

// listedBytes is about what the name of a series takes while SUBSCRIPTIONS sorts them, beside its text.
const listedBytes = 32

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

// do carries out a command. An error closes the socket.
func (s *session) do(command string) error {
	verb, rest := cutWord(command)
	switch verb {
	case "SUBSCRIBE", "UNSUBSCRIBE":
		token, selector := cutWord(rest)
		return s.change(token, selector, verb == "SUBSCRIBE")
	case "CLEAR":
		s.clear()
	case "SUBSCRIPTIONS":
		return s.list()
	case "SAMPLE":
		return s.setRate(rest)
	case textFormat, fullTextFormat, jsonFormat, wrapperFormat, rawFormat:
		s.out.format = verb
	case "SYNC":
		return s.say("OK SYNC")
	case "NOOP", "GEO", "":
	default:
		return fault.Invalid.Errorf("Invalid verb.")
	}
	return nil
}

func (s *session) setRate(text string) error {
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return s.say("KO Invalid sample rate.")
	}
	s.rate = 1
	if rate > 0 && rate < 1 {
		s.rate = rate
	}
	return nil
}

// change carries out a SUBSCRIBE or an UNSUBSCRIBE.
func (s *session) change(token, text string, subscribe bool) error {
	selector, err := gts.ParseSelector(text)
	if err != nil {
		return s.say("KO Invalid subscription selector.")
	}
	ctx := s.ctx
	caller, err := s.guard.Admit(ctx, token, auth.Read)
	if errors.Is(err, fault.Forbidden) {
		return s.say(invalidToken)
	}
	if err != nil {
		return err
	}
	s.socket.Admitted()
	compiled, err := match.Compile(selector)
	if err != nil {
		return err
	}
	r := &rule{token: strings.Clone(token), caller: caller, subscribe: subscribe, selector: compiled}
	r.bytes = ruleBytes + int64(len(token)) + selectorBytesPerByte*int64(len(text))
	after := s.subscriptions.rules.with(r)
	if len(after) > maxRules {
		return s.say(fmt.Sprintf("KO Too many subscriptions: the limit is %d.", maxRules))
	}
	if err := s.count(caller.App, r.bytes); err != nil {
		return err
	}
	if !subscribe {
		s.deliveries.keep(after)
		return s.subscriptions.narrow(ctx, after)
	}

	err = s.subscribe(after, selector)
	if errors.Is(err, fault.Invalid) {
		return s.say("KO " + err.Error())
	}
	if err != nil {
		return err
	}
	s.deliveries.open(s.querier, caller)
	s.deliveries.keep(after)
	return s.count(caller.App, 0)
}

// subscribe takes rules that end in a subscription with that selector, and follows the series that it matches at new end
// offsets. The feed tells of any series that comes later.
func (s *session) subscribe(after rules, selector gts.Selector) error {
	r := after[len(after)-1]
	if err := s.searches.Acquire(s.ctx, r.caller.App); err != nil {
		return err
	}
	defer s.searches.Release(r.caller.App)
	if s.member == nil {
		if err := r.caller.Ends.Require(log.Data, log.Metadata); err != nil { // the feed starts from them
			return err
		}
		s.member = s.hub.join(r.caller.Ends)
	}
	s.member.feed.want(s.member.inbox, r.caller.App)
	ends, err := s.topic.CatchUp(s.ctx)
	if err != nil {
		return err
	}
	r.caller.Ends = ends
	r.start = newStart(ends)
	return s.subscriptions.widen(s.ctx, after, func(page func([]*record.Series) error) error {
		return s.querier.For(r.caller).Find(s.ctx, query.Matching(selector), page)
	})
}

func (s *session) list() error {
	if err := s.checkTokens(); err != nil {
		return err
	}
	if len(s.subscriptions.rules) == 0 {
		return nil
	}
	lease := s.memory.Lease(s.ctx, s.app())
	defer lease.Release()
	var names []string
	for number := range roaring.Values(s.subscriptions.followed) {
		name := string(s.subscriptions.roster.series(number).AppendText([]byte("SUB "), false))
		if err := lease.Grow(s.ctx, listedBytes+int64(len(name))); err != nil {
			return err
		}
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		if err := s.say(name); err != nil {
			return err
		}
	}
	return nil
}
