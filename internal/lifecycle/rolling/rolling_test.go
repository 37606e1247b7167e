package rolling

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
)

func TestOnlyQuietPartitionsThatHaveHadRecordsAreWrittenTo(t *testing.T) {
	const quiet, busy = 0, 1 // and the third has never had a record
	d := deploytest.New(t, 3)
	r := &Roller{Log: d.Log, Ring: d.Ring, Deadline: d.Deadline}
	write := func(partition int32) {
		records := []log.Record{r.emptyRecord(log.Data, partition, 0), r.emptyRecord(log.Metadata, partition, 0)}
		require.NoError(t, d.Log.Append(t.Context(), records))
	}
	write(quiet)
	var seen log.Offsets
	for range 4 {
		write(busy)
		var err error
		seen, err = r.writeToQuiet(t.Context(), seen)
		require.NoError(t, err)
	}
	ends, err := d.Log.Ends(t.Context())
	require.NoError(t, err)
	require.Equal(t, []int64{1 + 3, 4, 0}, ends[log.Data])
	require.Equal(t, []int64{1 + 3, 4, 0}, ends[log.Metadata])
}
