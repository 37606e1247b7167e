package contract

// BackupGapsTrailer is the HTTP trailer in which GET /api/v0/backup gives the number of gaps, if there are any.
const BackupGapsTrailer = "Weft-Backup-Gaps"

// BackupSummary describes a backup.
type BackupSummary struct {
	// Time is when it was begun, in milliseconds.
	Time   int64 `json:"time"`
	Series int64 `json:"series"`
	Points int64 `json:"points"`
	// Gaps counts the stretches of series that it left out, since they were damaged.
	Gaps int64 `json:"gaps"`
}

// RestoreOutcome is the reply of POST /api/v0/restore.
type RestoreOutcome struct {
	// Series and Points count what the backup held.
	BackupSummary
	// Ledger says that it was a ledger, and not a backup.
	Ledger bool `json:"ledger,omitempty"`
	// Erasures is how many were applied again, and ErasedPoints what they left out.
	Erasures     int   `json:"erasures"`
	ErasedPoints int64 `json:"erasedPoints"`
	// Reapplied is how many of the backup's own erasures found older data in the deployment, and erased it.
	Reapplied int `json:"reapplied"`
	// SkippedTokens counts the adopted tokens that do not work under this key ring.
	SkippedTokens int `json:"skippedTokens"`
}
