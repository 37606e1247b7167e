package suite

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	loadWriters = 4
	loadSeries  = 20 // for each writer
)

// Load is writers that count up, each sending a request again until it is acknowledged.
type Load struct {
	User
	// Acknowledged and Refused count requests.
	Acknowledged, Refused atomic.Int64

	stopping atomic.Bool
	running  sync.WaitGroup
	reached  [loadWriters]int
}

// StartLoad starts writing to an app. The writers stop with the test at the latest.
func StartLoad(t *testing.T, d *Target, app string) *Load {
	l := &Load{User: d.User(t, app)}
	t.Cleanup(l.Stop)
	for w := range loadWriters {
		l.running.Go(func() {
			for !l.stopping.Load() {
				var lines strings.Builder
				for s := range loadSeries {
					fmt.Fprintf(&lines, "%d// load{w=%d,s=%d} %d\n", l.reached[w], w, s, l.reached[w]*s)
				}
				if l.Writer().Update(t.Context(), strings.NewReader(lines.String())) == nil {
					l.reached[w]++
					l.Acknowledged.Add(1)
				} else {
					l.Refused.Add(1)
				}
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	return l
}

// Advance returns once that many more requests have been acknowledged.
func (l *Load) Advance(requests int64) {
	l.Helper()
	goal := l.Acknowledged.Load() + requests
	require.Eventually(l, func() bool { return l.Acknowledged.Load() >= goal }, 2*time.Minute, time.Millisecond)
}

// Stop ends the writing.
func (l *Load) Stop() {
	l.stopping.Store(true)
	l.running.Wait()
}

// Verify stops the writing, and requires every acknowledged point to be there.
func (l *Load) Verify() {
	l.Helper()
	l.Stop()
	for w, reached := range l.reached {
		for s := range loadSeries {
			var want strings.Builder
			for i := reached - 1; i >= 0; i-- {
				fmt.Fprintf(&want, "%d\t\t\t\t%d\n", i, i*s)
			}
			_, got, _ := strings.Cut(l.Fetch(fmt.Sprintf("load{w=%d,s=%d}", w, s), "format", "tsv", "end", fmt.Sprint(reached-1)), "\n")
			SameLines(l, want.String(), got, fmt.Sprintf("writer %d, series %d", w, s))
		}
	}
	l.Logf("all %d acknowledged points are there; %d requests failed", l.Acknowledged.Load()*loadSeries, l.Refused.Load())
}
