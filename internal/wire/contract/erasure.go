// Package contract holds the JSON that Weft's own endpoints take and give, for the servers and their clients alike.
// An erasure's receipt, which is signed, is in package receipt.
package contract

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
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
)

// ErasureRequest is the body of POST /api/v0/erasures.
type ErasureRequest struct {
	// ID, if given, is from NewErasureID. A caller that gets no answer can then find out what became of the erasure.
	ID       string `json:"id,omitempty"`
	Selector string `json:"selector,omitempty"`
	// Start and End are both included. One that is absent is open; without either the series themselves go.
	Start *Time `json:"start,omitempty"`
	End   *Time `json:"end,omitempty"`
	// Selectors, in place of Selector, Start and End, is for a case that needs several selectors or ranges.
	Selectors []CaseSelector `json:"selectors,omitempty"`
	// Ref is the caller's own reference. It is kept for good, so it should name nobody.
	Ref   string `json:"ref,omitempty"`
	Block bool   `json:"block,omitempty"`
	// Attributes also takes the series that match only by attribute.
	Attributes bool `json:"attributes,omitempty"`
	// All confirms a selector that matches everything, or has a condition without a value.
	All    bool `json:"all,omitempty"`
	DryRun bool `json:"dryRun,omitempty"`
}

const maxRefChars = 256

// CheckRef fails with fault.Invalid for a reference that is too long.
func CheckRef(ref string) error {
	if utf8.RuneCountInString(ref) > maxRefChars {
		return fault.Invalid.Errorf("'ref' is longer than the limit of %d characters", maxRefChars)
	}
	return nil
}

const erasureIDChars = 20

// NewErasureID returns a random id for an erasure.
func NewErasureID() string { return strings.ToLower(rand.Text()[:erasureIDChars]) }

// CheckErasureID fails with fault.Invalid unless id has the form of those from NewErasureID.
func CheckErasureID(id string) error {
	if len(id) != erasureIDChars || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return fault.Invalid.Errorf("an erasure's id is %d random lower-case letters or digits", erasureIDChars)
	}
	return nil
}

// Time is microseconds since 1970. In JSON it may also be a date with a zone, or "now", which is the moment of decoding.
type Time int64

// UnmarshalJSON implements json.Unmarshaler.
func (t *Time) UnmarshalJSON(text []byte) error {
	var spelled string
	isString := json.Unmarshal(text, &spelled) == nil
	switch {
	case !isString:
		spelled = string(bytes.TrimSpace(text))
	case spelled == "now":
		spelled = strconv.FormatInt(time.Now().UnixMicro(), 10)
	}
	micros, err := gts.ParseTime(spelled)
	if err != nil {
		return fmt.Errorf("the time %s: %w", gts.Excerpt(text), err)
	}
	*t = Time(micros)
	return nil
}

// ErasurePreview is the answer to a dry run.
type ErasurePreview struct {
	// Series is how many match, and WithPoints how many of those have points to lose.
	Series     int64 `json:"series"`
	WithPoints int64 `json:"withPoints"`
	Points     int64 `json:"points"`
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
	// NarrowedBy is the keys of the token's labels, outside which nothing is erased.
	NarrowedBy []string `json:"narrowedBy,omitempty"`
	// Parts is set for a case with several selectors or ranges.
	Parts []receipt.Part `json:"parts,omitempty"`
	// Warning says how the erasure may miss what was meant.
	Warning string `json:"warning,omitempty"`
	// Held, if it is set, names the legal hold for which the erasure would be refused.
	Held string `json:"held,omitempty"`
	// All says that the erasure must be confirmed with all, and Wide why.
	All  bool   `json:"all"`
	Wide string `json:"wide,omitempty"`
}

// WithoutValue says why a selector that has the condition key= must be confirmed before it deletes anything.
func WithoutValue(key string) string {
	return fmt.Sprintf("the condition %s= has no value, so it matches every series that lacks that key", gts.Excerpt(key))
}

// Block drops later writes to the series that an erasure's selector matches.
type Block struct {
	// ID is that of its erasure. For a part after the first, a hyphen and the part's number follow.
	ID       string    `json:"id"`
	Selector string    `json:"selector"`
	Start    *int64    `json:"start,omitempty"`
	End      *int64    `json:"end,omitempty"`
	Created  time.Time `json:"created"`
	// Attributes says that it also holds for a series for as long as that matches by attribute.
	Attributes bool `json:"attributes,omitempty"`
	// Twins is the ids of the later blocks that drop the same. They are not listed themselves, and are lifted with this one.
	Twins []string `json:"twins,omitempty"`
}

// BlockInContext is the answer to GET /api/v0/blocks/ID.
type BlockInContext struct {
	Block
	// Overlaps is how many other blocks may drop some of the same points, and Overlapping the first of those that the token sees.
	Overlaps    int     `json:"overlaps"`
	Overlapping []Block `json:"overlapping"`
}
