package plasma

import (
	"slices"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/gts"
)

// rule is a SUBSCRIBE or an UNSUBSCRIBE.
type rule struct {
	token     string
	caller    *auth.Caller
	subscribe bool
	selector  match.Selector
	// start is nil for an UNSUBSCRIBE.
	start *start
	// bytes is about the memory that the rule takes.
	bytes int64
}

// same reports whether both have one selector and one reach, even if their tokens differ.
func (r *rule) same(o *rule) bool {
	sameReach := r.caller.App == o.caller.App && slices.Equal(r.caller.Labels, o.caller.Labels)
	return sameReach && slices.EqualFunc(r.selector, o.selector, func(a, b match.Condition) bool { return a.Matcher == b.Matcher })
}

// matches reports whether the token reaches a series and the selector picks it, as a Directory would.
func (r *rule) matches(s *gts.Series) (bool, error) {
	if s.App != r.caller.App || !s.Labels.Includes(r.caller.Labels) {
		return false, nil
	}
	return r.selector.Matches(s, match.LabelsAndAttributes)
}

// rules are in the order given. The last that matches a series decides.
type rules []*rule

// following returns the subscription by which a series is followed, or nil.
func (all rules) following(s *gts.Series) (*rule, error) {
	for _, r := range slices.Backward(all) {
		matches, err := r.matches(s)
		switch {
		case err != nil:
			return nil, err
		case matches && r.subscribe:
			return r, nil
		case matches:
			return nil, nil
		}
	}
	return nil, nil
}

// with returns the rules after r. It replaces one that is the same, and an UNSUBSCRIBE that undoes a SUBSCRIBE leaves no trace.
// A SUBSCRIBE always comes last.
func (all rules) with(r *rule) rules {
	others := all.without(r.same)
	if r.subscribe {
		return append(others, r)
	}
	undoes := slices.ContainsFunc(all, func(o *rule) bool { return o.subscribe && o.same(r) })
	if undoes || len(others) == 0 {
		return others
	}
	return append(others, r)
}

// without leaves out some rules, and the exceptions to no subscription.
func (all rules) without(gone func(*rule) bool) rules {
	all = slices.DeleteFunc(slices.Clone(all), gone)
	for len(all) > 0 && !all[0].subscribe {
		all = all[1:]
	}
	return all
}
