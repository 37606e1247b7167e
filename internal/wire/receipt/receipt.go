// Package receipt is the proof of an erasure. A receipt names nobody. Each state that it reaches is
// an entry in its app's chain: numbered, signed, and holding the hash of the entry before.
package receipt

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/weftdb/weft/pkg/gts"
)

// State is how far an erasure has got.
type State string

// The states, in order.
const (
	// Requested is seen only where an erasure was cut off before its answer. It goes on by itself.
	Requested State = "requested"
	// Hidden: no read returns the data.
	Hidden State = "hidden"
	// Removed: a scan of the table finds none of it.
	Removed State = "removed"
	// Purged: its bytes have left the log and the table's live files.
	Purged State = "purged"
)

// States returns the states in order.
func States() []State { return []State{Requested, Hidden, Removed, Purged} }

// UnfinishedStates returns those before Purged, in order.
func UnfinishedStates() []State { return []State{Requested, Hidden, Removed} }

// Before reports whether s comes before other.
func (s State) Before(other State) bool {
	return slices.Index(States(), s) < slices.Index(States(), other)
}

// Receipt is an erasure in one state. What is signed is its JSON without the signature, so the order
// and the spelling of the fields are a stored format, and a new field must be left out when it is zero.
type Receipt struct {
	ID    string `json:"id"`
	Ref   string `json:"ref"`
	State State  `json:"state"`
	// Token is the id of the token that asked.
	Token          string `json:"token"`
	SelectorDigest string `json:"selectorDigest"`
	// Times, of an erasure with Parts, runs from the earliest of theirs to the latest.
	Times
	Block bool `json:"block"`
	// Attributes says that series which matched by attribute were erased too.
	Attributes bool `json:"attributes,omitempty"`
	// Series is how many lost points, and Points how many they lost. The first release counted every series that matched.
	Series int64 `json:"series"`
	Points int64 `json:"points"`
	// Matched is how many series matched, if that is more than Series.
	Matched int64 `json:"matched,omitempty"`
	// ByAttribute is how many series matched only by attribute. They are erased only with Attributes.
	ByAttribute int64 `json:"byAttribute,omitempty"`
	// NarrowedBy is the keys of the token's labels. Series that lack those labels were out of its reach.
	NarrowedBy []string `json:"narrowedBy,omitempty"`
	// Parts is set if there are several selectors or ranges, in the order of the request.
	Parts []Part `json:"parts,omitempty"`
	// Warning says how the erasure may have missed what was meant.
	Warning string `json:"warning,omitempty"`

	Requested time.Time `json:"requested"`
	Hidden    time.Time `json:"hidden,omitzero"`
	Removed   time.Time `json:"removed,omitzero"`
	Purged    time.Time `json:"purged,omitzero"`
	// Restored says that it came here in a backup.
	Restored bool `json:"restored,omitempty"`
	// Earlier is entries of this erasure in another chain, as a backup brought them. A later entry does not repeat them.
	Earlier []Receipt `json:"earlier,omitempty"`

	Sequence int64  `json:"sequence"`
	Previous string `json:"previous"`
	Key      string `json:"key"`
	// Handovers lead to Key from that of the entry before, or in a first entry from the deployment's first key.
	Handovers []Handover `json:"handovers,omitempty"`
	Signature string     `json:"signature,omitempty"`
}

// Part is one selector of an erasure with one of its ranges. Where parts overlap, each counts the same points.
type Part struct {
	SelectorDigest string `json:"selectorDigest"`
	Times
	Attributes bool  `json:"attributes,omitempty"`
	Series     int64 `json:"series"`
	Points     int64 `json:"points"`
}

// Times is a range, both ends included. An end that is absent is open.
type Times struct {
	// Start and End are in microseconds since 1970.
	Start *int64 `json:"start,omitempty"`
	End   *int64 `json:"end,omitempty"`
	// From and To are the same as dates, in UTC.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// TimesOf is the inverse of Times.Span.
func TimesOf(span gts.Span) Times {
	dateOf := func(micros int64) string { return time.UnixMicro(micros).UTC().Format(time.RFC3339Nano) }
	var t Times
	if span.First != gts.AllTime().First {
		t.Start = &span.First
		t.From = dateOf(span.First)
	}
	if span.Last != gts.AllTime().Last {
		t.End = &span.Last
		t.To = dateOf(span.Last)
	}
	return t
}

// Span returns the times.
func (t *Times) Span() gts.Span {
	span := gts.AllTime()
	if t.Start != nil {
		span.First = *t.Start
	}
	if t.End != nil {
		span.Last = *t.End
	}
	return span
}

// Reach puts the receipt in a later state, which was reached at that time. It keeps milliseconds, in UTC.
func (r *Receipt) Reach(state State, at time.Time) {
	r.State = state
	at = at.UTC().Truncate(time.Millisecond)
	switch state {
	case Requested:
		r.Requested = at
	case Hidden:
		r.Hidden = at
	case Removed:
		r.Removed = at
	case Purged:
		r.Purged = at
	}
}

// AllEarlier yields the entries in Earlier, and those that they hold in turn.
func (r *Receipt) AllEarlier() iter.Seq[*Receipt] {
	return func(yield func(*Receipt) bool) { r.eachEarlier(yield) }
}

func (r *Receipt) eachEarlier(yield func(*Receipt) bool) bool {
	for i := range r.Earlier {
		if !yield(&r.Earlier[i]) || !r.Earlier[i].eachEarlier(yield) {
			return false
		}
	}
	return true
}

// JSON returns the receipt on one line.
func (r *Receipt) JSON() []byte {
	text, _ := json.Marshal(r) // of strings, numbers and times of our era
	return text
}

// Parse reads a receipt, and refuses a field that no signature would cover.
func Parse(text []byte) (r Receipt, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return r, fmt.Errorf("not a receipt: %w", err)
	}
	return r, nil
}

// signed returns the bytes that the signature covers.
func (r Receipt) signed() []byte {
	r.Signature = ""
	return r.JSON()
}

// Hash is what the next entry holds as Previous.
func (r *Receipt) Hash() string { return fmt.Sprintf("%x", sha256.Sum256(r.signed())) }
