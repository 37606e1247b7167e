package erasure

import (
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/lifecycle/conditions"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// checkRequest returns what each part of a request selects, for a token of that app with those labels.
func checkRequest(r *contract.ErasureRequest, app string, scope gts.Labels) ([]*selection, error) {
	parts, err := r.Parts(app)
	if err != nil {
		return nil, err
	}
	if err := contract.CheckRef(r.Ref); err != nil {
		return nil, err
	}
	if r.ID != "" {
		if err := contract.CheckErasureID(r.ID); err != nil {
			return nil, err
		}
	}
	var selections []*selection
	for _, p := range parts {
		if r.Block {
			if err := checkBlockable(p.Selector); err != nil {
				return nil, err
			}
		}
		selections = append(selections, &selection{
			app: app, scope: scope, text: p.Text, selector: p.Selector, span: p.Span, attributes: p.Attributes,
		})
	}
	return selections, nil
}

// checkBlockable refuses a selector that every write of the app would pay dearly for, or that could drop too much.
func checkBlockable(selector gts.Selector) error {
	if _, absent := selector.AbsentKey(); absent {
		return fault.Invalid.Errorf(
			"a block cannot have a condition like key= : a write does not show its series' attributes, so it could drop too much")
	}
	if pattern, found := conditions.Backtracking(selector); found {
		return fault.Invalid.Errorf("a block cannot have '%s', since every write is tested against it: "+
			`the regular expression needs backtracking, as lookarounds, back references, \b, && and very large repeats do`,
			gts.Excerpt(pattern))
	}
	return nil
}
