package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

func TestAllReadsWithoutARetiredKey(t *testing.T) {
	t.Parallel()
	ledgerFile := filepath.Join(t.TempDir(), "weft.ledger")
	l := suite.Standalone(t, append(suite.LazyStore(), "--encrypt-values", "--reseal-delay=200ms", "--ledger-file", ledgerFile)...)
	suite.RetiredKey(t, &l.Target, l.Config.Dir, ledgerFile, func() {
		require.NoError(t, l.Stop())
		files, err := filepath.Glob(filepath.Join(l.Config.Dir, "log", "control-*"))
		require.NoError(t, err)
		for _, file := range files {
			require.NoError(t, os.Remove(file))
		}
		rebuild(t, l, 0)
	})
}

func TestARingThatLacksANeededKeyIsIgnored(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t, "--reseal-delay=1h")
	u := l.User(t, "app")
	u.Write("1// c{} 1")
	staged, err := l.Ring.Staged()
	require.NoError(t, err)
	u.UseRing(l.Config.Dir, staged.Activated())

	require.NoError(t, staged.Activated().WithoutEncryptionKeysBefore(1).Save(l.Config.Dir))
	suite.Eventually(t, func() bool { return strings.Contains(l.Logs(), "file is ignored") })
	require.Equal(t, keys.Held{Oldest: 0, Active: 1, Newest: 1}, l.Ring.EncryptionKeys())
}

func TestAServerWhoseRingMissedTheActivationUsesTheNewKey(t *testing.T) {
	t.Parallel()
	var d *deploy.Deployment
	l := wrapped(t, func(opened *deploy.Deployment) { d = opened }, "--encrypt-values", "--reseal-delay=1ms")
	u := l.User(t, "app")
	staged, err := l.Ring.Staged()
	require.NoError(t, err)
	u.UseRing(l.Config.Dir, staged.Activated())
	suite.Eventually(t, func() bool { return u.Status().Encryption.OldestNeeded == 1 })

	require.NoError(t, l.Stop())
	require.NoError(t, staged.Save(l.Config.Dir))
	require.NoError(t, l.Start())
	u.Write("1// c{} 1")
	u.Compact()
	cells := stored(t, d, table.Values, []byte{keys.KindValues})
	require.Len(t, cells, 1)
	require.True(t, staged.Activated().IsCurrent(keys.ForValues, table.Sealed(cells[0].Value)))
}

func TestRecoveringWithAnOlderRingLosesNothing(t *testing.T) {
	t.Parallel()
	for name, delay := range map[string]string{"before resealing": "1h", "after it": "1ms"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := startInMemory(t, append(suite.LazyStore(), "--encrypt-values", "--reseal-delay="+delay)...)
			u := l.User(t, "app")
			first, err := keys.LoadRing(l.Config.Dir)
			require.NoError(t, err)
			staged, err := first.Staged()
			require.NoError(t, err)
			u.UseRing(l.Config.Dir, staged.Activated())
			suite.Eventually(t, func() bool {
				use := u.Status().Encryption
				return use.Since > 0 && (delay == "1h" || use.OldestNeeded == 1)
			})
			u.Write("1// c{} 1")
			l.stop(t, true)

			require.NoError(t, first.Save(l.Config.Dir))
			_, err = tryRebuild(t, l.Local, 0)
			require.ErrorContains(t, err, "sealed with key 1, which the key ring lacks")

			require.NoError(t, staged.Save(l.Config.Dir))
			rebuild(t, l.Local, 0)
			require.Equal(t, "1// c{.app=app} 1\n", u.Fetch("c{}"))
			cells := stored(t, l.deployment, table.Values, []byte{keys.KindValues})
			require.Len(t, cells, 1)
			require.True(t, staged.Activated().IsCurrent(keys.ForValues, table.Sealed(cells[0].Value)))
		})
	}
}
