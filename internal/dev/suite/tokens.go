package suite

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
)

// Listed returns the chosen tokens that are listed, by id.
func (u User) Listed(choice client.TokenChoice) map[string]client.ListedToken {
	u.Helper()
	byID := map[string]client.ListedToken{}
	require.NoError(u, u.Reader().Tokens(u.Context(), choice, func(listed client.ListedToken) error {
		byID[listed.ID] = listed
		return nil
	}))
	return byID
}

// ID returns that of the user's token.
func (u User) ID() string {
	u.Helper()
	grant, err := auth.Inspect(u.Ring, u.Token)
	require.NoError(u, err)
	return grant.ID
}

// IsRevoked reports whether the user's token, which must be good otherwise, is refused as revoked.
func (u User) IsRevoked() bool {
	u.Helper()
	_, err := Text(u.Writer().Do(u.Context(), http.MethodPost, "/api/v0/update", "text/plain", nil))
	if err != nil {
		Refused(u, err, http.StatusForbidden, "Token revoked")
	}
	return err != nil
}

// ManagedTokens checks making tokens through a server, listing them, and revoking them by what they have.
func ManagedTokens(t *testing.T, d *Target) {
	u := d.User(t, "managed")
	create := func(name, device string) client.NewToken {
		request := client.NewTokenRequest{Name: name, Scopes: []string{"write"}, Labels: map[string]string{"device": device, "fleet": "a"}}
		made, err := u.Reader().CreateToken(t.Context(), request)
		require.NoError(t, err)
		return made
	}
	lost, spare, kiosk := create("gps-box-b7", "42"), create("gps-box-b7", "43"), create("kiosk", "44")
	unseen := u.With(d.Token(t, "managed", "write", "device", "42"))
	offline := u.With(d.Token(t, "managed", "write", "device", "45"))
	neighbour := u.With(d.Token(t, "unmanaged", "write", "device", "42"))

	ofApp := client.TokenChoice{App: "managed"}
	require.Nil(t, u.Listed(ofApp)[lost.ID].LastUsed)
	require.Equal(t, []string{"device", "fleet"}, u.Listed(ofApp)[lost.ID].LabelKeys)
	require.NotContains(t, u.Listed(ofApp), offline.ID())
	began := time.Now().Truncate(time.Millisecond)
	offline.Write("1// c{} 1")
	Eventually(t, func() bool { return u.Listed(ofApp)[offline.ID()].LastUsed != nil })
	require.False(t, u.Listed(ofApp)[offline.ID()].LastUsed.Before(began))
	require.Len(t, u.Listed(client.TokenChoice{Name: "gps-box-b7"}), 2)
	require.Len(t, u.Listed(client.TokenChoice{MadeBy: u.ID()}), 3)

	revoke := func(choice client.TokenChoice) []string {
		revoked, err := u.Writer().RevokeTokens(t.Context(), choice)
		require.NoError(t, err)
		return revoked.IDs
	}
	require.Empty(t, revoke(client.TokenChoice{Name: "kiosk", Labels: map[string]string{"device": "43"}}))
	require.Equal(t, []string{lost.ID}, revoke(client.TokenChoice{Labels: map[string]string{"device": "42"}}))
	require.Equal(t, []string{kiosk.ID}, revoke(client.TokenChoice{Name: "kiosk"}))
	replacement := create("gps-box-b7", "42")
	_, err := u.Reader().RevokeTokens(t.Context(), ofApp)
	Refused(t, err, http.StatusBadRequest, "an app alone")

	d.Restart()
	for _, ended := range []User{u.With(lost.Token), u.With(kiosk.Token), unseen} {
		require.True(t, ended.IsRevoked())
	}
	for _, kept := range []User{u.With(spare.Token), u.With(replacement.Token), offline, neighbour} {
		require.False(t, kept.IsRevoked())
	}
	listed := u.Listed(ofApp)
	require.True(t, listed[lost.ID].Revoked)
	require.False(t, listed[replacement.ID].Revoked)
	require.Empty(t, d.FilesHolding(t, "gps-box-b7", lost.Token))
}

// TokensMakeNoMore checks that a server makes no token that may do more than the one that asks.
func TokensMakeNoMore(t *testing.T, d *Target) {
	site := map[string]string{"site": "a"}
	grant, err := auth.NewGrant("provisioned", []auth.Scope{auth.Write, auth.Admin}, gts.FromFlat([]string{"site", "a"}), time.Hour)
	require.NoError(t, err)
	maker := d.User(t, "provisioned").With(grant.Token(d.Ring))
	write := []string{"write"}
	for phrase, request := range map[string]client.NewTokenRequest{
		"lacks the read scope": {Scopes: []string{"write", "read"}, Labels: site},
		"of another app":       {Scopes: write, Labels: site, App: "other"},
		"must have its labels": {Scopes: write, Labels: map[string]string{"site": "b"}},
		"lacks a capability":   {Scopes: write, Labels: site, Capabilities: map[string]string{"call": ""}},
		"expires at":           {Scopes: write, Labels: site, TTL: "2h"},
		"it expires":           {Scopes: write, Labels: site, TTL: "never"},
	} {
		_, err := maker.Reader().CreateToken(t.Context(), request)
		Refused(t, err, http.StatusForbidden, phrase)
	}
	_, err = maker.Call(http.MethodPost, "tokens/adopt", `{"token":"x","app":"provisioned","scopes":["admin"],"labels":{"site":"a"}}`)
	Refused(t, err, http.StatusForbidden, "expires at")

	made, err := maker.Reader().CreateToken(t.Context(), client.NewTokenRequest{Scopes: write, Labels: site})
	require.NoError(t, err)
	require.Equal(t, grant.Expires.UnixMilli(), made.Expires.UnixMilli())
	_, err = maker.With(made.Token).Reader().CreateToken(t.Context(), client.NewTokenRequest{Scopes: write, Labels: site})
	Refused(t, err, http.StatusForbidden, "admin scope")
}

// TokensEndWithTheirMakers checks that revoking by maker reaches the tokens that those have made, and no others.
func TokensEndWithTheirMakers(t *testing.T, d *Target) {
	root := d.User(t, "descended")
	request := client.NewTokenRequest{Scopes: []string{"write", "admin"}}
	childOf := func(maker User) User {
		made, err := maker.Reader().CreateToken(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, maker.ID(), made.MadeBy)
		return maker.With(made.Token)
	}
	leaked, sibling := childOf(root), childOf(root)
	line := []User{childOf(leaked)}
	for len(line) < 15 {
		line = append(line, childOf(line[len(line)-1]))
	}
	_, err := line[len(line)-1].Reader().CreateToken(t.Context(), request)
	Refused(t, err, http.StatusForbidden, "a line of 17")
	line[0].must(line[0].Call(http.MethodPost, "tokens/adopt", `{"token":"of-a-grandchild","app":"descended","scopes":["write"]}`))
	line = append(line, root.With("of-a-grandchild"))
	nephew := childOf(sibling)

	revoked, err := root.Writer().RevokeTokens(t.Context(), client.TokenChoice{MadeBy: leaked.ID()})
	require.NoError(t, err)
	require.Len(t, revoked.IDs, len(line))
	for _, ended := range line {
		require.True(t, ended.IsRevoked())
	}
	for _, kept := range []User{root, leaked, sibling, nephew} {
		require.False(t, kept.IsRevoked())
	}
}
