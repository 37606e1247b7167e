package record

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
)

func TestASealerLeavesEarlierRecordsWholeAtAnySize(t *testing.T) {
	ring := keys.NewRing()
	var sealer Sealer
	var payloads [][]byte
	var records []log.Record
	for i, size := range []int{1, 60, 61, 2 * keptBytes, 256, 257, densePointsBytes - 1, densePointsBytes, 8} {
		payloads = append(payloads, bytes.Repeat([]byte{byte(i)}, size))
		records = append(records, sealer.Seal(ring, Points, 0, payloads[i]))
	}
	for i, r := range records {
		opened, err := Open(ring, r)
		require.NoError(t, err)
		require.Equal(t, payloads[i], opened.Payload)
	}
}
