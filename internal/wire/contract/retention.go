package contract

// KeepForever is the Keep of a request that removes the rule.
const KeepForever = "forever"

// RetentionRule says how long to keep points.
type RetentionRule struct {
	// Selector is empty for the whole app.
	Selector string `json:"selector,omitempty"`
	// Keep is a length such as 90d.
	Keep string `json:"keep"`
}

// RetentionRequest is the body of POST /api/v0/retention.
type RetentionRequest struct {
	RetentionRule
	DryRun bool `json:"dryRun,omitempty"`
}

// RetentionEffect is what an app's rules would delete now.
type RetentionEffect struct {
	Rules  []RetentionRule `json:"rules"`
	Series int64           `json:"series"`
	Points int64           `json:"points"`
	// Held names the legal holds that keep the rules from some series.
	Held []string `json:"held,omitempty"`
}
