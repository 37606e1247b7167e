package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
)

// BenchmarkInfluxWrite posts batches of 5,000 lines with ten fields each.
func BenchmarkInfluxWrite(b *testing.B) {
	for _, times := range []struct {
		name string
		step int // nanoseconds from one line to the next
	}{{"whole microseconds", 1000}, {"nanoseconds", 1001}} {
		b.Run(times.name, func(b *testing.B) {
			u := suite.Standalone(b).User(b, "app")
			var batch strings.Builder
			for i := range 5000 {
				fmt.Fprintf(&batch, "cpu,host=h%d a=1,b=2,c=3,d=4,e=5,f=6,g=7,h=8,i=9,j=10 %d\n", i%100, 1767225600_000000000+i*times.step)
			}
			b.SetBytes(int64(batch.Len()))
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, u.Influx("/write?db=bench", batch.String()))
			}
		})
	}
}
