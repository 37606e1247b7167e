package pebbletable

import (
	"log/slog"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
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
		cell, _, err := parseKey(key, nil)
		if err != nil {
			require.ErrorIs(t, err, fault.Corrupt)
			return
		}
		require.Equal(t, key, appendKey(nil, table.Family(key[0]), &cell))
	})
}
