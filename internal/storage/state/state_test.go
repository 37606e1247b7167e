package state

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/proto"
)

func FuzzDecodeState(f *testing.F) {
	f.Add(Encode(&proto.Checkpoint{Offset: 7, Fence: 3}))
	f.Add([]byte{1})
	f.Fuzz(func(t *testing.T, value []byte) {
		var first, second proto.Checkpoint
		if err := Decode(table.Cell{Value: value}, &first); err != nil {
			require.ErrorIs(t, err, fault.Corrupt)
			return
		}
		require.NoError(t, Decode(table.Cell{Value: Encode(&first)}, &second))
		require.Equal(t, first, second)
	})
}
