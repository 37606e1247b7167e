package suite

import (
	"bytes"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/lifecycle/admin"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/keys"
)

// Status returns the deployment's.
func (u User) Status() (status contract.Status) {
	u.Helper()
	require.NoError(u, u.Reader().JSON(u.Context(), "status", nil, &status))
	return status
}

// UseRing saves a key ring in a directory that every server shares, and waits until they have taken it up.
func (u User) UseRing(dir string, ring *keys.Ring) {
	u.Helper()
	require.NoError(u, ring.Save(dir))
	Eventually(u, func() bool {
		daemons := u.Status().Daemons
		for _, d := range daemons {
			if d.Keys != ring.Summary() {
				return false
			}
		}
		return len(daemons) == len(u.Servers)
	})
}

// RetiredKey checks that everything still reads once the first encryption key is gone from the ring in dir, and that the rotation
// refuses no write. The servers encrypt values, have a short --reseal-delay and keep a ledger in a file.
// rebuild stops them, and starts them again on a control topic that has been filled from the table.
func RetiredKey(t *testing.T, d *Target, dir, ledgerFile string, rebuild func()) {
	u := d.User(t, "keys")
	u.Write("1// packed{car=1}{owner=ada} 1\n1// erased{} 1\n1// held{} 1")
	const device = "a device's own string"
	require.NoError(t, u.Reader().JSON(t.Context(), "tokens/adopt", admin.AdoptRequest{Token: device, App: "keys", Scopes: []auth.Scope{auth.Write}}, new(any)))
	_, err := u.Reader().CreateToken(t.Context(), client.NewTokenRequest{Name: "idle", Scopes: []string{"read"}})
	require.NoError(t, err)
	u.Hold("held{}", contract.Range{}, "CLAIM-1")
	u.Fetch("erased{}")
	saved := []receipt.Receipt{u.Purged(u.Erase(contract.ErasureRequest{Selector: "erased{}", Block: true}))}
	u.Compact()
	u.Write("1// logged{} 1")
	oldBackup := u.Backup()
	accesses := u.Audit("erased{}", contract.Range{})
	want := Export(t, d, "keys")

	load := StartLoad(t, d, "rotating")
	first, err := keys.LoadRing(dir)
	require.NoError(t, err)
	staged, err := first.Staged()
	require.NoError(t, err)
	u.UseRing(dir, staged)
	load.Advance(20)
	u.UseRing(dir, staged.Activated())
	Eventually(t, func() bool { return u.Status().Encryption.OldestNeeded == 1 })
	retired := staged.Activated().WithoutEncryptionKeysBefore(1)
	u.UseRing(dir, retired)
	load.Advance(20)
	load.Verify()
	require.Zero(t, load.Refused.Load())

	for _, restart := range []func(){d.Restart, rebuild} {
		restart()
		require.Equal(t, "encryption 1 of 1-1, token 1 of 0-1, signing 1 of 0-1", d.Ring.Summary())
		load.Verify()
		u.With(device).Write("2// erased{} 2")
		SameLines(t, want, Export(t, d, "keys"), "the export")
		require.Equal(t, "held{}", u.Holds()[0].Selector)
		require.Contains(t, u.must(u.Call(http.MethodGet, "tokens", "")), `"idle"`)
		require.Subset(t, u.Audit("erased{}", contract.Range{}), accesses)
		saved = append(saved, u.Purged(u.Erase(contract.ErasureRequest{Selector: "none{}"})))
		u.Verifies(saved...)
		u.Sound()
	}
	require.NotEqual(t, saved[0].Key, saved[1].Key, "the key that signs has rotated too")

	_, err = u.Reader().Restore(t.Context(), bytes.NewReader(oldBackup))
	Refused(t, err, http.StatusBadRequest, "that key is retired; give a keyring.json from before that with --keyring")
	ledger, err := os.ReadFile(ledgerFile)
	require.NoError(t, err)
	anew := StandaloneWith(t, retired).User(t, "keys")
	anew.Restore(ledger)
	anew.Restore(Resealed(t, oldBackup, first, retired))
	SameLines(t, want, Export(t, anew.Target, "keys"), "what an old backup restores")
	anew.With(device).Write("2// erased{} 2")
	require.Empty(t, anew.Fetch("erased{}"))
}
