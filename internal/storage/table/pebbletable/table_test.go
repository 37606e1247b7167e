package pebbletable

import (
	"log/slog"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/disk/disktest"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/tabletest"
)

func open(t *testing.T, fs vfs.FS) table.Table {
	opened, err := Open(fs, "table", table.NewMetrics(nil), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return opened
}

func TestIsATable(t *testing.T) {
	tabletest.Run(t, func(t *testing.T) table.Table { return open(t, vfs.NewMem()) })
}

func TestSyncSurvivesACrash(t *testing.T) {
	fs := vfs.NewCrashableMem()
	before := open(t, fs)
	defer before.Close()
	require.NoError(t, before.Put(t.Context(), table.Values, []table.Cell{{Row: []byte("a"), Value: []byte("synced")}}))
	require.NoError(t, before.Sync(t.Context()))
	after := open(t, fs.CrashClone(vfs.CrashCloneCfg{}))
	defer after.Close()
	scanner := after.Scan(t.Context(), table.Scan{Family: table.Values, Ranges: []table.Range{table.Row([]byte("a"))}})
	defer scanner.Close()
	cell, err := scanner.Next()
	require.NoError(t, err)
	require.Equal(t, "synced", string(cell.Value))
}

func FuzzParseKey(f *testing.F) {
	f.Add(appendKey(nil, table.Values, &table.Cell{Row: []byte{0, 1, 0xff}, Qualifier: []byte{0}, Version: 9}))
	f.Fuzz(func(t *testing.T, key []byte) {
		cell, err := parseKey(key, nil)
		if err != nil {
			require.ErrorIs(t, err, fault.Corrupt)
			return
		}
		require.Equal(t, key, appendKey(nil, table.Family(key[0]), &cell))
	})
}

func TestADamagedFileIsNamedUntilItIsPutBack(t *testing.T) {
	fs := vfs.NewMem()
	tb := open(t, fs).(*Table)
	defer tb.Close()
	tb.stopBackground()
	require.NoError(t, tb.Put(t.Context(), table.Values, []table.Cell{{Row: []byte("a"), Value: []byte("some points")}}))
	require.NoError(t, tb.Sync(t.Context()))
	name := tb.liveFiles()[0]
	content, err := fs.UnsafeGetFileDataBuffer("table/" + name)
	require.NoError(t, err)

	read := func() {
		scan := table.Scan{Family: table.Values, Ranges: []table.Range{table.Row([]byte("a"))}}
		err := table.Each(t.Context(), tb, scan, func(table.Cell) error { return nil })
		require.ErrorIs(t, err, fault.Corrupt)
		require.NotContains(t, err.Error(), "\n")
	}
	scrub := func() { tb.scrub(t.Context(), tb.liveFiles()) }
	for _, find := range []func(){read, scrub} {
		content[10] ^= 1
		find()
		tb.scrub(t.Context(), tb.damage.names())
		require.Len(t, tb.Problems(), 1)
		require.ErrorContains(t, tb.Problems()[0], name+" is damaged")

		content[10] ^= 1
		tb.scrub(t.Context(), tb.damage.names())
		require.Empty(t, tb.Problems())
	}

	tb.damage.add("999999.sst")
	tb.scrub(t.Context(), tb.damage.names())
	require.Empty(t, tb.Problems(), "the table does not use that file")
}

func TestACompactionGoesInSlices(t *testing.T) {
	var files []pebble.SSTableInfo
	for _, last := range "hgfeedddcba" {
		file := pebble.SSTableInfo{}
		file.Size = sliceBytes / 2
		file.Largest.UserKey = []byte{byte(last)}
		files = append(files, file)
	}
	require.Equal(t, [][]byte{[]byte("c"), []byte("d"), []byte("e"), []byte("g")}, sliceEnds(files, []byte("a"), []byte("g")))
}

func TestACompactionThatDoesNotFitFailsAndLeavesItsSpace(t *testing.T) {
	fs := disktest.New(1 << 20)
	tb := open(t, fs)
	defer tb.Close()
	noise := rand.NewChaCha8([32]byte{})
	for _, rows := range []string{"ac", "bd"} {
		for _, row := range []byte(rows) {
			value := make([]byte, 150<<10)
			_, _ = noise.Read(value)
			require.NoError(t, tb.Put(t.Context(), table.Values, []table.Cell{{Row: []byte{row}, Value: value}}))
		}
		require.NoError(t, tb.Sync(t.Context()))
	}
	require.ErrorIs(t, tb.Compact(t.Context()), fault.Unavailable)
	require.NoError(t, tb.Delete(t.Context(), table.Values, []table.Cell{{Row: []byte("a")}, {Row: []byte("b")}, {Row: []byte("c")}}))
	require.NoError(t, tb.Sync(t.Context()))
	require.Eventually(t, func() bool { return tb.Compact(t.Context()) == nil }, time.Minute, time.Millisecond)
}
