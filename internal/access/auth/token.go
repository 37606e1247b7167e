// Package auth makes tokens and decides whom a request acts as.
//
// A token is a sealed Grant, so any holder of the key ring can make or read one. Revocations and
// adopted tokens travel on the control topic, which each daemon's Guard follows.
package auth

import (
	"crypto/rand"
	"encoding/base64"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Scope is something a token may do. The order of Scopes is part of the token format.
type Scope string

// The scopes. None implies another.
const (
	Read   Scope = "read"
	Write  Scope = "write"
	Delete Scope = "delete"
	Admin  Scope = "admin"
	Hold   Scope = "hold"
	Audit  Scope = "audit"
)

// AnyScope is what every grant has.
const AnyScope Scope = ""

// Scopes returns every scope.
func Scopes() []Scope { return []Scope{Read, Write, Delete, Admin, Hold, Audit} }

const (
	tokenPrefix  = "weft_"
	maxAppChars  = 256
	maxNameChars = 128
	maxMakers    = 16
)

// Grant is what a token allows.
type Grant struct {
	ID string
	// Name is for people, and may be empty or shared with other tokens.
	Name string
	// Makers is the id of the token that asked a server for this one, if any did, followed by that token's own makers.
	Makers []string
	App    string
	Scopes []Scope
	// Labels are forced onto every write, and narrow every read and delete.
	Labels gts.Labels
	Issued time.Time
	// Expires is zero for a token that does not.
	Expires time.Time
	// Capabilities is what a script gets by CAPADD.
	Capabilities gts.Labels
}

// NewGrant checks its arguments and returns a grant with a fresh id. With a ttl of 0 it does not expire.
func NewGrant(app string, scopes []Scope, labels gts.Labels, ttl time.Duration) (Grant, error) {
	g := Grant{ID: strings.ToLower(rand.Text()[:16]), App: app, Scopes: scopes, Labels: labels, Issued: time.Now()}
	if ttl != 0 {
		g.Expires = g.Issued.Add(ttl)
	}
	switch {
	case app == "" || !utf8.ValidString(app) || utf8.RuneCountInString(app) > maxAppChars:
		return g, fault.Invalid.Errorf("an app needs a name of 1 to %d characters", maxAppChars)
	case len(scopes) == 0 || slices.ContainsFunc(scopes, func(s Scope) bool { return !slices.Contains(Scopes(), s) }):
		return g, fault.Invalid.Errorf("the scopes are %v; want one or more of read, write, delete, hold, audit and admin", scopes)
	case ttl < 0:
		return g, fault.Invalid.Errorf("the time to live is negative")
	case labels.Chars()+utf8.RuneCountInString(app) > gts.MaxLabelChars:
		return g, fault.Invalid.Errorf("the labels are longer than the limit of %d characters", gts.MaxLabelChars)
	}
	for _, l := range labels {
		if l.Key == "" || l.Value == "" || gts.IsInternal(l.Key) || !utf8.ValidString(l.Key) || !utf8.ValidString(l.Value) {
			return g, fault.Invalid.Errorf("label %q is reserved, or lacks a key or a value", l.Key+"="+l.Value)
		}
	}
	return g, nil
}

// SetName fails with fault.Invalid for a name that is too long or cannot be shown.
func (g *Grant) SetName(name string) error {
	if !utf8.ValidString(name) || utf8.RuneCountInString(name) > maxNameChars || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Invalid.Errorf("a token's name is up to %d characters, without control characters", maxNameChars)
	}
	g.Name = name
	return nil
}

// SetMaker notes which token asked for the grant. It fails with fault.Forbidden if that one has too many makers itself.
func (g *Grant) SetMaker(maker *Grant) error {
	if len(maker.Makers) >= maxMakers {
		return fault.Forbidden.Errorf("This token ends a line of %d that each made the next, which is the limit. Use an earlier one.", maxMakers+1)
	}
	g.Makers = append([]string{maker.ID}, maker.Makers...)
	return nil
}

// CheckWithin fails with fault.Forbidden, saying why, if the grant allows anything that another does not.
func (g *Grant) CheckWithin(other *Grant) error {
	const refusal = "A token cannot make one that may do more than it may itself: "
	for _, scope := range g.Scopes {
		if !other.Has(scope) {
			return fault.Forbidden.Errorf(refusal+"it lacks the %s scope.", scope)
		}
	}
	outlasts := !other.Expires.IsZero() && (g.Expires.IsZero() || g.Expires.After(other.Expires))
	switch {
	case g.App != other.App:
		return fault.Forbidden.Errorf(refusal + "it is of another app.")
	case !g.Labels.Includes(other.Labels):
		return fault.Forbidden.Errorf(refusal + "the new one must have its labels too.")
	case !other.Capabilities.Includes(g.Capabilities):
		return fault.Forbidden.Errorf(refusal + "it lacks a capability, or has it with another value.")
	case outlasts:
		return fault.Forbidden.Errorf(refusal+"it expires at %s.", other.Expires.UTC().Format(time.RFC3339))
	default:
		return nil
	}
}

// Has reports whether the grant includes a scope.
func (g *Grant) Has(scope Scope) bool { return scope == AnyScope || slices.Contains(g.Scopes, scope) }

// Require refuses a grant that lacks a scope.
func (g *Grant) Require(scope Scope) error {
	if !g.Has(scope) {
		return fault.Forbidden.Errorf("Invalid token. It lacks the %s scope.", scope)
	}
	return nil
}

// Expired reports whether the grant's time is up.
func (g *Grant) Expired() bool { return !g.Expires.IsZero() && !time.Now().Before(g.Expires) }

// Token returns a token that carries the grant.
func (g *Grant) Token(ring *keys.Ring) string {
	return tokenPrefix + base64.RawURLEncoding.EncodeToString(ring.Seal(nil, keys.ForToken, proto.Append(nil, g.Proto()), nil))
}

// Inspect returns the grant in a token, expired or not.
func Inspect(ring *keys.Ring, token string) (Grant, error) {
	text, prefixed := strings.CutPrefix(token, tokenPrefix)
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(text)
	if !prefixed || err != nil {
		return Grant{}, invalidToken()
	}
	plain, err := ring.Open(nil, keys.ForToken, sealed, nil)
	if err != nil {
		return Grant{}, invalidToken()
	}
	var p proto.Grant
	if err := proto.Unmarshal(plain, &p); err != nil {
		return Grant{}, invalidToken()
	}
	return GrantOf(&p), nil
}

func invalidToken() error {
	return fault.Forbidden.Errorf("Invalid token. It is altered, or was made with a key that this key ring lacks.")
}

// Proto returns the grant as it is stored.
func (g *Grant) Proto() *proto.Grant {
	p := &proto.Grant{ID: g.ID, Makers: g.Makers, App: g.App, Labels: g.Labels.Flat(), Issued: g.Issued.UnixMilli()}
	if !g.Expires.IsZero() {
		p.Expires = g.Expires.UnixMilli()
	}
	if g.Name != "" {
		p.Name = &g.Name
	}
	if len(g.Capabilities) > 0 {
		p.Capabilities = g.Capabilities.Flat()
	}
	for bit, scope := range Scopes() {
		if g.Has(scope) {
			p.Scopes |= 1 << bit
		}
	}
	return p
}

// GrantOf is the inverse of Proto.
func GrantOf(p *proto.Grant) Grant {
	g := Grant{ID: p.ID, Name: p.GetName(), Makers: p.Makers, App: p.App, Labels: gts.FromFlat(p.Labels), Issued: time.UnixMilli(p.Issued)}
	if p.Capabilities != nil {
		g.Capabilities = gts.FromFlat(p.Capabilities)
	}
	if p.Expires != 0 {
		g.Expires = time.UnixMilli(p.Expires)
	}
	for bit, scope := range Scopes() {
		if p.Scopes&(1<<bit) != 0 {
			g.Scopes = append(g.Scopes, scope)
		}
	}
	return g
}

// Describe returns the grant for display.
func (g *Grant) Describe() contract.Grant {
	d := contract.Grant{
		ID: g.ID, Name: g.Name, App: g.App, Labels: g.Labels.Map(),
		Issued: g.Issued.UTC(), Expired: g.Expired(), Capabilities: g.Capabilities.Map(),
	}
	if len(g.Makers) > 0 {
		d.MadeBy = g.Makers[0]
	}
	for _, scope := range g.Scopes {
		d.Scopes = append(d.Scopes, string(scope))
	}
	if !g.Expires.IsZero() {
		d.Expires = new(g.Expires.UTC())
	}
	return d
}

// IsID reports whether text has the form of a grant's id.
func IsID(text string) bool {
	return len(text) == 16 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz234567") == ""
}
