package server_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/wire/contract"
)

func TestAServerKeepsItsLedgerAndSparesOneThatKnowsMore(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "weft.ledger")
	onDisk := func() []byte {
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		return file
	}
	lost := suite.Standalone(t, "--ledger-file", path)
	u := lost.User(t, "app")
	u.Write("1// pulse{user=ada} 'ada'\n1// pulse{user=bob} 'bob'")
	old := u.Backup()
	saved := u.Erase(contract.ErasureRequest{Selector: "~.*{user=ada}"})
	require.NoError(t, lost.Stop())
	kept := onDisk()

	fresh := suite.StandaloneWith(t, lost.Ring, "--ledger-file", path)
	v := fresh.User(t, "app")
	isSpared := func() bool {
		page, err := suite.Get(t.Context(), fresh.URL(), "/ready")
		require.NoError(t, err)
		return strings.Contains(page, "--ledger-file is not kept current: the file there is left alone")
	}
	suite.Eventually(t, isSpared)
	require.Equal(t, kept, onDisk())
	for _, file := range [][]byte{kept, old} {
		_, err := v.Reader().Restore(t.Context(), bytes.NewReader(file))
		require.NoError(t, err)
	}
	require.Equal(t, "bob", v.Words("~.*{}"))
	v.Verifies(saved)

	// The new deployment's ledger, which now takes that one's place, does for the old backups too.
	suite.Eventually(t, func() bool { return !isSpared() })
	third := suite.StandaloneWith(t, lost.Ring).User(t, "app")
	for _, file := range [][]byte{onDisk(), old} {
		_, err := third.Reader().Restore(t.Context(), bytes.NewReader(file))
		require.NoError(t, err)
	}
	require.Equal(t, "bob", third.Words("~.*{}"))
}

func TestOnlyLaterKnowledgeSparesARestoreTheLedger(t *testing.T) {
	t.Parallel()
	source := suite.Standalone(t)
	u := source.User(t, "app")
	older := u.Backup()
	u.Erase(contract.ErasureRequest{Selector: "c{}"})
	newer := u.Backup()
	restore := func(to suite.User, file []byte) error {
		_, err := to.Reader().Restore(t.Context(), bytes.NewReader(file))
		return err
	}
	require.NoError(t, restore(u, older), "it is the deployment's own")

	v := suite.StandaloneWith(t, source.Ring).User(t, "app")
	v.Write("1// c{} 1")
	require.NoError(t, restore(v, suite.StandaloneWith(t, source.Ring).User(t, "app").Ledger()))
	suite.Refused(t, restore(v, older), http.StatusConflict, "--ledger")
	v.Restore(newer)
	require.NoError(t, restore(v, older))
}
