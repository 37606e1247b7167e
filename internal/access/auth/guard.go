package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"strings"
	"sync"
	"time"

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
	topic *control.Topic
	ring  *keys.Ring
	used  func(*Grant)

	// mu guards the rest.
	mu      sync.RWMutex
	revoked map[string]bool
	// revocations holds those that go by marks, by app and then under their first mark.
	revocations map[string]map[string][]*proto.Revocation
	adopted     map[string]Grant // by digest
	// opened holds the grants of our own tokens that came lately, by their hash, for as long as the ring's keys stay the same.
	opened     map[[sha256.Size]byte]Grant
	openedWith keys.Generation
}

// NewGuard returns a guard that admits nobody until the topic has caught up.
func NewGuard(topic *control.Topic, ring *keys.Ring) *Guard {
	g := &Guard{topic: topic, ring: ring, revoked: map[string]bool{}, adopted: map[string]Grant{}}
	g.revocations = map[string]map[string][]*proto.Revocation{}
	g.used = func(*Grant) {}
	topic.Subscribe(g.apply)
	return g
}

// OnUse has used told of each grant that is admitted. It must be quick, and not keep the grant. Call OnUse before any request.
func (g *Guard) OnUse(used func(*Grant)) { g.used = used }

func (g *Guard) apply(_ int64, c *proto.Control) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case c.Revoked != nil:
		g.revoked[*c.Revoked] = true
	case c.Revocation != nil:
		g.addRevocation(c.Revocation)
	case c.Adopted != nil && c.Adopted.Grant != nil:
		g.adopted[string(c.Adopted.Digest)] = GrantOf(c.Adopted.Grant)
	}
	return nil
}

// Redact is the control.Redactor for the adoption of a token with labels that has been revoked or adopted anew.
// In its place comes one without labels, which grants nothing and has expired.
func (g *Guard) Redact(c *proto.Control) *proto.Control {
	if c.Adopted == nil || c.Adopted.Grant == nil || len(c.Adopted.Grant.Labels) == 0 {
		return nil
	}
	grant := GrantOf(c.Adopted.Grant)
	g.mu.RLock()
	defer g.mu.RUnlock()
	isReplaced := g.adopted[string(c.Adopted.Digest)].ID != grant.ID
	if !isReplaced && !g.hasEnded(&grant) {
		return nil
	}
	ended := Grant{ID: grant.ID, App: grant.App, Issued: grant.Issued, Expires: grant.Issued}
	return &proto.Control{Adopted: &proto.Adoption{Digest: c.Adopted.Digest, Grant: ended.Proto()}}
}

// Caller is an admitted request.
type Caller struct {
	Grant
	// Ends is where the log ended at a moment after the request began. It is empty after AdmitAtHand.
	// That of a partition without a leader is log.Unknown, so only the requests that need it fail.
	Ends log.Offsets
	// Asked is a time before Ends was asked for.
	Asked time.Time

	asOf int64 // how much of the control topic the grant was checked against
}

// Admit checks that a token has a scope, in the light of every revocation acknowledged so far.
func (g *Guard) Admit(ctx context.Context, token string, scope Scope) (*Caller, error) {
	// Most bad tokens can be turned away without asking the log. An unknown one may just have been adopted.
	caller, refusal := g.AdmitAtHand(token, scope)
	mayBeAdopted := token != "" && !strings.HasPrefix(token, tokenPrefix)
	if errors.Is(refusal, fault.Forbidden) && !mayBeAdopted {
		return nil, refusal
	}

	asked := time.Now()
	ends, err := g.topic.CatchUpPartly(ctx)
	if err != nil {
		return nil, err
	}
	if refusal != nil || caller.asOf < ends[log.Control][0] {
		caller, refusal = g.AdmitAtHand(token, scope)
	}
	if refusal != nil {
		return nil, refusal
	}
	caller.Ends = ends
	caller.Asked = asked
	return caller, nil
}

// AdmitAtHand is Admit with the revocations that have arrived, for reads that must not wait for the log.
func (g *Guard) AdmitAtHand(token string, scope Scope) (*Caller, error) {
	if token == "" {
		return nil, missing(scope)
	}
	if err := g.topic.Ready(); err != nil {
		return nil, err
	}
	asOf := g.topic.Applied()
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
	caller := &Caller{Grant: grant, asOf: asOf}
	g.used(&caller.Grant)
	return caller, nil
}

// missing uses the phrases that Warp 10's clients look for.
func missing(scope Scope) error {
	name := "Read"
	switch scope {
	case Write, Delete:
		name = "Write"
	case Admin:
		name = "Admin"
	case Hold:
		name = "Hold"
	case Audit:
		name = "Audit"
	}
	return fault.Forbidden.Errorf("%s token missing. Send it in the header X-Warp10-Token.", name)
}

// Resolve returns the grant of a token of ours or an adopted one, whether or not it is still good.
func (g *Guard) Resolve(token string) (grant Grant, revoked bool, err error) {
	grant, err = g.open(token)
	g.mu.RLock()
	defer g.mu.RUnlock()
	if err == nil {
		return grant, g.hasEnded(&grant), nil
	}
	grant, adopted := g.adopted[string(g.digest(token))]
	if !adopted {
		return Grant{}, false, err
	}
	return grant, g.hasEnded(&grant), nil
}

// open is Inspect, which it spares a token that has come before.
func (g *Guard) open(token string) (Grant, error) {
	hash := sha256.Sum256([]byte(token))
	generation := g.ring.Generation()
	g.mu.RLock()
	grant, known := g.opened[hash]
	current := g.openedWith == generation
	g.mu.RUnlock()
	if known && current {
		return grant, nil
	}

	grant, err := Inspect(g.ring, token)
	if err != nil {
		return Grant{}, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.openedWith != generation || len(g.opened) == openedTokens {
		g.opened = map[[sha256.Size]byte]Grant{}
		g.openedWith = generation
	}
	g.opened[hash] = grant
	return grant, nil
}

func (g *Guard) digest(token string) []byte { return g.ring.Digest("adopted token", []byte(token)) }

// Revoke ends the grant with that id, on every daemon and for good.
func (g *Guard) Revoke(ctx context.Context, id string) error {
	return g.topic.Publish(ctx, &proto.Control{Revoked: &id})
}

// Adopt makes a string that devices already carry stand for a grant. Only its keyed hash is kept.
func (g *Guard) Adopt(ctx context.Context, token string, grant Grant) error {
	if token == "" || token != strings.TrimSpace(token) || strings.HasPrefix(token, tokenPrefix) {
		return fault.Invalid.Errorf("the string to adopt is empty, has spaces around it, or starts with %s as Weft's own tokens do", tokenPrefix)
	}
	return g.topic.Publish(ctx, &proto.Control{Adopted: &proto.Adoption{Digest: g.digest(token), Grant: grant.Proto()}})
}
