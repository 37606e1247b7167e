package plasma

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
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
	switch verb, rest := cutWord(command); verb {
	case "SUBSCRIBE", "UNSUBSCRIBE":
		token, selector := cutWord(rest)
		return s.change(token, selector, verb == "SUBSCRIBE")
	case "CLEAR":
		s.clear()
	case "SUBSCRIPTIONS":
		return s.list()
	case "SAMPLE":
		rate, err := strconv.ParseFloat(rest, 64)
		if err != nil {
			return s.Send([]byte("KO Invalid sample rate."))
		}
		if s.rate = 1; rate > 0 && rate < 1 {
			s.rate = rate
		}
	case text, fullText, json, wrapped, raw:
		s.out.format = verb
	case "SYNC":
		return s.Send([]byte("OK SYNC"))
	case "NOOP", "GEO", "":
	default:
		return fault.Invalid.Errorf("Invalid verb.")
	}
	return nil
}

func (s *session) change(token, text string, subscribe bool) error {
	selector, err := gts.ParseSelector(text)
	if err != nil {
		return s.Send([]byte("KO Invalid subscription selector."))
	}
	caller, err := s.guard.Admit(s.Context(), token, auth.Read)
	if errors.Is(err, fault.Forbidden) {
		return s.Send([]byte(invalidToken))
	} else if err != nil {
		return err
	}
	s.Admitted()
	r, err := newRule(token, caller, selector, subscribe)
	if err != nil {
		return err
	}
	after := s.rules.with(r)
	if len(after) > maxRules {
		return s.Send(fmt.Appendf(nil, "KO Too many subscriptions: the limit is %d.", maxRules))
	} else if !subscribe {
		return s.narrow(after)
	}

	matches, err := s.find(r, selector)
	if errors.Is(err, fault.Invalid) {
		return s.Send([]byte("KO " + err.Error()))
	} else if err != nil {
		return err
	}
	s.rules = after
	for _, series := range matches {
		s.follow(series, r)
	}
	return nil
}

// find returns the series that a subscription matches now. The feed tells of any that comes later.
func (s *session) find(r *rule, selector gts.Selector) (matches []*record.Series, err error) {
	if s.inbox == nil {
		s.inbox = s.join(r.caller.Ends)
	}
	s.inbox.want(r.caller.App)
	if r.caller.Ends, err = s.guard.CatchUp(s.Context()); err != nil {
		return nil, err
	}
	q, total := query.QueryOf(r.caller), len(s.followed)
	q.Selector = selector
	err = s.Directory.Find(s.Context(), &q, func(page []*record.Series) error {
		for _, series := range page {
			if _, known := s.followed[series.ID]; !known {
				total++
			}
		}
		if matches = append(matches, page...); total > maxSeries {
			return fault.Invalid.Errorf("Too many series: the limit is %d.", maxSeries)
		}
		return nil
	})
	return matches, err
}

func (s *session) list() error {
	if err := s.checkTokens(); err != nil {
		return err
	}
	names := make([]string, 0, len(s.followed))
	for _, f := range s.followed {
		names = append(names, string(f.AppendText([]byte("SUB "), false)))
	}
	slices.Sort(names)
	for _, name := range names {
		if err := s.Send([]byte(name)); err != nil {
			return err
		}
	}
	return nil
}
