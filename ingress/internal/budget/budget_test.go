package budget

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/size"
)

func TestOneAppsWritesLeaveRoomForAnother(t *testing.T) {
	holder := new(memory.Holder)
	b := New("--write-buffer", 8*size.MiB, holder)
	alone := b.Lease("a")
	require.NoError(t, alone.Cover(8<<20-leaseStep))
	require.ErrorIs(t, alone.Cover(9<<20), fault.TooLarge)
	alone.Release()

	var err error
	for err == nil {
		crowd := b.Lease("a")
		err = crowd.Cover(1)
	}
	require.ErrorIs(t, err, fault.Unavailable)
	require.InDelta(t, 7<<20, holder.Bytes(), 2*leaseStep)
	other := b.Lease("b")
	require.NoError(t, other.Cover(900<<10))
}
