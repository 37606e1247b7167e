package suite

import (
	"bytes"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Ledger takes one.
func (u User) Ledger() []byte { return []byte(u.must(Text(u.Reader().Ledger(u.Context())))) }

// StandaloneWith starts a new server that has a key ring, and those flags.
func StandaloneWith(tb testing.TB, ring *keys.Ring, flags ...string) *Local {
	tb.Helper()
	l := NewLocal(tb, flags...)
	require.NoError(tb, os.MkdirAll(l.Config.Dir, 0o700))
	require.NoError(tb, ring.Save(l.Config.Dir))
	require.NoError(tb, l.Start())
	return l
}

// LedgerAfterADisaster checks that an old backup with a ledger brings nobody back: into the deployment, and out of it.
func LedgerAfterADisaster(t *testing.T, d *Target) {
	t.Run("into it", func(t *testing.T) { outliveDisaster(t, &StandaloneWith(t, d.Ring).Target, d, "lost") })
	t.Run("out of it", func(t *testing.T) { outliveDisaster(t, d, &StandaloneWith(t, d.Ring).Target, "moved") })
}

func outliveDisaster(t *testing.T, lost, fresh *Target, app string) {
	const points = "1// pulse{user=ada} 'ada'\n1// pulse{user=bob} 'bob'\n1// pulse{user=cy} 'cy'\n=2// 'cy2'\n1// pulse{user=dee} 'dee'"
	u := lost.User(t, app)
	u.Write(points)
	liftedLater := u.Erase(contract.ErasureRequest{Selector: "~.*{user=eve}", Block: true})
	device, err := u.Reader().CreateToken(t.Context(), client.NewTokenRequest{Name: "tracker", Scopes: []string{"write"}})
	require.NoError(t, err)
	old := u.Backup()

	blocked := u.Purged(u.Erase(contract.ErasureRequest{Selector: "~.*{user=ada}", Block: true}))
	partial := u.Erase(contract.ErasureRequest{Selector: "~.*{user=cy}", Start: new(contract.Time(2))})
	u.must(u.Call(http.MethodDelete, "blocks/"+liftedLater.ID, ""))
	hold := u.Hold("~.*{user=dee}", contract.Range{}, "CLAIM-1")
	u.must(u.Call(http.MethodPost, "tokens/revoke", `{"token":"`+device.ID+`"}`))
	labelled := lost.Token(t, app, "write", "user", "ada")
	_, err = u.Reader().RevokeTokens(t.Context(), client.TokenChoice{Labels: map[string]string{"user": "ada"}})
	require.NoError(t, err)
	ledger := u.Ledger()

	v := fresh.User(t, app)
	_, err = v.Reader().Restore(t.Context(), bytes.NewReader(old))
	Refused(t, err, http.StatusConflict, "--no-ledger")
	require.Empty(t, v.Find("~.*{}"))
	for _, file := range [][]byte{ledger, old} {
		_, err = v.Reader().Restore(t.Context(), bytes.NewReader(file))
		require.NoError(t, err)
	}

	require.Equal(t, "bob cy dee", v.Words("~.*{}"))
	v.Write("3// pulse{user=ada} 'again'\n3// pulse{user=eve} 'eve'")
	require.Equal(t, "bob cy dee eve", v.Words("~.*{}"))
	require.True(t, v.With(device.Token).IsRevoked())
	require.True(t, v.With(labelled).IsRevoked())
	require.True(t, v.Listed(client.TokenChoice{Name: "tracker"})[device.ID].Revoked)
	_, err = v.Try("delete", "~.*{user=dee}", Range(gts.AllTime())...)
	Refused(t, err, http.StatusConflict, hold)
	v.Verifies(liftedLater, blocked, partial)
}
