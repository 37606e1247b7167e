package frameworks_test

import (
	"fmt"
	"testing"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// BenchmarkFrameworks runs on 400 series of 3,600 points, one every 10 s and newest first, as a fetch gives them.
func BenchmarkFrameworks(b *testing.B) {
	const count, points = 400, 3600
	all := make([]*ws.Series, count)
	for k := range all {
		all[k] = &ws.Series{Metadata: ws.Metadata{Class: "cpu", Labels: gts.Labels{{Key: "host", Value: fmt.Sprint(k)}, {Key: "rack", Value: fmt.Sprint(k % 10)}}}}
		for i := range int64(points) {
			all[k].Append(ws.NewPoint(1_700_000_000e6+i*10e6, ws.DoubleScalar(float64(i*7919%1000)/8)))
		}
	}
	r := runner(b)
	for _, c := range [][2]string{
		{"mean-1m", "[ [ $in bucketizer.mean 0 1 m 0 ] BUCKETIZE [ 'rack' ] reducer.mean ] REDUCE"},
		{"mean-5m", "[ [ $in bucketizer.mean 0 5 m 0 ] BUCKETIZE [ 'rack' ] reducer.sum ] REDUCE"},
		{"max-1m", "[ [ $in bucketizer.max 0 1 m 0 ] BUCKETIZE [ 'rack' ] reducer.max ] REDUCE"},
		{"reduce-raw", "[ $in [ 'rack' ] reducer.max ] REDUCE"},
		{"map-mul", "[ $in 2.0 mapper.mul 0 0 0 ] MAP"},
		{"map-mean-1000", "[ $in mapper.mean 1000 0 0 ] MAP"},
	} {
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				for _, g := range all {
					g.Sort()
					g.Reverse()
				}
				b.StartTimer()
				run(r, ws.ListOf(all), c[1])
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/(count*points), "ns/point")
		})
	}
}
