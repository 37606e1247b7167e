package contract

import (
	"fmt"
	"strings"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// maxParts bounds the ranges of one case, over all its selectors.
const maxParts = 256

// CaseSelector is one of the selectors of a case.
type CaseSelector struct {
	Selector string `json:"selector"`
	// Ranges is absent for all of time.
	Ranges []Range `json:"ranges,omitzero"`
	// Attributes also takes the series that match this selector only by attribute.
	Attributes bool `json:"attributes,omitempty"`
}

// Range is some times. Start and End are both included, and one that is absent is open.
type Range struct {
	Start *Time `json:"start,omitempty"`
	End   *Time `json:"end,omitempty"`
}

// Span fails with fault.Invalid if Start is after End.
func (r Range) Span() (gts.Span, error) {
	span := gts.AllTime()
	if r.Start != nil {
		span.First = int64(*r.Start)
	}
	if r.End != nil {
		span.Last = int64(*r.End)
	}
	if span.Empty() {
		return span, fault.Invalid.Errorf("'start' is after 'end'")
	}
	return span, nil
}

// Part is one selector of a case with one of its ranges.
type Part struct {
	// Text is the selector as it was given, without spaces around it.
	Text       string
	Selector   gts.Selector
	Span       gts.Span
	Attributes bool
}

// Parts returns what the request asks for, in order. A selector may name no app but the given one, unless that is empty.
// It fails with fault.Invalid.
func (r *ErasureRequest) Parts(app string) ([]Part, error) {
	if r.Selectors == nil {
		return partsOf(r.Selector, []Range{{Start: r.Start, End: r.End}}, r.Attributes, app)
	}
	if r.Selector != "" || r.Start != nil || r.End != nil {
		return nil, fault.Invalid.Errorf("'selectors' goes in place of 'selector', 'start' and 'end'")
	}
	if len(r.Selectors) == 0 {
		return nil, fault.Invalid.Errorf("'selectors' is empty")
	}
	var parts []Part
	for i, s := range r.Selectors {
		if len(parts)+max(1, len(s.Ranges)) > maxParts {
			return nil, fault.Invalid.Errorf("the case has more ranges than the limit of %d, over all its selectors", maxParts)
		}
		some, err := s.parts(r.Attributes, app)
		if err != nil {
			return nil, fmt.Errorf("selector %d: %w", i+1, err)
		}
		parts = append(parts, some...)
	}
	return parts, nil
}

// parts refuses ranges that say nothing: they come from a slip, and would stand for all of time.
func (s *CaseSelector) parts(attributes bool, app string) ([]Part, error) {
	attributes = attributes || s.Attributes
	if s.Ranges == nil {
		return partsOf(s.Selector, []Range{{}}, attributes, app)
	}
	if len(s.Ranges) == 0 {
		return nil, fault.Invalid.Errorf("'ranges' is empty; for all of time leave it out")
	}
	for i, r := range s.Ranges {
		if r == (Range{}) {
			return nil, fault.Invalid.Errorf("range %d has neither 'start' nor 'end'", i+1)
		}
	}
	return partsOf(s.Selector, s.Ranges, attributes, app)
}

func partsOf(text string, ranges []Range, attributes bool, app string) ([]Part, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, fault.Invalid.Errorf("'selector' is missing")
	}
	selector, err := gts.ParseStrictSelector(text, app)
	if err != nil {
		return nil, err
	}
	var parts []Part
	for _, r := range ranges {
		span, err := r.Span()
		if err != nil {
			return nil, err
		}
		parts = append(parts, Part{Text: text, Selector: selector, Span: span, Attributes: attributes})
	}
	return parts, nil
}
