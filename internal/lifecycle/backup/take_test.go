package backup

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

func TestABackupSaysWhichFormatItsCellsHave(t *testing.T) {
	f := newFixture(t)
	f.PutPoints(f.Write("a{}").ID, f.Layout.Delta(f.NextOffset()), 10, 20, 30)
	for version, firstByte := range map[format.Number]byte{format.One: 1, format.Two: 0x42} {
		f.taker.format = format.At(version)
		var taken, resealed bytes.Buffer
		f.take(t, &taken)
		require.Equal(t, version, formatOf(taken.Bytes()))

		other := keys.NewRing()
		require.NoError(t, Reseal(&resealed, other, &taken, f.Ring))
		require.Equal(t, version, formatOf(resealed.Bytes()))
		var cells [][]byte
		require.NoError(t, read(&resealed, other, func(_ byte, m proto.Message) error {
			if frame, ok := m.(*proto.BackedUp); ok {
				cells = append(cells, frame.Series[0].Cells...)
			}
			return nil
		}))
		require.NotEmpty(t, cells)
		for _, cell := range cells {
			require.Equal(t, firstByte, cell[0])
		}
	}
}
