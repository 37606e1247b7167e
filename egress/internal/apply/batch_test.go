package apply

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

func FuzzBatch(f *testing.F) {
	f.Add("1// a{x=1,y=2}{u=c} 1\n=2/1:2/3 'b'\n// b{} T\n3// a{y=2,x=1} hex:00")
	f.Add("=1// 1")
	f.Fuzz(func(t *testing.T, text string) {
		b := newBatch("app", func() int64 { return 0 })
		lines := 0
		_ = b.read(gts.NewLines(strings.NewReader(text), -1), func(*gts.Points) error { // a mistake leaves the lines before it
			lines++
			return nil
		})
		points := 0
		for _, input := range b.inputs {
			points += input.Points.Len()
		}
		require.Equal(t, lines, points)
	})
}
