package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/dev/gtstest"
)

// probeInterval is how often a probe sends a request, whether or not the last has been answered.
const probeInterval = 100 * time.Millisecond

// probe measures what a steady client feels.
type probe struct {
	// mu guards requests while it runs.
	mu       sync.Mutex
	requests []probed
}

type probed struct {
	began, ended time.Time
	err          error
}

// run sends requests until ctx ends, and returns once all have ended.
func (p *probe) run(ctx context.Context, request func() error) {
	var open sync.WaitGroup
	for wait.Sleep(ctx, probeInterval) {
		open.Go(func() {
			began := time.Now()
			err := request()
			p.mu.Lock()
			defer p.mu.Unlock()
			p.requests = append(p.requests, probed{began, time.Now(), err})
		})
	}
	open.Wait()
}

func (p *probe) report(b *testing.B, of string) {
	var refused, longest time.Duration
	var reason error
	for _, r := range p.requests {
		longest = max(longest, r.ended.Sub(r.began))
		if r.err != nil {
			refused += probeInterval
			reason = r.err
		}
	}
	b.ReportMetric(refused.Seconds(), "s-refused-"+of)
	b.ReportMetric(longest.Seconds(), "s-longest-"+of)
	if reason != nil {
		b.Logf("%s: %.300v", of, reason)
	}
}

// backAfter returns how long after a moment the last request ended that had begun before it, or that was refused.
func (p *probe) backAfter(moment time.Time) (after time.Duration) {
	for _, r := range p.requests {
		if r.began.Before(moment) || r.err != nil {
			after = max(after, r.ended.Sub(moment))
		}
	}
	return after
}

// BenchmarkOutages makes each fault once, on daemons with their default settings. It reports for how many seconds writes and
// reads were refused, and the longest that one took. Every request touches every partition and every region.
func BenchmarkOutages(b *testing.B) {
	n := startNodes(b, false)
	c := startChaos(n.newCluster(shared.plainBinary), n, nil, 2)
	u := c.User(b, "probe")
	var lines strings.Builder
	for i := range 64 {
		fmt.Fprintf(&lines, "1// c{n=%d} 1\n", i)
	}
	u.Write(lines.String())
	u.Compact()
	write := func() error { return u.Writer().Update(b.Context(), strings.NewReader(lines.String())) }
	read := func() error {
		_, err := u.Try("fetch", "c{}", "end", "1", "count", "1")
		return err
	}

	r := gtstest.Rand(*seed)
	for _, f := range faults() {
		var writes, reads probe
		var recovered time.Time
		rewinds := c.storeMetric("weft_store_rewinds_total")
		probing, stop := context.WithCancel(b.Context())
		var tasks sync.WaitGroup
		tasks.Go(func() { writes.run(probing, write) })
		tasks.Go(func() { reads.run(probing, read) })
		tasks.Go(func() { recovered = n.whenHBaseRecovers(probing) })

		f.make(c, r)
		c.start()
		c.progress()
		time.Sleep(2 * time.Second)
		stop()
		tasks.Wait()

		rewinds = max(0, c.storeMetric("weft_store_rewinds_total")-rewinds) // a Store that starts again counts from 0
		b.Run(f.name, func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			writes.report(b, "writes")
			reads.report(b, "reads")
			b.ReportMetric(rewinds, "rewinds")
			if !recovered.IsZero() {
				b.ReportMetric(reads.backAfter(recovered).Seconds(), "s-after-HBase")
			}
		})
	}
	require.Empty(b, c.finish())
}

// whenHBaseRecovers returns when a master next says that it has dealt with a server's loss, or zero if ctx ends first.
func (n *nodes) whenHBaseRecovers(ctx context.Context) time.Time {
	recoveries := func() (count int) {
		for _, master := range n.Masters {
			text, _ := os.ReadFile(master.Log) // which has every run of it
			count += bytes.Count(text, []byte("state=SUCCESS; ServerCrashProcedure"))
		}
		return count
	}
	for before := recoveries(); wait.Sleep(ctx, probeInterval); {
		if recoveries() > before {
			return time.Now()
		}
	}
	return time.Time{}
}
