package server_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// withRing returns an empty server that is not started yet.
func withRing(t *testing.T, ring *keys.Ring, flags ...string) *suite.Local {
	l := suite.NewLocal(t, flags...)
	require.NoError(t, os.MkdirAll(l.Config.Dir, 0o700))
	require.NoError(t, ring.Save(l.Config.Dir))
	return l
}

func TestBackupsEndTheSameInAnyOrder(t *testing.T) {
	t.Parallel()
	story := suite.TakeThreeBackups(t, "app")
	for _, order := range []string{"012", "021", "102", "120", "201", "210"} {
		l := withRing(t, story.Ring)
		require.NoError(t, l.Start())
		u := l.User(t, "app")
		story.Restore(u, order)
		story.Check(u)
		require.NoError(t, l.Stop())
	}
}

func TestErasuresAndRestoresFollowAModel(t *testing.T) {
	t.Parallel()
	for seed := range 4 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			ring := keys.NewRing()
			suite.RestoreModel(t, seed, 25, 3, func() *suite.Target {
				if seed%2 == 1 {
					ring = keys.NewRing()
				}
				l := withRing(t, ring)
				require.NoError(t, l.Start())
				return &l.Target
			})
		})
	}
}

func TestAReceiptVerifiesAgainstABackupFromBeforeItsLastState(t *testing.T) {
	t.Parallel()
	l, hold := held(t)
	u := l.User(t, "app")
	u.Write("1// c{} 1")
	hold.Store(true)
	hidden := u.Erase(contract.ErasureRequest{Selector: "c{}"})
	file := u.Backup()
	hold.Store(false)
	purged := u.Purged(hidden)

	v := sibling(t, l).User(t, "app")
	v.Restore(file)
	v.Verifies(hidden, purged, v.Purged(hidden))
}

func TestAnOlderCopyOfADeploymentLearnsItsErasuresFromABackup(t *testing.T) {
	t.Parallel()
	l := startInMemory(t)
	u := l.User(t, "app")
	u.Write("1// c{user=ada} 1\n1// c{user=bob} 2")
	older := l.snapshot()
	r := u.Purged(u.Erase(contract.ErasureRequest{Selector: "c{user=ada}"}))
	file := u.Backup()
	require.NoError(t, l.Stop())

	l.disk = older
	require.NoError(t, l.Start())
	u.Write("// c{user=ada} 3")
	require.Equal(t, 1, u.Restore(file).Reapplied)
	require.Equal(t, "2 3", u.Values("c{}"))
	u.Verifies(r, u.Purged(receipt.Receipt{ID: r.ID}))
}

func TestAnErasureDuringARestoreMissesNothing(t *testing.T) {
	t.Parallel()
	_, u, next := hooked(t)
	u.Write("1// c{user=ada} 1")
	file := u.Backup()
	u.Delete("c{}", gts.AllTime())

	erased := make(chan receipt.Receipt, 1)
	next(func(proceed func() error) error { // the restore has looked for erasures, and is about to publish its points
		go func() {
			r, err := u.Writer().Erase(t.Context(), contract.ErasureRequest{Selector: "c{user=ada}", End: new(contract.Time(5))})
			assert.NoError(t, err)
			erased <- r
		}()
		suite.Eventually(t, func() bool { return len(u.Chain()) > 0 })
		time.Sleep(100 * time.Millisecond) // for an erasure that does not wait to get ahead
		return proceed()
	})
	u.Restore(file)
	r := <-erased
	require.Empty(t, u.Fetch("c{}"))
	u.Purged(r)
}
