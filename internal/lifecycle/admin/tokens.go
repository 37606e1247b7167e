package admin

import (
	"net/http"
	"time"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/tokenlist"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/keys"
)

// TokenRequest names a token: to revoke, by itself or by its id; to inspect, by itself.
type TokenRequest struct {
	Token string `json:"token"`
}

// RevokeRequest names a token as a TokenRequest does, or else chooses some.
type RevokeRequest struct {
	Token string `json:"token,omitempty"`
	contract.TokenChoice
}

// AdoptRequest gives a string the rights of a token.
type AdoptRequest struct {
	Token string `json:"token"`
	Name  string `json:"name,omitempty"`
	// Like is a token of ours. The string gets its app, scopes, labels and expiry, under an id of its own.
	// So adopting grants nothing that the caller did not hold.
	Like string `json:"like,omitempty"`
	// Without Like these say what it gets, and all but writing must be the caller's to give.
	App    string            `json:"app,omitempty"`
	Scopes []auth.Scope      `json:"scopes,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	TTL    string            `json:"ttl,omitempty"`
}

// TokenParts is what the endpoints for tokens work with.
type TokenParts struct {
	Guard  *auth.Guard
	Topic  *control.Topic
	List   *tokenlist.List
	Trail  *audit.Trail
	Ring   *keys.Ring
	Format *format.InUse
	Now    func() time.Time
}

// MountTokens adds the endpoints that make, list, describe, revoke and adopt tokens.
func MountTokens(mux *api.Mux, p TokenParts) {
	t := &tokens{guard: p.Guard, topic: p.Topic, list: p.List, trail: p.Trail, ring: p.Ring, format: p.Format, now: p.Now}
	mux.Route("whoami", t.whoami, "GET /api/v0/whoami")
	mux.Route("tokens", auth.AdmittingParams(p.Guard, auth.Admin, t.serveList), "GET /api/v0/tokens")
	mux.Route("tokens", auth.Admitting(p.Guard, auth.Admin, t.create), "POST /api/v0/tokens")
	mux.Route("tokens", auth.Admitting(p.Guard, auth.Admin, t.inspect), "POST /api/v0/tokens/inspect")
	mux.Route("tokens", auth.Admitting(p.Guard, auth.Admin, t.revoke), "POST /api/v0/tokens/revoke")
	mux.Route("tokens", auth.Admitting(p.Guard, auth.Admin, t.adopt), "POST /api/v0/tokens/adopt")
}

type tokens struct {
	guard  *auth.Guard
	topic  *control.Topic
	list   *tokenlist.List
	trail  *audit.Trail
	ring   *keys.Ring
	format *format.InUse
	now    func() time.Time
}

// resolve blames the request's body, not the caller's own token, for a token it does not know.
func (t *tokens) resolve(token string) (grant auth.Grant, revoked bool, err error) {
	grant, revoked, err = t.guard.Resolve(token)
	if err != nil {
		return auth.Grant{}, false, fault.Invalid.Errorf("that is neither a token of this deployment nor an adopted one")
	}
	return grant, revoked, nil
}

func describeGrant(reply *api.Reply, grant auth.Grant, revoked bool) error {
	description := grant.Describe()
	description.Revoked = &revoked
	return reply.WriteJSON(description)
}

// whoami describes the caller's own token. It does not wait for the log, so that the console opens during an outage.
func (t *tokens) whoami(reply *api.Reply, r *http.Request) error {
	caller, err := t.guard.AdmitAtHand(auth.TokenOf(r), auth.AnyScope)
	if err != nil {
		return err
	}
	return describeGrant(reply, caller.Grant, false)
}

func (t *tokens) inspect(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
	var request TokenRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	grant, revoked, err := t.resolve(request.Token)
	if err != nil {
		return err
	}
	return describeGrant(reply, grant, revoked)
}

func (t *tokens) revoke(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	var request RevokeRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	if !request.IsEmpty() {
		if request.Token != "" {
			return fault.Invalid.Errorf("give either 'token', or what to choose tokens by")
		}
		return t.revokeChosen(reply, r, caller, request.TokenChoice)
	}
	id, app, err := t.idOf(request.Token)
	if err != nil {
		return err
	}
	if err := t.guard.Revoke(r.Context(), id); err != nil {
		return err
	}
	t.trail.Note(r.Context(), caller, audit.Event{Action: audit.Revoke, Subject: id, App: app})
	// A revocation must never be taken back, and it may be the log's last frame.
	t.topic.SecureAndSync(r.Context())
	return reply.WriteJSON(map[string]any{"id": id, "revoked": true})
}

// idOf takes a token or an id. It tries the first, since an adopted token may look like the second.
// It returns the token's app too, which an id does not tell.
func (t *tokens) idOf(text string) (id, app string, err error) {
	grant, _, err := t.resolve(text)
	switch {
	case err == nil:
		return grant.ID, grant.App, nil
	case auth.IsID(text):
		return text, "", nil
	default:
		return "", "", err
	}
}
