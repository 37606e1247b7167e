package follow

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/keys"
)

func FuzzDecodePosition(f *testing.F) {
	f.Add(newPosition("log", 3, []int64{0, 1 << 40}).encode())
	f.Fuzz(func(t *testing.T, plain []byte) {
		p, ok := decodePosition(plain)
		if !ok {
			return
		}
		again, ok := decodePosition(p.encode())
		require.True(t, ok)
		require.Equal(t, p, again)
	})
}

func TestAPositionMustLieInThePast(t *testing.T) {
	end := newPosition("b", 1, []int64{5, 5})
	require.True(t, end.precedes(end))
	require.True(t, newPosition("b", 1, []int64{5, 0}).precedes(end))
	require.True(t, newPosition("a", 0, []int64{9, 9, 9}).precedes(end), "the topics were replaced")
	require.False(t, newPosition("b", 1, []int64{0, 6}).precedes(end), "the log is an older copy")
	require.False(t, newPosition("a", 1, []int64{0, 0}).precedes(end), "it is another deployment with the same keys")
}

func TestAVersionGoesByThePartitionsOfItsTime(t *testing.T) {
	p := newPosition("a", 2, []int64{10, 20, 30})
	require.Equal(t, keys.Layout{Epoch: 2}.Delta(20), p.version(keys.ID{Labels: 7}))
}

func TestAPartReachesJustThePartitionsOfItsSeries(t *testing.T) {
	for partitions := 1; partitions <= 12; partitions++ {
		for count := uint64(1); count <= 12; count++ {
			for index := range count {
				p := part{index: index, count: count}
				holding := make([]bool, partitions)
				for labels := range uint64(12 * 12) {
					if id := (keys.ID{Labels: labels}); p.has(id) {
						holding[keys.Layout{Partitions: int32(partitions)}.Partition(id)] = true
					}
				}
				for partition, holds := range holding {
					require.Equal(t, holds, p.reaches(partition, partitions), "%+v, partition %d of %d", p, partition, partitions)
				}
			}
		}
	}
}
