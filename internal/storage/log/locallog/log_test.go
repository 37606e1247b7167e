package locallog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/log/logtest"
)

func mustOpen(tb testing.TB, fs vfs.FS, dir string) *Log {
	tb.Helper()
	l, err := Open(Options{FS: fs, Dir: dir, Partitions: logtest.Partitions, SegmentBytes: 1000})
	require.NoError(tb, err)
	return l
}

func TestIsALog(t *testing.T) {
	logtest.Run(t, func(t *testing.T) func() log.Log {
		dir := t.TempDir()
		return func() log.Log { return mustOpen(t, vfs.Default, dir) }
	})
}

func value(offset int64) []byte { return fmt.Appendf(nil, "record %d", offset) }

func fill(tb testing.TB, l *Log, n int64) {
	for from := end(tb, l); n > 0; from, n = from+1, n-1 {
		require.NoError(tb, l.Append(tb.Context(), []log.Record{{Value: value(from)}}))
	}
}

func end(tb testing.TB, l *Log) int64 {
	ends, err := l.Ends(tb.Context())
	require.NoError(tb, err)
	return ends[log.Data][0]
}

func holds(tb testing.TB, l *Log, from, to int64) {
	require.Equal(tb, to, end(tb, l))
	records, err := logtest.Read(tb.Context(), l, log.Data, 0, from, int(to-from))
	require.NoError(tb, err)
	for i, r := range records {
		require.Equal(tb, value(from+int64(i)), r.Value)
	}
}

func TestACrashKeepsWhatWasAcknowledged(t *testing.T) {
	r, fs := gtstest.Rand(1), vfs.NewCrashableMem()
	var trimmed, written int64
	for range 200 {
		l := mustOpen(t, fs, "log")
		holds(t, l, trimmed, written)
		fill(t, l, r.Int64N(60))
		written = end(t, l)
		trimmed += r.Int64N(written - trimmed + 1)
		require.NoError(t, l.Trim(t.Context(), log.Data, 0, trimmed))
		fs = fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: r.IntN(2) * 50, RNG: r})
		require.NoError(t, l.Close())
	}
	names, err := fs.List("log")
	require.NoError(t, err)
	require.Less(t, len(names), 20, "trimmed files must go")
}

// crashed returns the one segment of a log of five records that was not closed, and a way to open a changed copy.
func crashed(tb testing.TB) (segment []byte, open func(tb testing.TB, changed []byte) (*Log, error)) {
	const name = "points-0000000001.log"
	dir := tb.TempDir()
	l := mustOpen(tb, vfs.Default, dir)
	defer l.Close()
	fill(tb, l, 5)
	segment, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(tb, err)
	return segment, func(tb testing.TB, changed []byte) (*Log, error) {
		fs := vfs.NewMem()
		require.NoError(tb, fs.MkdirAll("log", 0o700))
		file, err := fs.Create("log/"+name, vfs.WriteCategoryUnspecified)
		require.NoError(tb, err)
		_, err = file.Write(slices.Clone(changed)) // Under the race detector MemFS scrambles what it is given.
		require.NoError(tb, err)
		return Open(Options{FS: fs, Dir: "log", Partitions: 1})
	}
}

func TestATornTailIsCutAndOtherDamageIsNot(t *testing.T) {
	segment, open := crashed(t)
	lastFrame := len(segment) - frameHeader - 2 - len(value(4))
	for at := range segment {
		flipped := append([]byte(nil), segment...)
		flipped[at] ^= 0x10
		if at < lastFrame {
			_, err := open(t, flipped)
			require.ErrorIs(t, err, fault.Corrupt, "byte %d", at)
			require.ErrorContains(t, err, "points-0000000001.log")
			continue
		}
		for _, torn := range [][]byte{flipped, segment[:at]} {
			l, err := open(t, torn)
			require.NoError(t, err)
			fill(t, l, 2)
			require.NoError(t, l.Close())
			l = mustOpen(t, l.points.options.FS, "log")
			holds(t, l, 0, 6)
			require.NoError(t, l.Close())
		}
	}
}

func TestAMissingSegmentIsNoticed(t *testing.T) {
	fs := vfs.NewMem()
	l := mustOpen(t, fs, "log")
	fill(t, l, 200)
	require.NoError(t, l.Close())
	require.NoError(t, fs.Remove("log/points-0000000002.log"))
	_, err := Open(Options{FS: fs, Dir: "log"})
	require.ErrorIs(t, err, fault.Corrupt)
}

func FuzzOpen(f *testing.F) {
	segment, open := crashed(f)
	f.Add(segment)
	f.Fuzz(func(t *testing.T, changed []byte) {
		l, err := open(t, changed)
		if err != nil {
			require.ErrorIs(t, err, fault.Corrupt)
			return
		}
		holds(t, l, 0, end(t, l))
		require.NoError(t, l.Close())
	})
}

func TestAFileGoesWhicheverPartitionIsTrimmedLast(t *testing.T) {
	l := mustOpen(t, vfs.Default, t.TempDir())
	defer l.Close()
	require.NoError(t, l.Append(t.Context(), []log.Record{{Topic: log.Metadata, Value: value(0)}}))
	fill(t, l, 100)
	require.NoError(t, l.Trim(t.Context(), log.Data, 0, 100))
	require.NoError(t, l.Trim(t.Context(), log.Metadata, 0, 1))
	starts, err := l.Starts(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 100, starts[log.Data][0])
}
