package admin

import (
	"net/http"
	"slices"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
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

// resolve blames the request's body, not the caller's own token, for a token it does not know.
func (a *Admin) resolve(token string) (auth.Grant, bool, error) {
	grant, revoked, err := a.Guard.Resolve(token)
	if err != nil {
		return grant, false, fault.Invalid.Errorf("that is neither a token of this deployment nor an adopted one")
	}
	return grant, revoked, nil
}

func describe(reply *api.Reply, grant auth.Grant, revoked bool) error {
	description := grant.Describe()
	description.Revoked = &revoked
	return reply.WriteJSON(description)
}

// whoami describes the caller's own token. It does not wait for the log, so that the console opens during an outage.
func (a *Admin) whoami(reply *api.Reply, r *http.Request) error {
	caller, err := a.Guard.AdmitAtHand(auth.TokenOf(r), auth.AnyScope)
	if err != nil {
		return err
	}
	return describe(reply, caller.Grant, false)
}

func (a *Admin) inspect(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
	var request TokenRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	grant, revoked, err := a.resolve(request.Token)
	if err != nil {
		return err
	}
	return describe(reply, grant, revoked)
}

func (a *Admin) revoke(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
	var request TokenRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	grant, _, err := a.resolve(request.Token)
	if err != nil && auth.IsID(request.Token) {
		grant.ID = request.Token
	} else if err != nil {
		return err
	}
	if err := a.Guard.Revoke(r.Context(), grant.ID); err != nil {
		return err
	}
	a.Guard.Secure(r.Context(), true)
	return reply.WriteJSON(map[string]any{"id": grant.ID, "revoked": true})
}

func (a *Admin) adopt(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	var request AdoptRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	grant, err := a.grantFor(caller, &request)
	if err == nil {
		err = a.Guard.Adopt(r.Context(), request.Token, grant)
	}
	if err != nil {
		return err
	}
	return describe(reply, grant, false)
}

func (a *Admin) grantFor(caller *auth.Caller, request *AdoptRequest) (auth.Grant, error) {
	if request.Like != "" {
		like, revoked, err := a.resolve(request.Like)
		if err != nil {
			return like, err
		} else if revoked || like.Expired() || request.App != "" || request.Scopes != nil || request.Labels != nil || request.TTL != "" {
			return like, fault.Invalid.Errorf("'like' must be a token in force, and goes with no field but 'token'")
		}
		grant, err := auth.NewGrant(like.App, like.Scopes, like.Labels, 0)
		grant.Capabilities = like.Capabilities
		grant.Expires = like.Expires
		return grant, err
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
	beyond := func(scope auth.Scope) bool {
		return grant.Has(scope) && (!caller.Has(scope) || caller.App != grant.App || !grant.Labels.Includes(caller.Labels))
	}
	if err == nil && slices.ContainsFunc([]auth.Scope{auth.Read, auth.Delete}, beyond) {
		err = fault.Forbidden.Errorf("The admin scope grants no data. To adopt a token that reads or deletes, " +
			"use a token that also has those scopes for that app, or run weft token adopt where --dir holds the key ring.")
	}
	return grant, err
}
