package erasure

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
)

func TestAtFormatOneErasuresAreOnlySeenThrough(t *testing.T) {
	f := newFixture(t)
	f.ledger.format = format.At(format.One)
	f.Write("c{}", 1)
	request := contract.ErasureRequest{Selector: "c{}", Block: true}

	before := f.Ends()
	_, err := f.eraser.Erase(t.Context(), f.caller(), request)
	require.ErrorIs(t, err, fault.Conflict)
	require.ErrorContains(t, err, "weft upgrade")
	err = f.ledger.withdraw(t.Context(), "unknown")
	require.ErrorIs(t, err, fault.Unavailable)
	require.NotErrorIs(t, err, fault.Conflict, "which would say that it is recorded")
	require.Equal(t, before, f.Ends())

	f.enter("begun")
	f.Clock.Advance(takeoverDeadlines * f.Deadline)
	require.NoError(t, f.pass(receipt.Requested))
	require.Equal(t, receipt.Hidden, f.state("begun"))

	f.ledger.format.Raise(format.Two)
	require.Equal(t, receipt.Hidden, f.erase(request).State)
}
