package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// openedTokens bounds the tokens that a Guard remembers.
const openedTokens = 1 << 14

// Guard admits requests. It is safe for concurrent use.
type Guard struct {
	*control.Topic

	mu      sync.RWMutex
	revoked map[string]bool
	adopted map[string]Grant // by digest
	// opened holds the grants of our own tokens that came lately, by their hash, for as long as the ring's keys stay the same.
	opened     map[[sha256.Size]byte]Grant
	openedWith keys.Generation
}

// NewGuard returns a guard that admits nobody until the topic has caught up.
func NewGuard(topic *control.Topic) *Guard {
	g := &Guard{Topic: topic, revoked: map[string]bool{}, adopted: map[string]Grant{}}
	topic.Subscribe(g.apply)
	return g
}

func (g *Guard) apply(_ int64, c *proto.Control) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c.Revoked != nil {
		g.revoked[*c.Revoked] = true
	} else if c.Adopted != nil && c.Adopted.Grant != nil {
		g.adopted[string(c.Adopted.Digest)] = grantOf(c.Adopted.Grant)
	}
	return nil
}

// Caller is an admitted request.
type Caller struct {
	Grant
	// Ends is where the log ended at a moment after the request began. It is empty after AdmitAtHand.
	Ends log.Offsets

	asOf int64 // how much of the control topic the grant was checked against
}

// Admit checks that a token has a scope, in the light of every revocation acknowledged so far.
func (g *Guard) Admit(ctx context.Context, token string, scope Scope) (*Caller, error) {
	// Most bad tokens can be turned away without asking the log. An unknown one may just have been adopted.
	caller, err := g.AdmitAtHand(token, scope)
	if errors.Is(err, fault.Forbidden) && (token == "" || strings.HasPrefix(token, tokenPrefix)) {
		return nil, err
	}
	ends, endsErr := g.CatchUp(ctx)
	if endsErr != nil {
		return nil, endsErr
	}
	if err != nil || caller.asOf < ends[log.Control][0] {
		if caller, err = g.AdmitAtHand(token, scope); err != nil {
			return nil, err
		}
	}
	caller.Ends = ends
	return caller, nil
}

// AdmitAtHand is Admit with the revocations that have arrived, for reads that must not wait for the log.
func (g *Guard) AdmitAtHand(token string, scope Scope) (*Caller, error) {
	if token == "" {
		return nil, missing(scope)
	} else if err := g.Ready(); err != nil {
		return nil, err
	}
	asOf := g.Applied()
	grant, revoked, err := g.Resolve(token)
	switch {
	case err != nil:
		return nil, err
	case revoked:
		return nil, fault.Forbidden.Errorf("Token revoked.")
	case grant.Expired():
		return nil, fault.Forbidden.Errorf("Token Expired.")
	case !grant.Has(scope):
		return nil, grant.Require(scope)
	}
	return &Caller{Grant: grant, asOf: asOf}, nil
}

// missing uses the phrases that Warp 10's clients look for.
func missing(scope Scope) error {
	name := map[Scope]string{AnyScope: "Read", Read: "Read", Write: "Write", Delete: "Write", Admin: "Admin"}[scope]
	return fault.Forbidden.Errorf("%s token missing. Send it in the header X-Warp10-Token.", name)
}

// Resolve returns the grant of a token of ours or an adopted one, whether or not it is still good.
func (g *Guard) Resolve(token string) (grant Grant, revoked bool, err error) {
	grant, err = g.open(token)
	g.mu.RLock()
	defer g.mu.RUnlock()
	if err != nil {
		if adopted, ok := g.adopted[string(g.digest(token))]; ok {
			grant, err = adopted, nil
		}
	}
	return grant, g.revoked[grant.ID], err
}

// open is Inspect, which it spares a token that has come before.
func (g *Guard) open(token string) (Grant, error) {
	hash, generation := sha256.Sum256([]byte(token)), g.Ring.Generation()
	g.mu.RLock()
	grant, known := g.opened[hash]
	known = known && g.openedWith == generation
	g.mu.RUnlock()
	if known {
		return grant, nil
	}
	grant, err := Inspect(g.Ring, token)
	if err == nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.openedWith != generation || len(g.opened) == openedTokens {
			g.opened, g.openedWith = map[[sha256.Size]byte]Grant{}, generation
		}
		g.opened[hash] = grant
	}
	return grant, err
}

func (g *Guard) digest(token string) []byte { return g.Ring.Digest("adopted token", []byte(token)) }

// Revoke ends the grant with that id, on every daemon and for good.
func (g *Guard) Revoke(ctx context.Context, id string) error {
	return g.Publish(ctx, &proto.Control{Revoked: &id})
}

// Adopt makes a string that devices already carry stand for a grant. Only its keyed hash is kept.
func (g *Guard) Adopt(ctx context.Context, token string, grant Grant) error {
	if token == "" || token != strings.TrimSpace(token) || strings.HasPrefix(token, tokenPrefix) {
		return fault.Invalid.Errorf("the string to adopt is empty, has spaces around it, or starts with %s as Weft's own tokens do", tokenPrefix)
	}
	return g.Publish(ctx, &proto.Control{Adopted: &proto.Adoption{Digest: g.digest(token), Grant: grant.proto()}})
}

// TokenOf returns the token in a request's headers, or "".
func TokenOf(r *http.Request) string {
	if token := r.Header.Get("X-Warp10-Token"); token != "" {
		return token
	} else if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") || strings.EqualFold(scheme, "Token") {
		return strings.TrimSpace(token)
	}
	return ""
}
