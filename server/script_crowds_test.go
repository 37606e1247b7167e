package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/warpscript"
)

// lingerers is a server with the function LINGER, which waits for its script's client to leave.
type lingerers struct {
	*suite.Local
	// arrived gets a value for each script that reaches LINGER.
	arrived chan struct{}
}

func startLingerers(t *testing.T, flags ...string) lingerers {
	l := lingerers{Local: suite.NewLocal(t, append(flags, "--script-time=1h")...), arrived: make(chan struct{})}
	linger := warpscript.Function{Name: "LINGER", Run: func(s *warpscript.Stack) {
		l.arrived <- struct{}{}
		<-s.Context().Done()
	}}
	l.Config.Egress.Scripts.Extensions = []warpscript.Family{{Functions: []warpscript.Function{linger}}}
	require.NoError(t, l.Start())
	return l
}

// linger returns nil once a script has reached LINGER, where it stays until ctx ends, or else why it has not.
func (l lingerers) linger(ctx context.Context, u suite.User, script string) error {
	failed := make(chan error, 1)
	go func() {
		_, err := suite.Text(u.Reader().Exec(ctx, strings.NewReader(script+" LINGER")))
		failed <- err
	}()
	select {
	case <-l.arrived:
		return nil
	case err := <-failed:
		return err
	}
}

func TestLongScriptsKeepOnlyTheirOwnAppWaiting(t *testing.T) {
	t.Parallel()
	l := startLingerers(t, "--max-scripts=2", "--deadline=300ms")
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	busy := l.User(t, "busy")
	for range 2 {
		require.NoError(t, l.linger(ctx, busy, ""))
	}
	suite.Refused(t, l.linger(ctx, busy, ""), http.StatusServiceUnavailable, "--max-scripts")
	inScript := postScript(t, l.URL()+"/api/v0/exec", "'a' '"+busy.Token+"' DROP")
	require.Equal(t, http.StatusServiceUnavailable, inScript.status, "a token in the script tells the app too")

	for i := range 5 { // which are more than the places
		require.NoError(t, l.linger(ctx, l.User(t, fmt.Sprint("busy", i)), ""))
	}
	require.Equal(t, "[2]", l.User(t, "other").Exec("1 1 +"))
	require.Equal(t, "[2]", postScript(t, l.URL()+"/api/v0/exec", "1 1 +").body)
}

func TestScriptsDrawOnTheMemoryOfTheServer(t *testing.T) {
	t.Parallel()
	const holdEightMiB = "'x' 1 23 <% DROP DUP + %> FOR"
	l := startLingerers(t, "--memory=214MiB", "--max-scripts=100", "--deadline=300ms") // which leaves requests 96 MiB
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	hungry := l.User(t, "hungry")
	running := 0
	err := l.linger(ctx, hungry, holdEightMiB)
	for ; err == nil; err = l.linger(ctx, hungry, holdEightMiB) {
		running++
		require.Less(t, running*8, 128*3/4)
	}
	require.GreaterOrEqual(t, running, 3)
	suite.Refused(t, err, http.StatusServiceUnavailable, "--memory")
	_, err = hungry.TryScript("<% " + holdEightMiB + " %> <% %> <% %> TRY")
	suite.Refused(t, err, http.StatusServiceUnavailable, "--memory")

	other := l.User(t, "other")
	require.Equal(t, "[2]", other.Exec("1 1 +"))
	require.Equal(t, "[8388608]", other.Exec(holdEightMiB+" SIZE"))
	require.Equal(t, "[1]", other.Exec(strings.Repeat(" ", 1<<20)+"1"))

	leave()
	suite.Eventually(t, func() bool {
		return strings.Contains(l.get(t, "/metrics"), `weft_memory_used_bytes{by="requests"} 0`+"\n")
	})
}

// get returns the body of a 200.
func (l lingerers) get(t *testing.T, path string) string {
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, l.URL()+path, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, string(body))
	return string(body)
}

func TestFailingScheduledScriptsAreNamedUntilTheyAreMended(t *testing.T) {
	t.Parallel()
	schedule := t.TempDir()
	writeFile(t, schedule, "a/100ms/fine.mc2", "1")
	writeFile(t, schedule, "a/100ms/job.mc2", "'Alice' SECTION\n'Alice' MSGFAIL")
	writeFile(t, schedule, "a/daily/lost.mc2", "1")
	l := startLingerers(t, "--schedule-dir", schedule)
	says := func(want string) { suite.Eventually(t, func() bool { return l.get(t, "/ready") == want }) }

	const lost = "the scheduled script a/daily/lost.mc2 never runs: its directory is not named for a period of 100ms or more\n"
	says("ready\nthe scheduled script a/100ms/job.mc2 failed at line 2 in its last run; the log says more\n" + lost)
	writeFile(t, schedule, "a/100ms/job.mc2", "1")
	says("ready\n" + lost)
	require.NoError(t, os.Remove(filepath.Join(schedule, "a/daily/lost.mc2")))
	says("ready\n")
}

// BenchmarkBesideScripts times another app's 1 1 + while three apps each keep 50 scripts coming, on a server of 1 GiB.
func BenchmarkBesideScripts(b *testing.B) {
	for name, script := range map[string]string{
		"long":   "<% true %> <% %> WHILE",
		"hungry": "[ 1 ] 1 60 <% DROP DUP 2 ->LIST %> FOR SNAPSHOT",
		"churn":  "[] <% true %> <% [ 100 ] RANGE +! %> WHILE",
	} {
		b.Run(name, func(b *testing.B) {
			l := suite.Standalone(b, "--memory=1GiB", "--script-ops=1000000000000")
			ctx, leave := context.WithCancel(b.Context())
			var crowd sync.WaitGroup
			defer crowd.Wait()
			defer leave()
			for app := range 3 {
				u := l.User(b, fmt.Sprint("busy", app))
				for range 50 {
					crowd.Go(func() {
						for ctx.Err() == nil {
							_, _ = suite.Text(u.Reader().Exec(ctx, strings.NewReader(script))) // every one fails
						}
					})
				}
			}
			other := l.User(b, "other")
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			var longest time.Duration
			var peak uint64
			for b.Loop() {
				time.Sleep(50 * time.Millisecond)
				began := time.Now()
				require.Equal(b, "[2]", other.Exec("1 1 +"))
				longest = max(longest, time.Since(began))
				metrics.Read(live)
				peak = max(peak, live[0].Value.Uint64())
			}
			b.ReportMetric(float64(longest.Milliseconds()), "longest-ms")
			b.ReportMetric(float64(peak>>20), "live-MiB")
		})
	}
}
