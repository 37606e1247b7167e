package cluster

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPowerCutTakesOnlyWhatWasNotSynced(t *testing.T) {
	const synced, unsynced = 10_000, 100_000
	// The kernel may write the bytes by itself at any moment, but not every time.
	for range 5 {
		node := &Node{Site: Site{Dir: t.TempDir()}}
		file, err := os.Create(filepath.Join(node.Dir, "log"))
		require.NoError(t, err)
		_, err = file.Write(make([]byte, synced))
		require.NoError(t, errors.Join(err, file.Sync()))
		_, err = file.Write(make([]byte, unsynced))
		require.NoError(t, errors.Join(err, file.Close()))

		lost, err := node.CutPower()
		if errors.Is(err, errors.ErrUnsupported) {
			t.Skip("this file system does not say what has reached the disk")
		}
		require.NoError(t, err)
		info, err := os.Stat(file.Name())
		require.NoError(t, err)
		require.EqualValues(t, synced+unsynced-lost, info.Size())
		require.GreaterOrEqual(t, info.Size(), int64(synced))
		if lost > 0 {
			return
		}
	}
	t.Fatal("nothing was ever lost")
}
