package server_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/server"
)

// mishap is what happens at one step, which is one call to the log or the table.
type mishap string

const (
	serverDies  mishap = "the server dies"      // the request ends there, without a word
	replyIsLost mishap = "a reply is lost"      // the call takes effect, and fails
	hangUp      mishap = "the client hangs up"  // the call is made once the server has noticed
	driverFails mishap = "the background fails" // a call that no request makes does nothing
)

// eachMishap runs a test for all of them at once, however few cores there are: they mostly wait.
func eachMishap(t *testing.T, test func(*testing.T, mishap)) {
	var running sync.WaitGroup
	for _, m := range []mishap{serverDies, replyIsLost, hangUp, driverFails} {
		running.Go(func() { t.Run(string(m), func(t *testing.T) { test(t, m) }) })
	}
	running.Wait()
}

// tripwire brings a mishap about at the nth step after it is armed.
type tripwire struct {
	mishap mishap

	mu      sync.Mutex
	left    int
	tripped bool
	cancel  context.CancelFunc
}

// arm returns the context for the request.
func (w *tripwire) arm(ctx context.Context, step int) context.Context {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.left, w.tripped = step, false
	ctx, w.cancel = context.WithCancel(ctx)
	return ctx
}

// disarm reports whether the mishap has come about.
func (w *tripwire) disarm() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.left = 0
	return w.tripped
}

func (w *tripwire) step(ctx context.Context, do func() error) error {
	inRequest := ctx.Value(http.ServerContextKey) != nil
	w.mu.Lock()
	now := false
	if w.left > 0 && inRequest == (w.mishap != driverFails) {
		w.left--
		now = w.left == 0
	}
	w.tripped = w.tripped || now
	cancel := w.cancel
	w.mu.Unlock()
	if !now {
		return do()
	}
	switch w.mishap {
	case serverDies:
		panic(http.ErrAbortHandler)
	case hangUp:
		cancel()
		select {
		case <-ctx.Done():
		case <-time.After(20 * time.Millisecond): // this step does not heed the client
		}
		return do()
	case replyIsLost:
		_ = do()
	}
	return fault.Unavailable.Errorf("injected")
}

type trippedLog struct {
	log.Log
	*tripwire
}

func (l trippedLog) Append(ctx context.Context, records []log.Record) error {
	return l.step(ctx, func() error { return l.Log.Append(ctx, records) })
}

func (l trippedLog) Ends(ctx context.Context) (ends log.Offsets, err error) {
	err = l.step(ctx, func() error { ends, err = l.Log.Ends(ctx); return err })
	return ends, err
}

func (l trippedLog) Tips(ctx context.Context) (tips log.Tips, err error) {
	err = l.step(ctx, func() error { tips, err = l.Log.Tips(ctx); return err })
	return tips, err
}

func (l trippedLog) Trim(ctx context.Context, topic log.Topic, partition int32, before int64) error {
	return l.step(ctx, func() error { return l.Log.Trim(ctx, topic, partition, before) })
}

type trippedTable struct {
	table.Table
	*tripwire
}

func (t trippedTable) Put(ctx context.Context, family table.Family, all []table.Cell) error {
	return t.step(ctx, func() error { return t.Table.Put(ctx, family, all) })
}

func (t trippedTable) Delete(ctx context.Context, family table.Family, all []table.Cell) error {
	return t.step(ctx, func() error { return t.Table.Delete(ctx, family, all) })
}

func (t trippedTable) DeleteRows(ctx context.Context, ranges []table.Range, upTo keys.Version) error {
	return t.step(ctx, func() error { return t.Table.DeleteRows(ctx, ranges, upTo) })
}

func (t trippedTable) Purge(ctx context.Context, family table.Family, ranges []table.Range, upTo func([]byte) keys.Version) error {
	return t.step(ctx, func() error { return t.Table.Purge(ctx, family, ranges, upTo) })
}

func (t trippedTable) Scan(ctx context.Context, s table.Scan) table.Scanner {
	if err := t.step(ctx, func() error { return nil }); err != nil {
		return &replayed{end: err}
	}
	return t.Table.Scan(ctx, s)
}

// tripped is a server in memory with a tripwire.
type tripped struct {
	*suite.Local
	*tripwire
	deployment *deploy.Deployment
}

func startTripped(t *testing.T, ring *keys.Ring, m mishap) *tripped {
	s := &tripped{Local: withRing(t, ring, "--deadline=2s"), tripwire: &tripwire{mishap: m}}
	disk := vfs.NewMem()
	s.Prepare = func(prepared *server.Server) {
		prepared.FS = disk
		prepared.Wrap = func(d *deploy.Deployment) {
			s.deployment, d.Log, d.Table = d, trippedLog{d.Log, s.tripwire}, trippedTable{d.Table, s.tripwire}
		}
	}
	require.NoError(t, s.Start())
	return s
}

// holdsCells reports whether the table has any cell with points of a series.
func (s *tripped) holdsCells(t *testing.T, series *gts.Series) bool {
	rows := cells.AppendPointRows(nil, s.deployment.Layout, s.Ring.ID(series), gts.AllTime())
	found := false
	require.NoError(t, cells.EachHeader(t.Context(), s.deployment.Table, rows, 0, func(cells.Header) error { found = true; return nil }))
	return found
}

func TestAnErasureThatFailsAtAnyStepHasNoEffectOrFinishes(t *testing.T) {
	t.Parallel()
	eachMishap(t, func(t *testing.T, m mishap) {
		s := startTripped(t, keys.NewRing(), m)
		var recorded []bool // by step
		user := func(step int) suite.User { return s.User(t, fmt.Sprint("app", step)) }
		for step, happened := 0, true; happened; step++ {
			u := user(step)
			u.Write("1// c{} 1")
			r, err := u.Writer().Erase(s.arm(t.Context(), step+1), contract.ErasureRequest{Selector: "c{}", Block: true})
			if m == driverFails && err == nil {
				u.Purged(r)
			}
			happened = s.disarm()
			if err != nil {
				require.Contains(t, err.Error(), map[bool]string{true: "is recorded", false: "nothing was erased"}[r.ID != ""])
			}
			recorded = append(recorded, r.ID != "")
			if all := u.Receipts(); len(all) > 0 && all[0].State != receipt.Requested {
				require.Empty(t, u.Fetch("c{}"), "step %d", step)
			}
			if m == driverFails {
				s.Restart() // or the Store would pause for longer after each failure
			}
		}
		t.Logf("%d steps", len(recorded)-1)
		require.Greater(t, len(recorded), 10)

		s.Restart()
		for step, isRecorded := range recorded {
			u := user(step)
			u.Write("2// c{} 2")
			if !isRecorded {
				require.Equal(t, []any{"1 2", 0, 0}, []any{u.Values("c{}"), len(u.Receipts()), len(u.Blocked())}, "step %d", step)
				continue
			}
			u.Verifies(u.Purged(u.Receipts()[0]))
			require.Equal(t, []any{"", 1}, []any{u.Find("c{}"), len(u.Blocked())}, "step %d", step)
			require.False(t, s.holdsCells(t, &gts.Series{App: fmt.Sprint("app", step), Class: "c"}), "step %d", step)
		}
	})
}

func TestARestoreThatFailsAtAnyStepLeavesTrueReceipts(t *testing.T) {
	t.Parallel()
	story := suite.TakeThreeBackups(t, "app")
	erased := map[string]string{story.Saved[0].ID: "ada", story.Saved[2].ID: "cyd", story.Saved[4].ID: "bob2"}
	eachMishap(t, func(t *testing.T, m mishap) {
		steps := 0
		for happened := true; happened; steps++ {
			s := startTripped(t, story.Ring, m)
			u := s.User(t, "app")
			story.Restore(u, "0")
			_, _ = u.Reader().RestoreWithoutLedger(s.arm(t.Context(), steps+1), bytes.NewReader(story.Files[2]))
			happened = s.disarm()
			for _, r := range u.Receipts() {
				if r.State != receipt.Requested {
					require.NotContains(t, strings.Fields(u.Words("~.*{}")), erased[r.ID], "step %d", steps)
				}
			}
			story.Restore(u, "2")
			require.Equal(t, suite.ThreeBackupsLeave, u.Words("~.*{}"), "step %d", steps)
			u.Verifies(story.Saved...)
			require.NoError(t, s.Stop())
		}
		t.Logf("%d steps", steps-1)
		require.Greater(t, steps, 10)
	})
}
