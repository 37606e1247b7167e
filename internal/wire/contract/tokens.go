package contract

import "time"

// Grant is what a token allows.
type Grant struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// MadeBy is the id of the token that asked a server for this one.
	MadeBy  string            `json:"madeBy,omitempty"`
	App     string            `json:"app"`
	Scopes  []string          `json:"scopes"`
	Labels  map[string]string `json:"labels"`
	Issued  time.Time         `json:"issued"`
	Expires *time.Time        `json:"expires"`
	Expired bool              `json:"expired"`
	// Capabilities is for WarpScript.
	Capabilities map[string]string `json:"capabilities,omitempty"`
	// Revoked is known only to a server.
	Revoked *bool `json:"revoked,omitempty"`
}

// NewTokenRequest is the body of POST /api/v0/tokens. The token may do nothing that the caller's may not.
type NewTokenRequest struct {
	Name string `json:"name,omitempty"`
	// App is the caller's if it is empty.
	App          string            `json:"app,omitempty"`
	Scopes       []string          `json:"scopes"`
	Labels       map[string]string `json:"labels,omitempty"`
	Capabilities map[string]string `json:"capabilities,omitempty"`
	// TTL is a length such as 90d, or never. If it is empty, the token expires with the caller's.
	TTL string `json:"ttl,omitempty"`
}

// NewToken is the answer to a NewTokenRequest. The server does not keep Token.
type NewToken struct {
	Token string `json:"token"`
	Grant
}

// TokenChoice picks the tokens of an app that have all that it gives.
type TokenChoice struct {
	// App is the caller's if it is empty. A choice that gives nothing at all lists every app's tokens.
	App    string            `json:"app,omitempty"`
	Name   string            `json:"name,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	MadeBy string            `json:"madeBy,omitempty"`
}

// IsEmpty reports whether the choice gives nothing.
func (c *TokenChoice) IsEmpty() bool {
	return c.App == "" && c.Name == "" && len(c.Labels) == 0 && c.MadeBy == ""
}

// ListedToken is a line of GET /api/v0/tokens.
type ListedToken struct {
	ID     string   `json:"id"`
	Name   string   `json:"name"`
	MadeBy string   `json:"madeBy,omitempty"`
	App    string   `json:"app"`
	Scopes []string `json:"scopes"`
	// LabelKeys is the keys of its labels. Their values, which may name a person, are not kept.
	LabelKeys []string   `json:"labelKeys"`
	Issued    time.Time  `json:"issued"`
	Expires   *time.Time `json:"expires"`
	Expired   bool       `json:"expired"`
	Revoked   bool       `json:"revoked"`
	// LastUsed is nil for a token that has not been.
	LastUsed *time.Time `json:"lastUsed"`
}

// RevokedTokens is the answer to a revocation by a TokenChoice.
type RevokedTokens struct {
	App string `json:"app"`
	// IssuedBy is the time up to which matching tokens are ended, listed or not.
	IssuedBy time.Time `json:"issuedBy"`
	// IDs is the listed tokens that this request has ended.
	IDs []string `json:"ids"`
}
