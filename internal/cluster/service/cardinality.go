package service

// Cardinality is the reply of /api/v0/cardinality.
type Cardinality struct {
	Series int64 `json:"series"`
	// Active is those that count against the app's limit.
	Active int64 `json:"active"`
	// Classes is those with the most series, and Labels those with the most values.
	Classes []NameCount  `json:"classes"`
	Labels  []LabelCount `json:"labels"`
}

// NameCount is how many series have a class, or a value of a label.
type NameCount struct {
	Name   string `json:"name"`
	Series int64  `json:"series"`
}

// LabelCount describes one label.
type LabelCount struct {
	Key    string      `json:"key"`
	Values int64       `json:"values"`
	Series int64       `json:"series"`
	Top    []NameCount `json:"top"`
}
