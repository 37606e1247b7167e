package plasma

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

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
	ctx := s.socket.Context()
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
	after := s.subscriptions.rules.with(&rule{token: token, caller: caller, subscribe: subscribe, selector: compiled})
	if len(after) > maxRules {
		return s.say(fmt.Sprintf("KO Too many subscriptions: the limit is %d.", maxRules))
	}
	if !subscribe {
		return s.subscriptions.narrow(ctx, after)
	}

	matches, err := s.find(ctx, caller, selector)
	if errors.Is(err, fault.Invalid) {
		return s.say("KO " + err.Error())
	}
	if err != nil {
		return err
	}
	s.subscriptions.widen(after, matches)
	return nil
}

// find returns the series that a subscription matches at new end offsets, which it gives the caller.
// The feed tells of any series that comes later.
func (s *session) find(ctx context.Context, caller *auth.Caller, selector gts.Selector) ([]*record.Series, error) {
	if s.member == nil {
		s.member = s.hub.join(caller.Ends)
	}
	s.member.feed.want(s.member.inbox, caller.App)
	ends, err := s.topic.CatchUp(ctx)
	if err != nil {
		return nil, err
	}
	caller.Ends = ends

	var matches []*record.Series
	total := len(s.subscriptions.followed)
	err = s.querier.For(caller).Find(ctx, query.Matching(selector), func(page []*record.Series) error {
		for _, series := range page {
			if _, known := s.subscriptions.followed[series.ID]; !known {
				total++
			}
		}
		if total > maxSeries {
			return fault.Invalid.Errorf("Too many series: the limit is %d.", maxSeries)
		}
		matches = append(matches, page...)
		return nil
	})
	return matches, err
}

func (s *session) list() error {
	if err := s.checkTokens(); err != nil {
		return err
	}
	names := make([]string, 0, len(s.subscriptions.followed))
	for _, f := range s.subscriptions.followed {
		names = append(names, string(f.series.AppendText([]byte("SUB "), false)))
	}
	slices.Sort(names)
	for _, name := range names {
		if err := s.say(name); err != nil {
			return err
		}
	}
	return nil
}
