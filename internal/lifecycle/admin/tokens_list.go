package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// chosenTokens is the tokens of an app that have some marks. Without an app it is every token.
type chosenTokens struct {
	app   string
	marks auth.Marks
}

func (t *tokens) choose(caller *auth.Caller, choice contract.TokenChoice) (chosenTokens, error) {
	if choice.IsEmpty() {
		return chosenTokens{}, nil
	}
	like := auth.Grant{App: cmp.Or(choice.App, caller.App), Name: choice.Name, Makers: []string{choice.MadeBy}}
	for key, value := range choice.Labels {
		if key == "" || value == "" {
			return chosenTokens{}, fault.Invalid.Errorf("the label '%s' lacks a key or a value", gts.Excerpt(key+"="+value))
		}
	}
	like.Labels = labelsOf(choice.Labels)
	if choice.MadeBy != "" && !auth.IsID(choice.MadeBy) {
		return chosenTokens{}, fault.Invalid.Errorf("the maker must be given by its id, as weft token list shows it")
	}
	return chosenTokens{app: like.App, marks: like.Marks(t.ring)}, nil
}

// eachChosen visits those of the chosen tokens that are listed.
func (t *tokens) eachChosen(ctx context.Context, chosen chosenTokens, visit func(contract.ListedToken) error) error {
	return t.list.Each(ctx, func(entry *proto.ListedToken) error {
		ofApp := chosen.app == "" || entry.Grant.App == chosen.app
		if !ofApp || !auth.Marks(entry.Marks).Includes(chosen.marks) {
			return nil
		}
		return visit(t.describeListed(entry))
	})
}

func (t *tokens) describeListed(entry *proto.ListedToken) contract.ListedToken {
	grant := auth.GrantOf(entry.Grant)
	d := grant.Describe()
	listed := contract.ListedToken{
		ID: d.ID, Name: d.Name, MadeBy: d.MadeBy, App: d.App, Scopes: d.Scopes, LabelKeys: append([]string{}, entry.LabelKeys...),
		Issued: d.Issued, Expires: d.Expires, Expired: d.Expired, Revoked: t.guard.IsRevoked(&grant, entry.Marks),
	}
	if entry.LastUsed != 0 {
		listed.LastUsed = new(time.UnixMilli(entry.LastUsed).UTC())
	}
	return listed
}

// serveList streams a token a line.
func (t *tokens) serveList(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	choice, err := choiceOf(api.AddressParamsOf(r))
	if err != nil {
		return err
	}
	chosen, err := t.choose(caller, choice)
	if err != nil {
		return err
	}
	if err := t.format.Require(format.Two, "the list of tokens"); err != nil {
		return err
	}
	reply.Start(r, api.JSONLines)
	lines := json.NewEncoder(reply)
	return t.eachChosen(r.Context(), chosen, func(listed contract.ListedToken) error { return lines.Encode(listed) })
}

func choiceOf(p *api.Params) (contract.TokenChoice, error) {
	choice := contract.TokenChoice{App: p.String("app"), Name: p.String("name"), MadeBy: p.String("madeBy"), Labels: map[string]string{}}
	for _, pair := range p.Repeated("label") {
		key, value, _ := strings.Cut(pair, "=")
		if _, twice := choice.Labels[key]; twice {
			p.Fail("the label '%s' is given twice", gts.Excerpt(key))
		}
		choice.Labels[key] = value
	}
	p.RefuseOthers()
	return choice, p.Err()
}

// revokeChosen ends the tokens of a choice that have been issued so far, those that no server has seen included.
func (t *tokens) revokeChosen(reply *api.Reply, r *http.Request, caller *auth.Caller, choice contract.TokenChoice) error {
	ctx := r.Context()
	chosen, err := t.choose(caller, choice)
	if err != nil {
		return err
	}
	if len(chosen.marks) == 0 {
		return fault.Invalid.Errorf("an app alone chooses no tokens; give a name, labels or a maker too")
	}
	if err := t.format.Require(format.Two, "revoking by name, label or maker"); err != nil {
		return err
	}

	// A token must be revocable while the table is away, so the list's failure is told only afterwards.
	live, unlisted := briefly(ctx, func(ctx context.Context) ([]contract.ListedToken, error) { return t.unrevoked(ctx, chosen) })
	issuedBy := t.now().Truncate(time.Millisecond)
	if err := t.guard.RevokeMarked(ctx, chosen.app, chosen.marks, issuedBy); err != nil {
		return err
	}
	t.trail.Note(ctx, caller, audit.Event{Action: audit.Revoke, App: chosen.app})
	answer := contract.RevokedTokens{App: chosen.app, IssuedBy: issuedBy.UTC(), IDs: []string{}}
	for _, listed := range live {
		answer.IDs = append(answer.IDs, listed.ID)
		if !listed.Issued.After(issuedBy) {
			continue
		}
		if err := t.guard.Revoke(ctx, listed.ID); err != nil { // it was made where the clock is ahead
			return err
		}
	}
	t.topic.SecureAndSync(ctx)
	if unlisted != nil {
		return fmt.Errorf("the tokens are revoked, but it is not known which those are: %w", unlisted)
	}
	wait.Sleep(ctx, issuedBy.Add(time.Millisecond).Sub(t.now())) // so that one made after the answer is later
	return reply.WriteJSON(answer)
}

// unrevoked returns those of the chosen tokens that are listed, and not revoked.
func (t *tokens) unrevoked(ctx context.Context, chosen chosenTokens) ([]contract.ListedToken, error) {
	var live []contract.ListedToken
	err := t.eachChosen(ctx, chosen, func(listed contract.ListedToken) error {
		if !listed.Revoked {
			live = append(live, listed)
		}
		return nil
	})
	return live, err
}
