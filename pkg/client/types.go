package client

import (
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/internal/wire/receipt"
)

type (
	// ErasureRequest says what to erase.
	ErasureRequest = contract.ErasureRequest
	// CaseSelector is one of the selectors of an ErasureRequest that has several, or several ranges.
	CaseSelector = contract.CaseSelector
	// Range is some times.
	Range = contract.Range
	// Time is a bound of an ErasureRequest, in microseconds since 1970.
	Time = contract.Time
	// ErasurePreview is what an erasure would match.
	ErasurePreview = contract.ErasurePreview
	// Receipt is the proof of an erasure, in one state.
	Receipt = receipt.Receipt
	// State is how far an erasure has got.
	State = receipt.State

	// HoldRequest says what to put under a legal hold.
	HoldRequest = contract.HoldRequest
	// Hold is a legal hold.
	Hold = contract.Hold
	// AddedHold is a new hold, with the number of series that it matches.
	AddedHold = contract.AddedHold

	// Access is a line of the audit trail.
	Access = contract.Access

	// Grant is what a token allows.
	Grant = contract.Grant
	// NewTokenRequest says what a new token may do.
	NewTokenRequest = contract.NewTokenRequest
	// NewToken is a token that a server has made.
	NewToken = contract.NewToken
	// TokenChoice picks tokens to list or to revoke.
	TokenChoice = contract.TokenChoice
	// ListedToken is what a server knows of a token.
	ListedToken = contract.ListedToken
	// RevokedTokens says what RevokeTokens has ended.
	RevokedTokens = contract.RevokedTokens

	// FsckOptions says what Fsck may change.
	FsckOptions = contract.FsckOptions
	// FsckEvent is a step of Fsck, or a problem that it has found.
	FsckEvent = contract.FsckEvent
	// FsckSummary is what Fsck has found and done in all.
	FsckSummary = contract.FsckSummary

	// RestoreOutcome describes a restore.
	RestoreOutcome = contract.RestoreOutcome
	// BackupSummary is the part of a RestoreOutcome that describes the backup.
	BackupSummary = contract.BackupSummary

	// LinesReply says which of the lines given to PutLines were stored.
	LinesReply = opentsdb.LinesReply
	// LineError is a line that was not.
	LineError = opentsdb.LineError
)

// The states of an erasure, in order.
const (
	Requested = receipt.Requested
	Hidden    = receipt.Hidden
	Removed   = receipt.Removed
	Purged    = receipt.Purged
)

// NewErasureID returns an id for an ErasureRequest, by which the caller can later ask what became of it.
func NewErasureID() string { return contract.NewErasureID() }
