package contract

import (
	"time"

	"github.com/weftdb/weft/internal/wire/receipt"
)

// HoldRequest is the body of POST /api/v0/holds.
type HoldRequest struct {
	// Selector matches by labels and by attributes.
	Selector string `json:"selector"`
	Range
	// Ref is the caller's own reference. It is kept for good, and shown to those whom the hold stops, so it should name nobody.
	Ref string `json:"ref"`
}

// Hold keeps erasures, deletes and retention from some points.
type Hold struct {
	ID  string `json:"id"`
	Ref string `json:"ref"`
	// Selector is empty for a hold that only a ledger has brought. It is in force all the same.
	Selector string `json:"selector"`
	receipt.Times
	Created time.Time `json:"created"`
	// Token is the id of the one that asked.
	Token string `json:"token"`
}

// AddedHold is the answer to a HoldRequest.
type AddedHold struct {
	Hold
	// Series is how many match now. Those that come to match later are held too.
	Series int64 `json:"series"`
}
