package erasure

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/javare"
)

const maxRefChars = 256

// Request is the body of POST /api/v0/erasures.
type Request struct {
	Selector string `json:"selector"`
	// Start and End are both included. One that is absent is open; without either the series themselves go.
	Start *Time `json:"start,omitempty"`
	End   *Time `json:"end,omitempty"`
	// Ref is the caller's own reference. It is kept for good, so it should name nobody.
	Ref   string `json:"ref,omitempty"`
	Block bool   `json:"block,omitempty"`
	// All confirms a selector that matches everything.
	All    bool `json:"all,omitempty"`
	DryRun bool `json:"dryRun,omitempty"`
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
	// All says that the erasure must be confirmed with all.
	All bool `json:"all"`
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

func (r *Request) check() (selector gts.Selector, span gts.Span, err error) {
	if span = gts.AllTime(); r.Start != nil {
		span.First = int64(*r.Start)
	}
	if r.End != nil {
		span.Last = int64(*r.End)
	}
	r.Selector = strings.TrimSpace(r.Selector)
	selector, err = gts.ParseSelector(r.Selector)
	switch {
	case r.Selector == "":
		err = fault.Invalid.Errorf("'selector' is missing")
	case err != nil:
	case span.Empty():
		err = fault.Invalid.Errorf("'start' is after 'end'")
	case utf8.RuneCountInString(r.Ref) > maxRefChars:
		err = fault.Invalid.Errorf("'ref' is longer than the limit of %d characters", maxRefChars)
	case r.Block && slices.ContainsFunc(selector.Matchers, func(m gts.Matcher) bool { return m.Op == gts.Absent }):
		err = fault.Invalid.Errorf("a block cannot have a condition like key= : a write does not show its series' attributes, so it could drop too much")
	case !r.All && !r.DryRun && matchesEverything(selector):
		err = fault.Invalid.Errorf(`this selector matches everything; if that is meant, confirm it with "all": true, or weft erase --all`)
	}
	return selector, span, err
}

// matchesEverything reports whether no condition tells ordinary names apart.
func matchesEverything(selector gts.Selector) bool {
	return !slices.ContainsFunc(selector.All(), func(m gts.Matcher) bool {
		if m.Op != gts.Matches {
			return m.Op == gts.Equals
		}
		re, err := javare.Compile(m.Value)
		return err != nil || slices.ContainsFunc([]string{"temperature", "jq", "zebra"}, func(probe string) bool {
			ok, _ := re.Match(probe)
			return !ok
		})
	})
}
