package erasure

import (
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

const maxRefChars = 256

// checkRequest returns what a request selects, for a token of that app with those labels. It trims the request's selector.
func checkRequest(r *contract.ErasureRequest, app string, scope gts.Labels) (*selection, error) {
	r.Selector = strings.TrimSpace(r.Selector)
	if r.Selector == "" {
		return nil, fault.Invalid.Errorf("'selector' is missing")
	}
	selector, err := gts.ParseStrictSelector(r.Selector, app)
	if err != nil {
		return nil, err
	}
	if r.Span().Empty() {
		return nil, fault.Invalid.Errorf("'start' is after 'end'")
	}
	if utf8.RuneCountInString(r.Ref) > maxRefChars {
		return nil, fault.Invalid.Errorf("'ref' is longer than the limit of %d characters", maxRefChars)
	}
	if r.ID != "" {
		if err := contract.CheckErasureID(r.ID); err != nil {
			return nil, err
		}
	}
	if r.Block {
		if err := checkBlockable(selector); err != nil {
			return nil, err
		}
	}
	return &selection{app: app, scope: scope, selector: selector, span: r.Span(), attributes: r.Attributes}, nil
}

// checkBlockable refuses a selector that every write of the app would pay dearly for, or that could drop too much.
func checkBlockable(selector gts.Selector) error {
	if _, absent := selector.AbsentKey(); absent {
		return fault.Invalid.Errorf(
			"a block cannot have a condition like key= : a write does not show its series' attributes, so it could drop too much")
	}
	for _, m := range selector.All() {
		condition, err := match.CompileCondition(m)
		if err != nil || condition.Backtracks() {
			return fault.Invalid.Errorf("a block cannot have '%s', since every write is tested against it: "+
				`the regular expression needs backtracking, as lookarounds, back references, \b, && and very large repeats do`,
				gts.Excerpt(m.Value))
		}
	}
	return nil
}
