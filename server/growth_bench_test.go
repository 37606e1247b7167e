//go:build unix

package server_test

import (
	"context"
	"flag"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
)

var growthFrom = flag.Int("growth-from", 400, "the smaller of the two sizes that the Growth benchmarks compare")

// costs holds the CPU time of each phase of a job.
type costs map[string]time.Duration

// measure adds to a phase the CPU time that the process takes while do runs.
func (c costs) measure(b *testing.B, phase string, do func()) {
	cpu := func() time.Duration {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	runtime.GC()
	before := cpu()
	do()
	c[phase] += cpu() - before
}

// reportGrowth runs a job at one size and at ten times that, and reports each phase's cost at the larger, and the ratio.
func reportGrowth(b *testing.B, job func(size int) costs) {
	for b.Loop() {
		small, large := job(*growthFrom), job(10**growthFrom)
		for phase := range large {
			b.ReportMetric(large[phase].Seconds(), phase+"-cpu-s")
			b.ReportMetric(float64(large[phase])/float64(small[phase]), phase+"-ratio")
		}
	}
	b.ReportMetric(0, "ns/op")
}

// pointsAt returns the lines of a series with so many points, a step apart.
func pointsAt(series string, points int, step int64) string {
	var lines strings.Builder
	fmt.Fprintf(&lines, "0// %s 0\n", series)
	for i := int64(1); i < int64(points); i++ {
		fmt.Fprintf(&lines, "=%d// %d\n", i*step, i%97)
	}
	return lines.String()
}

// BenchmarkGrowthOfRangeDeletes deletes every tenth of the points of one series, one request after another. "delete" is the
// requests and all sweeping, "read" twenty fetches of what is left, and "restart" a start, which sweeps them all again.
func BenchmarkGrowthOfRangeDeletes(b *testing.B) {
	for _, shape := range []struct {
		name string
		step time.Duration
	}{{"in one row", time.Millisecond}, {"a row each", 144 * time.Minute}} {
		b.Run(shape.name, func(b *testing.B) {
			reportGrowth(b, func(deletes int) costs { return rangeDeletes(b, deletes, shape.step.Microseconds()) })
		})
	}
}

func rangeDeletes(b *testing.B, deletes int, step int64) costs {
	l := suite.Standalone(b)
	u := l.User(b, "app")
	u.Write(pointsAt("c{}", 10*deletes, step))
	u.Compact()
	awaitSwept := func() {
		require.NotEmpty(b, u.Fetch("c{}", "count", "1")) // the Store has then applied every delete
		for suite.Metric(b, l.Servers, "weft_store_pending_sweeps") > 0 {
			time.Sleep(250 * time.Millisecond)
		}
	}

	c := costs{}
	c.measure(b, "delete", func() {
		for i := range int64(deletes) {
			u.Delete("c{}", gts.Span{First: 10 * i * step, Last: 10*i*step + 1})
		}
		awaitSwept()
	})
	c.measure(b, "read", func() {
		for range 20 {
			require.Equal(b, 9*deletes, strings.Count(u.Fetch("c{}"), "\n"))
		}
	})
	require.NoError(b, l.Stop())
	c.measure(b, "restart", func() {
		require.NoError(b, l.Start())
		awaitSwept()
	})
	require.NoError(b, l.Stop())
	return c
}

// BenchmarkGrowthOfBlocks writes 20,000 series in an app that has blocks with regular expressions. "new" is their first write, and
// "known" ten more, each after another block. "over-none" compares those, with the most blocks, to the same in an app without any.
func BenchmarkGrowthOfBlocks(b *testing.B) {
	for _, shape := range []struct{ name, selector string }{
		{"prefix", "~.*{user~u%d-.*}"}, {"inside", "~.*{user~[a-z]*-%d-[a-z]*}"},
	} {
		b.Run(shape.name, func(b *testing.B) {
			without := blockedWrites(b, 0, shape.selector)
			var last costs
			reportGrowth(b, func(size int) costs {
				last = blockedWrites(b, size/2, shape.selector)
				return last
			})
			for phase := range last {
				b.ReportMetric(float64(last[phase])/float64(without[phase]), phase+"-over-none")
			}
		})
	}
}

func blockedWrites(b *testing.B, blocks int, selector string) costs {
	l := suite.Standalone(b, "--deadline=5m")
	u := l.User(b, "app")
	made := 0
	addBlocks := func(n int) {
		var last receipt.Receipt
		for range n {
			made++
			last = u.Erase(contract.ErasureRequest{Selector: fmt.Sprintf(selector, made), Block: true, All: true})
		}
		if n > 0 {
			u.Purged(last)
		}
	}
	var lines strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&lines, "1// c{user=someone%d} 1\n", i)
	}

	c := costs{}
	addBlocks(blocks)
	c.measure(b, "new", func() { u.Write(lines.String()) })
	for range 10 {
		addBlocks(min(blocks, 1))
		c.measure(b, "known", func() { u.Write(lines.String()) })
	}
	require.NoError(b, l.Stop())
	return c
}

// BenchmarkErasureBesideRangeDeletes times an erasure of 64 series from request to purged, while another app writes 64 series
// and deletes a few points of them 20 times a second. Before that it has made ten times -growth-from deletes at full speed.
func BenchmarkErasureBesideRangeDeletes(b *testing.B) {
	for b.Loop() {
		alone, beside := timeErasure(b, 0), timeErasure(b, 10**growthFrom)
		b.ReportMetric(alone.Seconds(), "alone-s")
		b.ReportMetric(beside.Seconds(), "beside-s")
	}
	b.ReportMetric(0, "ns/op")
}

func timeErasure(b *testing.B, deletes int) time.Duration {
	l := suite.Standalone(b)
	u, other := l.User(b, "app"), l.User(b, "other")
	var fresh strings.Builder
	for i := range 64 {
		u.Write(pointsAt(fmt.Sprintf("c{user=ada,n=%d}", i), 1000, 1000))
		other.Write(pointsAt(fmt.Sprintf("c{n=%d}", i), 10_000, 1000))
		fmt.Fprintf(&fresh, "NOW// c{n=%d} 1\n", i)
	}
	u.Compact()
	for i := range int64(deletes) {
		other.Delete("c{n=0}", gts.Span{First: 2000 * i, Last: 2000*i + 1})
	}

	ctx, stop := context.WithCancel(b.Context())
	var load sync.WaitGroup
	load.Go(func() {
		for i := int64(0); ctx.Err() == nil; i++ {
			lines := strings.ReplaceAll(fresh.String(), "NOW", fmt.Sprint(10_000_000+i))
			assert.NoError(b, other.Writer().Update(b.Context(), strings.NewReader(lines)))
			if deletes > 0 {
				_, err := other.Try("delete", "c{}", suite.Range(gts.Span{First: 1000 * i, Last: 1000*i + 1})...)
				assert.NoError(b, err)
			}
			time.Sleep(50 * time.Millisecond)
		}
	})
	time.Sleep(3 * time.Second)

	began := time.Now()
	_, err := u.Reader().AwaitPurged(b.Context(), u.Erase(contract.ErasureRequest{Selector: "~.*{user=ada}"}), nil)
	took := time.Since(began)
	stop()
	load.Wait()
	require.NoError(b, err)
	require.NoError(b, l.Stop())
	return took
}
