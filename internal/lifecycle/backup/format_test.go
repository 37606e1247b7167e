package backup

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// small returns a backup as its header and its frames.
func small(tb testing.TB, ring *keys.Ring) (parts [][]byte) {
	var out bytes.Buffer
	w, err := newWriter(&out, ring, magic, format.Latest)
	require.NoError(tb, err)
	messages := []proto.Message{
		&proto.BackupStart{Time: 5}, &proto.Control{Revoked: new("x")}, &proto.BackedUp{}, &proto.BackupEnd{Series: 2, Points: 3},
	}
	for i, m := range messages {
		parts = append(parts, bytes.Clone(out.Next(out.Len())))
		require.NoError(tb, w.write(byte(frameStart+i), m))
	}
	return append(parts, out.Bytes())
}

func TestAnyDamageIsNoticed(t *testing.T) {
	ring, other := keys.NewRing(), keys.NewRing()
	parts := small(t, ring)
	whole := slices.Concat(parts...)
	var resealed bytes.Buffer
	require.NoError(t, Reseal(&resealed, other, bytes.NewReader(whole), ring))
	summary, err := Check(&resealed, other, ignoreGap)
	require.NoError(t, err)
	require.Equal(t, contract.BackupSummary{Time: 5, Series: 2, Points: 3}, summary)

	damaged := [][]byte{
		append(slices.Clone(whole), 0),
		slices.Concat(parts[0], parts[1], parts[3], parts[4]),
		slices.Concat(append(parts[:4:4], small(t, ring)[4])...),
	}
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		damaged = append(damaged, flipped, whole[:i])
	}
	for _, file := range damaged {
		_, err := Check(bytes.NewReader(file), ring, ignoreGap)
		require.ErrorIs(t, err, fault.Invalid)
	}
	whole[len(parts[0])+len(parts[1])+30] ^= 1
	_, err = Check(bytes.NewReader(whole), ring, ignoreGap)
	require.ErrorContains(t, err, fmt.Sprint("from byte ", len(parts[0])+len(parts[1])))
}

func FuzzFrames(f *testing.F) {
	ring := keys.NewRing()
	f.Add(byte(frameSeries), slices.Concat(small(f, keys.NewRing())...))
	f.Fuzz(func(t *testing.T, kind byte, data []byte) {
		_, err := Check(bytes.NewReader(data), ring, ignoreGap)
		require.ErrorIs(t, err, fault.Invalid)
		if m, err := decode(kind, frameStart, data); err == nil {
			require.NotNil(t, m)
		}
	})
}

func ignoreGap(Gap) error { return nil }
