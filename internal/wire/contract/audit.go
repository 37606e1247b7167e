package contract

import "time"

// The actions of the lines that say where the audit trail is not whole.
const (
	// ActionGap is where a server may not have recorded its last accesses.
	ActionGap = "gap"
	// ActionTampered is where a part was altered or dropped.
	ActionTampered = "tampered"
)

// Access is a line of GET /api/v0/audit.
type Access struct {
	Time time.Time `json:"time"`
	// Token is the id of the one that acted.
	Token  string `json:"token"`
	Action string `json:"action"`
	// Via is the endpoint.
	Via string `json:"via,omitempty"`
	// Subject is the id of the erasure, hold, block or token that it was about.
	Subject string `json:"subject,omitempty"`
	// Series is how many its searches matched, and Points how many it read, erased or restored.
	Series int64 `json:"series"`
	Points int64 `json:"points"`
	// Wide says that the trail knows what it asked for, and not each series that it touched.
	Wide bool `json:"wide,omitempty"`
	// Detail explains ActionGap and ActionTampered.
	Detail string `json:"detail,omitempty"`
}
