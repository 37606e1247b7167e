package admin

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/proto"
)

func TestTheStatusNamesWhatIsMissing(t *testing.T) {
	daemons := []service.Daemon{
		{Role: service.RoleIngress, URL: "here", Problem: "starting"},
		{Role: service.RoleStore, Store: []*proto.PartitionStatus{{Partition: 1}}},
		{Role: service.RoleDirectory, Directory: []*proto.PartitionStatus{{Partition: 0, Series: 5}, {Partition: 2}}},
		{Role: service.RoleDirectory, Directory: []*proto.PartitionStatus{{Partition: 0, Series: 4}}},
	}
	require.Equal(t, []string{
		"the ingress at here: starting", "no egress is up", "no store consumes partitions [0 2]", "no directory holds partitions [1]",
	}, problemsOf(daemons, 3))
	require.Equal(t, map[int32]int64{0: 5, 2: 0}, seriesByPartition(daemons, 3))
}

func TestAProblemIsNamedOnce(t *testing.T) {
	daemons := []service.Daemon{
		{Role: service.RoleIngress, URL: "a", Problems: []string{"no leader"}},
		{Role: service.RoleStore, URL: "b", Problem: "silent", Problems: []string{"no leader", "silent"}},
		{Role: service.RoleEgress, URL: "c", Problems: []string{"silent", "no leader", "a script fails"}},
	}
	require.Equal(t, []string{
		"no leader", "the store at b, the egress at c: silent", "the egress at c: a script fails",
	}, complaintsOf(daemons))
}

func TestAStoresPartitionsAreSummedEvenWithoutTheLog(t *testing.T) {
	store := service.Daemon{Store: []*proto.PartitionStatus{
		{Partition: 0, Applied: 10, Committed: 4, Series: 1, Bytes: 10, Sweeps: 2},
		{Partition: 1, Applied: 7, Committed: 7, Series: 2, Bytes: 20},
	}}
	want := contract.Daemon{Partitions: []int32{0, 1}, Uncommitted: 6, HeadSeries: 3, HeadBytes: 30, PendingSweeps: 2}
	require.Equal(t, want, describeDaemon(store, log.Offsets{}))
	want.Lag = 3
	require.Equal(t, want, describeDaemon(store, log.Offsets{log.Data: {13, 5}}))
}
