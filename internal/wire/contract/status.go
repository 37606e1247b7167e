package contract

import "github.com/weftdb/weft/internal/wire/receipt"

// Status is the reply of /api/v0/status.
type Status struct {
	Daemons    []Daemon `json:"daemons"`
	Partitions int32    `json:"partitions"`
	Series     int64    `json:"series"`
	TableBytes int64    `json:"tableBytes"`
	// LogBytes counts every replica. It is absent if Kafka does not tell.
	LogBytes *int64 `json:"logBytes,omitempty"`
	// Format is the one that the deployment writes.
	Format int32 `json:"format"`
	// Replicas is how many each of a cluster's topics should have. It is 0 in standalone.
	Replicas int16 `json:"replicas,omitempty"`
	// LastBackup is when the latest backup began, in milliseconds, or 0. LastBackupGaps counts what it left out.
	LastBackup     int64      `json:"lastBackup,omitempty"`
	LastBackupGaps int64      `json:"lastBackupGaps,omitempty"`
	Encryption     Encryption `json:"encryption"`
	// Erasures counts those that are not purged yet, by state.
	Erasures map[receipt.State]int `json:"erasures"`
	// Problems is all that is wrong in the deployment.
	Problems []string `json:"problems"`
}

// Encryption says which encryption keys the deployment needs, by their places in the key ring.
type Encryption struct {
	InUse int `json:"inUse"`
	// Since is when every server was told to use that key, in milliseconds, or 0.
	Since int64 `json:"since,omitempty"`
	// OldestNeeded is below InUse until everything has been encrypted again.
	OldestNeeded int `json:"oldestNeeded"`
	// OldestHeld is the oldest in the ring of the server that answers.
	OldestHeld int `json:"oldestHeld"`
}

// Daemon is one server.
type Daemon struct {
	Role string `json:"role"`
	URL  string `json:"url"`
	// Problem says why it cannot serve, and Problems what else is wrong.
	Problem  string   `json:"problem,omitempty"`
	Problems []string `json:"problems,omitempty"`
	Shard    string   `json:"shard,omitempty"`
	Keys     string   `json:"keys"`
	// ReadsFormat is the latest format that it reads.
	ReadsFormat int32 `json:"readsFormat"`
	// Written and Read are the points a second that it has lately acknowledged, and read for clients.
	Written float64 `json:"written"`
	Read    float64 `json:"read"`
	// Far is absent unless it has stored points that are dated far from the present.
	Far *FarPoints `json:"far,omitempty"`
	// Partitions is those it owns as a Store.
	Partitions []int32 `json:"partitions,omitempty"`
	// Lag is the records that it has not applied, and Uncommitted those that a restart would replay.
	Lag         int64 `json:"lag"`
	Uncommitted int64 `json:"uncommitted"`
	HeadSeries  int64 `json:"headSeries"`
	HeadBytes   int64 `json:"headBytes"`
	// PendingSweeps is the series whose deleted points are hidden and not yet removed.
	PendingSweeps int64 `json:"pendingSweeps"`
}

// FarPoints counts, since a server started, the points that were dated over ten years before their arrival or over a day after it.
type FarPoints struct {
	Past   int64 `json:"past"`
	Future int64 `json:"future"`
	// Token is the id of the one that sent the last.
	Token string `json:"token"`
}
