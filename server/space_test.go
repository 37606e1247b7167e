package server_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/disk/disktest"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/server"
)

// requireProblem waits until /ready and the status name a problem, with which the server goes on serving.
func requireProblem(t *testing.T, l *suite.Local, phrase string) {
	t.Helper()
	suite.Eventually(t, func() bool {
		_, err := suite.Get(t.Context(), l.URL(), "/ready")
		return err != nil && strings.Contains(err.Error(), phrase)
	})
	_, err := suite.Get(t.Context(), l.URL(), "/ready?serving")
	require.NoError(t, err)
	require.Contains(t, strings.Join(statusOf(t, l).Problems, "\n"), phrase)
}

func requireNoProblem(t *testing.T, l *suite.Local) {
	t.Helper()
	suite.Eventually(t, func() bool {
		_, err := suite.Get(t.Context(), l.URL(), "/ready")
		return err == nil && len(statusOf(t, l).Problems) == 0
	})
}

func statusOf(t *testing.T, l *suite.Local) (status contract.Status) {
	require.NoError(t, l.User(t, "ops").Reader().JSON(t.Context(), "status", nil, &status))
	return status
}

// writeNoise gives each of some series of the class bulk so many points of 48 KiB, which do not compress.
func writeNoise(u suite.User, series, points int) {
	noise := rand.NewChaCha8([32]byte{})
	value := make([]byte, 48<<10)
	for i := range series * points {
		_, _ = noise.Read(value)
		u.Write(fmt.Sprintf("%d// bulk{n=%d} b64:%s", i, i%series, base64.RawURLEncoding.EncodeToString(value)))
	}
}

func TestAFullServerStartsReadsDeletesAndErases(t *testing.T) {
	t.Parallel()
	small := disktest.New(32 << 20)
	l := suite.NewLocal(t)
	l.Prepare = func(s *server.Server) { s.FS = small }
	require.NoError(t, l.Start())
	u := l.User(t, "app")
	u.Write("1// kept{} 1\n1// erased{} 1")
	writeNoise(u, 1, 100)
	u.Compact()

	require.NoError(t, l.Stop())
	pieces, err := small.List(filepath.Join(l.Config.Dir, "reserve"))
	require.NoError(t, err)
	require.Len(t, pieces, 5, "the least reserve has four, and the data needs one")
	small.Fill()
	require.NoError(t, l.Start())
	requireProblem(t, l, "the disk is full")
	require.InDelta(t, 1, metric(t, l, "weft_disk_full"), 0)
	suite.Refused(t, u.Writer().Update(t.Context(), strings.NewReader("2// kept{} 2")), http.StatusServiceUnavailable, "the disk is full")
	require.Equal(t, "1// kept{.app=app} 1\n", u.Fetch("kept{}"))

	u.Purged(u.Erase(contract.ErasureRequest{Selector: "erased{}"}))
	u.Delete("bulk{}", gts.AllTime())
	suite.Eventually(t, func() bool { return statusOf(t, l).TableBytes < 1<<20 })
	require.Equal(t, "1// kept{.app=app} 1\n", u.Fetch("~.*{}"))

	small.Free()
	requireNoProblem(t, l)
	u.Write("2// kept{} 2")
}

func TestADamagedTableFileIsNamedBeforeAReadNeedsIt(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	u := l.User(t, "app")
	writeNoise(u, 9, 1)
	u.Compact()
	require.NoError(t, l.Stop())

	// The middle of the largest file is among the points, which a start does not read.
	paths, err := filepath.Glob(filepath.Join(l.Config.Dir, "table", "*.sst"))
	require.NoError(t, err)
	size := func(path string) int64 {
		info, err := os.Stat(path)
		require.NoError(t, err)
		return info.Size()
	}
	largest := slices.MaxFunc(paths, func(a, b string) int { return cmp.Compare(size(a), size(b)) })
	flip := func() {
		file, err := os.OpenFile(largest, os.O_RDWR, 0)
		require.NoError(t, err)
		defer file.Close()
		var b [1]byte
		_, err = file.ReadAt(b[:], size(largest)/2)
		require.NoError(t, err)
		_, err = file.WriteAt([]byte{^b[0]}, size(largest)/2)
		require.NoError(t, err)
	}
	flip()
	require.NoError(t, l.Start())
	requireProblem(t, l, filepath.Base(largest)+" is damaged")
	flip()
	requireNoProblem(t, l)
}
