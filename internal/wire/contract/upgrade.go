package contract

// UpgradeRequest is the body of POST /api/v0/upgrade.
type UpgradeRequest struct {
	// SilentAreGone confirms that the old daemons which fell silent without saying that they stop will never run again.
	SilentAreGone bool `json:"silentAreGone,omitempty"`
}

// Upgraded is its reply: the format before the request, and after it.
type Upgraded struct {
	From   int32 `json:"from"`
	Format int32 `json:"format"`
}
