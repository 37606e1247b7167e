package peer

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

func reply(tb testing.TB, ring *keys.Ring, request string, outcome error) (all [][]byte) {
	f := replyTo(ring, []byte(request))
	for partition := range int32(3) {
		var frame bytes.Buffer
		if partition < 2 {
			require.NoError(tb, f.write(&frame, frameMessage, &proto.PartitionRequest{Partition: partition}))
		} else {
			require.NoError(tb, f.finish(&frame, outcome))
		}
		all = append(all, frame.Bytes())
	}
	return all
}

func readReply(ring *keys.Ring, request string, frames ...[]byte) (got []int32, err error) {
	f, in := replyTo(ring, []byte(request)), bytes.NewReader(slices.Concat(frames...))
	for {
		var m proto.PartitionRequest
		if more, err := f.read(in, &m); !more {
			return got, err
		}
		got = append(got, m.Partition)
	}
}

func TestAReplyArrivesWholeOrFails(t *testing.T) {
	ring := keys.NewRing()
	whole := reply(t, ring, "request", nil)
	got, err := readReply(ring, "request", whole...)
	require.NoError(t, err)
	require.Equal(t, []int32{0, 1}, got)

	for name, frames := range map[string][][]byte{
		"cut short": whole[:2], "with a gap": {whole[0], whole[2]}, "out of order": {whole[1], whole[0], whole[2]},
		"to another request": reply(t, ring, "earlier", nil), "from a stranger": reply(t, keys.NewRing(), "request", nil),
	} {
		_, err := readReply(ring, "request", frames...)
		require.ErrorIs(t, err, fault.Unavailable, name)
		require.NotErrorIs(t, err, fault.Corrupt, "%s: no stored data is damaged", name)
	}

	_, err = readReply(ring, "request", reply(t, ring, "request", fault.Invalid.Errorf("100%% wrong"))...)
	require.ErrorIs(t, err, fault.Invalid)
	require.EqualError(t, err, "100% wrong")
}

func FuzzFrames(f *testing.F) {
	ring := keys.NewRing()
	f.Add(slices.Concat(reply(f, keys.NewRing(), "", nil)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := readReply(ring, "", data)
		require.Empty(t, got)
		require.ErrorIs(t, err, fault.Unavailable)
	})
}
