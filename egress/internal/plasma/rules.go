package plasma

import (
	"slices"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/javare"
	"github.com/weftdb/weft/pkg/gts"
)

// rule is a SUBSCRIBE or an UNSUBSCRIBE.
type rule struct {
	token     string
	caller    *auth.Caller
	subscribe bool
	matchers  []gts.Matcher
	patterns  []*javare.Regexp // for each matcher, or nil
}

func newRule(token string, caller *auth.Caller, selector gts.Selector, subscribe bool) (r *rule, err error) {
	r = &rule{token: token, caller: caller, subscribe: subscribe, matchers: selector.All()}
	r.patterns = make([]*javare.Regexp, len(r.matchers))
	for i, m := range r.matchers {
		if m.Op == gts.Matches && err == nil {
			r.patterns[i], err = javare.Compile(m.Value)
		}
	}
	return r, err
}

// same reports whether both have one selector and one reach, even if their tokens differ.
func (r *rule) same(o *rule) bool {
	return r.caller.App == o.caller.App && slices.Equal(r.caller.Labels, o.caller.Labels) && slices.Equal(r.matchers, o.matchers)
}

// matches reports whether the token reaches a series and the selector picks it, as a Directory would.
func (r *rule) matches(s *gts.Series) (bool, error) {
	if s.App != r.caller.App || !s.Labels.Includes(r.caller.Labels) {
		return false, nil
	}
	for i, m := range r.matchers {
		value, has := s.Class, true
		if m.Key != "" {
			if value, has = s.Labels.Get(m.Key); !has {
				value, has = s.Attributes.Get(m.Key)
			}
		}
		if has == (m.Op == gts.Absent) || (m.Op == gts.Equals && value != m.Value) {
			return false, nil
		} else if m.Op == gts.Matches {
			if ok, err := r.patterns[i].Match(value); !ok {
				return false, err
			}
		}
	}
	return true, nil
}

// rules are in the order given. The last that matches a series decides.
type rules []*rule

// following returns the subscription by which a series is followed, or nil.
func (all rules) following(s *gts.Series) (*rule, error) {
	for _, r := range slices.Backward(all) {
		if ok, err := r.matches(s); err != nil || (ok && !r.subscribe) {
			return nil, err
		} else if ok {
			return r, nil
		}
	}
	return nil, nil
}

// with returns the rules after r. It replaces one that is the same, and an UNSUBSCRIBE that undoes a SUBSCRIBE leaves no trace.
func (all rules) with(r *rule) rules {
	undoes := !r.subscribe && slices.ContainsFunc(all, func(o *rule) bool { return o.subscribe && o.same(r) })
	if all = all.without(r.same); undoes || (!r.subscribe && len(all) == 0) {
		return all
	}
	return append(all, r)
}

// without leaves out some rules, and the exceptions to no subscription.
func (all rules) without(gone func(*rule) bool) rules {
	all = slices.DeleteFunc(slices.Clone(all), gone)
	for len(all) > 0 && !all[0].subscribe {
		all = all[1:]
	}
	return all
}
