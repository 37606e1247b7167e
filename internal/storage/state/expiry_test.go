package state_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/proto"
)

func TestAStaleStoreCannotMoveTheCutoffsOrTheHorizonBack(t *testing.T) {
	d := deploytest.New(t, 2)
	for _, round := range []*proto.ExpiryRound{{DataOffset: 9, Fence: 4, MetadataOffset: 5}, {DataOffset: 3, Fence: 1, MetadataOffset: 2}} {
		require.NoError(t, state.PutCutoffs(t.Context(), d.Table, d.Layout, 1, round))
		require.NoError(t, state.PutHorizon(t.Context(), d.Table, d.Layout, 1, round, 10))
	}
	expiry, err := state.LoadExpiry(t.Context(), d.Table, d.Layout, 1)
	require.NoError(t, err)
	horizon := proto.Checkpoint{Offset: 10, Fence: 4}
	require.Equal(t, state.Expiry{ValuesCutoff: d.Layout.Packed(8), NamesCutoff: d.Layout.Delta(5), Horizon: horizon}, expiry)

	other, err := state.LoadExpiry(t.Context(), d.Table, d.Layout, 0)
	require.NoError(t, err)
	require.Zero(t, other)
}

// freezingTable freezes its caller once a scan has been read.
type freezingTable struct{ table.Table }

type freezingScanner struct{ table.Scanner }

func (f freezingTable) Scan(ctx context.Context, s table.Scan) table.Scanner {
	return freezingScanner{f.Table.Scan(ctx, s)}
}

func (f freezingScanner) Close() {
	f.Scanner.Close()
	time.Sleep(state.PutTime + time.Second)
}

func TestAWriterThatFreezesAfterItsLookAtTheCutoffDoesNotWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := deploytest.New(t, 1)
		guarded := state.Guarded{Table: freezingTable{d.Table}, Layout: d.Layout}
		err := guarded.Put(t.Context(), table.Meta, []table.Cell{{Row: []byte("m"), Version: 2}})
		require.ErrorIs(t, err, fault.Unavailable)
	})
}
