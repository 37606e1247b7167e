package admin

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

func labelsOf(byKey map[string]string) gts.Labels {
	var labels []gts.Label
	for key, value := range byKey {
		labels = append(labels, gts.Label{Key: key, Value: value})
	}
	return gts.NewLabels(labels...)
}

// create answers once the token is listed, so none is handed out that the list lacks.
func (t *tokens) create(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	var request contract.NewTokenRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	grant, err := grantToCreate(caller, &request)
	if err != nil {
		return err
	}
	if err := t.format.Require(format.Two, "making a token through a server"); err != nil {
		return err
	}
	if err := t.checkUnrevoked(&grant); err != nil {
		return err
	}
	if err := t.list.Add(r.Context(), grant); err != nil {
		return err
	}
	t.trail.Note(r.Context(), caller, audit.Event{Action: audit.MakeToken, Subject: grant.ID, App: grant.App})
	made := contract.NewToken{Token: grant.Token(t.ring), Grant: grant.Describe()}
	made.Revoked = new(false)
	reply.Header().Set("Cache-Control", "no-store")
	return reply.WriteJSON(made)
}

// grantToCreate returns the grant that a request asks for, if it is within the caller's.
func grantToCreate(caller *auth.Caller, request *contract.NewTokenRequest) (auth.Grant, error) {
	ttl, err := auth.ParseTTL(request.TTL)
	if err != nil {
		return auth.Grant{}, err
	}
	var scopes []auth.Scope
	for _, scope := range request.Scopes {
		scopes = append(scopes, auth.Scope(scope))
	}
	grant, err := auth.NewGrant(cmp.Or(request.App, caller.App), scopes, labelsOf(request.Labels), ttl)
	if err != nil {
		return auth.Grant{}, err
	}
	if err := grant.SetName(request.Name); err != nil {
		return auth.Grant{}, err
	}
	if err := grant.SetMaker(&caller.Grant); err != nil {
		return auth.Grant{}, err
	}
	grant.Capabilities = labelsOf(request.Capabilities)
	if request.TTL == "" {
		grant.Expires = caller.Expires
	}
	return grant, grant.CheckWithin(&caller.Grant)
}

// checkUnrevoked fails for a new grant that would not work, since a server whose clock is ahead has just revoked its like.
func (t *tokens) checkUnrevoked(grant *auth.Grant) error {
	if t.guard.IsRevoked(grant, grant.Marks(t.ring)) {
		return fault.Unavailable.Errorf("such tokens are revoked up to a time that this server's clock has not passed; try again")
	}
	return nil
}

func (t *tokens) adopt(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	var request AdoptRequest
	if err := api.ReadJSON(r, &request); err != nil {
		return err
	}
	grant, err := t.grantToAdopt(caller, &request)
	if err != nil {
		return err
	}
	if err := grant.SetName(request.Name); err != nil {
		return err
	}
	if err := grant.SetMaker(&caller.Grant); err != nil {
		return err
	}
	if err := t.checkUnrevoked(&grant); err != nil {
		return err
	}
	if err := t.guard.Adopt(r.Context(), request.Token, grant); err != nil {
		return err
	}
	t.trail.Note(r.Context(), caller, audit.Event{Action: audit.MakeToken, Subject: grant.ID, App: grant.App})
	if t.format.Get() >= format.Two {
		if err := t.list.Add(r.Context(), grant); err != nil {
			return fault.Unavailable.Errorf("the string is adopted as token %s, and will be listed once it is used: %w", grant.ID, err)
		}
	}
	return describeGrant(reply, grant, false)
}

// grantToAdopt returns the grant that a request asks for, if it is the caller's to give.
func (t *tokens) grantToAdopt(caller *auth.Caller, request *AdoptRequest) (auth.Grant, error) {
	if request.Like != "" {
		return t.grantLike(request)
	}
	ttl, err := auth.ParseTTL(request.TTL)
	if err != nil {
		return auth.Grant{}, err
	}
	grant, err := auth.NewGrant(request.App, request.Scopes, labelsOf(request.Labels), ttl)
	if err != nil {
		return auth.Grant{}, err
	}

	// Letting a fleet's devices go on writing is an administrator's job, in any app.
	rest := grant
	rest.Scopes = slices.DeleteFunc(slices.Clone(grant.Scopes), func(s auth.Scope) bool { return s == auth.Write })
	if len(rest.Scopes) == 0 {
		return grant, nil
	}
	if err := rest.CheckWithin(&caller.Grant); err != nil {
		return auth.Grant{}, fault.Forbidden.Errorf("The admin scope grants no data. %w "+
			"Use a token that may do all that, or run weft token adopt where --dir holds the key ring.", err)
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
		return auth.Grant{}, fault.Invalid.Errorf("'like' must be a token in force, and goes with no field but 'token' and 'name'")
	}
	grant, err := auth.NewGrant(like.App, like.Scopes, like.Labels, 0)
	if err != nil {
		return auth.Grant{}, err
	}
	grant.Capabilities = like.Capabilities
	grant.Expires = like.Expires
	return grant, nil
}
