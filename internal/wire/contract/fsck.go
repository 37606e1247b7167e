package contract

// FsckOptions is the body of POST /api/v0/fsck.
type FsckOptions struct {
	// Repair removes what cannot be read.
	Repair bool `json:"repair,omitempty"`
	// DeleteUnlisted lets a repair delete up to that many points of series that are not listed. They can be read
	// again once their series is written to, so it takes the number from an earlier run's summary to delete them.
	DeleteUnlisted int64 `json:"deleteUnlisted,omitempty"`
	// Reseal encrypts with the key in use what an older key, or with --encrypt-values none, has sealed.
	Reseal bool `json:"reseal,omitempty"`
}

// FsckEvent is a line of the reply: a step that is done, a problem, or the summary.
type FsckEvent struct {
	Done  int `json:"done,omitempty"`
	Total int `json:"total,omitempty"`

	Problem  string `json:"problem,omitempty"`
	Repaired string `json:"repaired,omitempty"`

	Summary *FsckSummary `json:"summary,omitempty"`
}

// FsckSummary is the last line.
type FsckSummary struct {
	Series   int64 `json:"series"`
	Cells    int64 `json:"cells"`
	Points   int64 `json:"points"`
	Problems int64 `json:"problems"`
	Repaired int64 `json:"repaired"`
	Resealed int64 `json:"resealed"`
	// UnlistedSeries have UnlistedPoints in all, and are not listed. Those that were deleted are not counted.
	UnlistedSeries int64 `json:"unlistedSeries"`
	UnlistedPoints int64 `json:"unlistedPoints"`
}
