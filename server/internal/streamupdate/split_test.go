package streamupdate

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

func TestSplit(t *testing.T) {
	parts, err := split([]byte("# note\r\nUPDATE b\n1// x{} 1\n\n=2// 2\nUPDATE c\n3// y{} 3"), "a")
	require.NoError(t, err)
	require.Equal(t, []part{{token: "a"}, {"b", []byte("\n\n1// x{} 1\n\n=2// 2\n"), 2}, {"c", []byte("\n3// y{} 3\n"), 1}}, parts)
	_, err = split([]byte("1// x{} 1\nUPDATE b\n=2// 2"), "a")
	require.ErrorContains(t, err, "needs a series, written class{labels}) on line 3")
}

func FuzzSplit(f *testing.F) {
	f.Add([]byte("1// x{} 1\nUPDATE b\n2// y{}{a=b} 'x'\n=3// T"))
	f.Fuzz(func(t *testing.T, frame []byte) {
		parts, err := split(frame, "a")
		if err != nil {
			return
		}
		lines, size := len(parts)-1, 0
		for _, p := range parts {
			lines, size = lines+p.points, size+len(p.lines)
		}
		for all := gts.NewLines(bytes.NewReader(frame), -1); all.Next(); {
			lines--
		}
		require.Zero(t, lines)
		require.LessOrEqual(t, size, len(frame)+1)
	})
}
