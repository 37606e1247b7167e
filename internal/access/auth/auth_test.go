package auth

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func TestATokenCarriesItsGrant(t *testing.T) {
	ring := keys.NewRing()
	want, err := NewGrant("fleet", []Scope{Read, Delete}, gts.FromFlat([]string{"site", "a"}), time.Hour)
	require.NoError(t, err)
	require.True(t, IsID(want.ID))
	token := want.Token(ring)
	got, err := Inspect(ring, token)
	require.NoError(t, err)
	require.Equal(t, want.Proto(), got.Proto())
	require.Equal(t, want.Scopes, got.Scopes)
	require.False(t, got.Expired())

	for i := range token {
		for _, altered := range []string{token[:i], token[:i] + string(token[i]^1) + token[i+1:]} {
			_, err := Inspect(ring, altered)
			require.ErrorIs(t, err, fault.Forbidden)
		}
	}
}

func TestBadGrants(t *testing.T) {
	refused := func(_ Grant, err error) { t.Helper(); assert.ErrorIs(t, err, fault.Invalid) }
	refused(NewGrant("", Scopes(), nil, 0))
	refused(NewGrant("a", nil, nil, 0))
	refused(NewGrant("a", []Scope{"raed"}, nil, 0))
	refused(NewGrant("a", Scopes(), nil, -1))
	refused(NewGrant("a", Scopes(), gts.FromFlat([]string{".app", "b"}), 0))
	refused(NewGrant("a", Scopes(), gts.FromFlat([]string{"k", ""}), 0))
}

func TestTTL(t *testing.T) {
	for text, want := range map[string]time.Duration{"": 0, "never": 0, "90d": 90 * 24 * time.Hour, "1h30m": 90 * time.Minute} {
		got, err := ParseTTL(text)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for _, text := range []string{"0", "0s", "90", "-1d", "999y"} {
		_, err := ParseTTL(text)
		require.ErrorIs(t, err, fault.Invalid, text)
	}
}

func TestWhereATokenTravels(t *testing.T) {
	for _, header := range []http.Header{
		{"X-Warp10-Token": {"t"}, "Authorization": {"Bearer other"}},
		{"Authorization": {"bearer t"}}, {"Authorization": {"Token t"}}, {"Authorization": {"Basic dXNlcjp0"}},
	} {
		assert.Equal(t, "t", TokenOf(&http.Request{Header: header}), header)
	}
	assert.Empty(t, TokenOf(&http.Request{Header: http.Header{"Authorization": {"Digest t"}}}))
}

func FuzzInspect(f *testing.F) {
	ring := keys.NewRing()
	f.Add((&Grant{App: "a"}).Token(keys.NewRing()))
	f.Fuzz(func(t *testing.T, token string) {
		_, err := Inspect(ring, token)
		require.ErrorIs(t, err, fault.Forbidden)
	})
}
