package admin

import (
	"net/http"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// TokenRequest names a token: to revoke, by itself or by its id; to inspect, by itself.
type TokenRequest struct {
	Token string `json:"token"`
}

// AdoptRequest gives a string the rights of a token.
type AdoptRequest struct {
	Token string `json:"token"`
	// Like is a token of ours. The string gets its app, scopes, labels and expiry, under an id of its own.
	// So adopting grants nothing that the caller did not hold.
	Like string `json:"like,omitempty"`
	// Without Like these say what it gets, and reading or deleting must be the caller's to give.
	App    string            `json:"app,omitempty"`
	Scopes []auth.Scope      `json:"scopes,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	TTL    string            `json:"ttl,omitempty"`
}

// MountTokens adds the endpoints that describe, revoke and adopt tokens.
func MountTokens(mux *api.Mux, guard *auth.Guard, topic *control.Topic) {
	t := &tokens{guard: guard, topic: topic}
	mux.Route("whoami", t.whoami, "GET /api/v0/whoami")
	mux.Route("tokens", auth.Admitting(guard, auth.Admin, t.inspect), "POST /api/v0/tokens/inspect")
	mux.Route("tokens", auth.Admitting(guard, auth.Admin, t.revoke), "POST /api/v0/tokens/revoke")
	mux.Route("tokens", auth.Admitting(guard, auth.Admin, t.adopt), "POST /api/v0/tokens/adopt")
}

type tokens struct {
	guard *auth.Guard
	topic *control.Topic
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

func (t *tokens) revoke(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
	var request TokenRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	id, err := t.idOf(request.Token)
	if err != nil {
		return err
	}
	if err := t.guard.Revoke(r.Context(), id); err != nil {
		return err
	}
	// A revocation must never be taken back, and it may be the log's last frame.
	t.topic.SecureAndSync(r.Context())
	return reply.WriteJSON(map[string]any{"id": id, "revoked": true})
}

// idOf takes a token or an id. It tries the first, since an adopted token may look like the second.
func (t *tokens) idOf(text string) (string, error) {
	grant, _, err := t.resolve(text)
	switch {
	case err == nil:
		return grant.ID, nil
	case auth.IsID(text):
		return text, nil
	default:
		return "", err
	}
}

func (t *tokens) adopt(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	var request AdoptRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	grant, err := t.grantFor(caller, &request)
	if err != nil {
		return err
	}
	if err := t.guard.Adopt(r.Context(), request.Token, grant); err != nil {
		return err
	}
	return describeGrant(reply, grant, false)
}

// grantFor returns the grant that a request asks for, if it is the caller's to give.
func (t *tokens) grantFor(caller *auth.Caller, request *AdoptRequest) (auth.Grant, error) {
	if request.Like != "" {
		return t.grantLike(request)
	}
	var labels []gts.Label
	for key, value := range request.Labels {
		labels = append(labels, gts.Label{Key: key, Value: value})
	}
	ttl, err := auth.ParseTTL(request.TTL)
	if err != nil {
		return auth.Grant{}, err
	}
	grant, err := auth.NewGrant(request.App, request.Scopes, gts.NewLabels(labels...), ttl)
	if err != nil {
		return auth.Grant{}, err
	}
	if exceeds(&grant, caller, auth.Read) || exceeds(&grant, caller, auth.Delete) {
		return auth.Grant{}, fault.Forbidden.Errorf("The admin scope grants no data. To adopt a token that reads or deletes, " +
			"use a token that also has those scopes for that app, or run weft token adopt where --dir holds the key ring.")
	}
	return grant, nil
}

// grantLike returns a grant with the rights of request.Like, and an id of its own.
func (t *tokens) grantLike(request *AdoptRequest) (auth.Grant, error) {
	like, revoked, err := t.resolve(request.Like)
	if err != nil {
		return auth.Grant{}, err
	}
	listsRights := request.App != "" || request.Scopes != nil || request.Labels != nil || request.TTL != ""
	if revoked || like.Expired() || listsRights {
		return auth.Grant{}, fault.Invalid.Errorf("'like' must be a token in force, and goes with no field but 'token'")
	}
	grant, err := auth.NewGrant(like.App, like.Scopes, like.Labels, 0)
	if err != nil {
		return auth.Grant{}, err
	}
	grant.Capabilities = like.Capabilities
	grant.Expires = like.Expires
	return grant, nil
}

// exceeds reports whether a grant gives a scope over series for which the caller lacks it.
func exceeds(grant *auth.Grant, caller *auth.Caller, scope auth.Scope) bool {
	if !grant.Has(scope) {
		return false
	}
	return !caller.Has(scope) || caller.App != grant.App || !grant.Labels.Includes(caller.Labels)
}
