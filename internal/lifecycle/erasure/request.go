package erasure

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/gts"
)

const maxRefChars = 256

// Request is the body of POST /api/v0/erasures.
type Request struct {
	// ID, if given, is from NewID. A caller that gets no answer can then find out what became of the erasure.
	ID       string `json:"id,omitempty"`
	Selector string `json:"selector"`
	// Start and End are both included. One that is absent is open; without either the series themselves go.
	Start *Time `json:"start,omitempty"`
	End   *Time `json:"end,omitempty"`
	// Ref is the caller's own reference. It is kept for good, so it should name nobody.
	Ref   string `json:"ref,omitempty"`
	Block bool   `json:"block,omitempty"`
	// Attributes also takes the series that match only by attribute.
	Attributes bool `json:"attributes,omitempty"`
	// All confirms a selector that matches everything, or has a condition without a value.
	All    bool `json:"all,omitempty"`
	DryRun bool `json:"dryRun,omitempty"`
}

const idChars = 20

// NewID returns an id for an erasure.
func NewID() string { return strings.ToLower(rand.Text()[:idChars]) }

func checkID(id string) error {
	if len(id) != idChars || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return fault.Invalid.Errorf("an erasure's id is %d random lower-case letters or digits", idChars)
	}
	return nil
}

// Time is microseconds since 1970. In JSON it may also be a date with a zone, or "now".
type Time int64

// UnmarshalJSON implements json.Unmarshaler.
func (t *Time) UnmarshalJSON(text []byte) error {
	var s string
	if json.Unmarshal(text, &s) != nil {
		s = string(bytes.TrimSpace(text))
	} else if s == "now" {
		s = strconv.FormatInt(time.Now().UnixMicro(), 10)
	}
	micros, err := gts.ParseTime(s)
	if *t = Time(micros); err != nil {
		return fmt.Errorf("the time %s: %w", gts.Excerpt(text), err)
	}
	return nil
}

// Preview is the answer to a dry run.
type Preview struct {
	Series int64 `json:"series"`
	Points int64 `json:"points"`
	// First and Last are the times of the earliest and the latest of those points.
	First *int64 `json:"first,omitempty"`
	Last  *int64 `json:"last,omitempty"`
	// Sample names the first few series.
	Sample         []string `json:"sample"`
	SelectorDigest string   `json:"selectorDigest"`
	// ByAttribute is how many series match only by attribute, and ByAttributeSample names the first few.
	// They count among Series only if the request asks for them.
	ByAttribute       int64    `json:"byAttribute"`
	ByAttributeSample []string `json:"byAttributeSample"`
	// Warning says how the erasure may miss what was meant.
	Warning string `json:"warning,omitempty"`
	// All says that the erasure must be confirmed with all, and Wide why.
	All  bool   `json:"all"`
	Wide string `json:"wide,omitempty"`
}

func boundsOf(span gts.Span) (start, end *int64) {
	if span.First != gts.AllTime().First {
		start = &span.First
	}
	if span.Last != gts.AllTime().Last {
		end = &span.Last
	}
	return start, end
}

// check returns what a request of an app selects.
func (r *Request) check(app string) (*selection, error) {
	r.Selector = strings.TrimSpace(r.Selector)
	if r.Selector == "" {
		return nil, fault.Invalid.Errorf("'selector' is missing")
	}
	selector, err := gts.ParseStrictSelector(r.Selector, app)
	if err != nil {
		return nil, err
	}
	s := &selection{selector: selector, span: gts.AllTime(), attributes: r.Attributes}
	if r.Start != nil {
		s.span.First = int64(*r.Start)
	}
	if r.End != nil {
		s.span.Last = int64(*r.End)
	}
	switch {
	case s.span.Empty():
		err = fault.Invalid.Errorf("'start' is after 'end'")
	case utf8.RuneCountInString(r.Ref) > maxRefChars:
		err = fault.Invalid.Errorf("'ref' is longer than the limit of %d characters", maxRefChars)
	case r.ID != "":
		err = checkID(r.ID)
	}
	if err == nil && r.Block {
		err = checkBlockable(selector)
	}
	return s, err
}

// checkBlockable refuses a selector that every write of the app would pay dearly for, or that could drop too much.
func checkBlockable(selector gts.Selector) error {
	if _, absent := selector.AbsentKey(); absent {
		return fault.Invalid.Errorf("a block cannot have a condition like key= : a write does not show its series' attributes, so it could drop too much")
	}
	for _, m := range selector.All() {
		if m.Op != gts.Matches {
			continue
		}
		if pattern, err := match.CompilePattern(m.Value); err != nil || pattern.Backtracks() {
			return fault.Invalid.Errorf("a block cannot have '%s', since every write is tested against it: "+
				`the regular expression needs backtracking, as lookarounds, back references, \b, && and counts above 1,000 do`, gts.Excerpt(m.Value))
		}
	}
	return nil
}
