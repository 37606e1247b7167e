package hbasetable

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
)

const (
	probeInterval    = 2 * time.Second
	settingsInterval = 5 * time.Second
	// probeTimeout lets a probe outlast one silent connection.
	probeTimeout = silence + 2*time.Second
)

// health is what was last found wrong with a table. The zero value is nothing.
type health struct {
	// mu guards the rest. The slice is replaced, never changed.
	mu     sync.Mutex
	unfit  error
	silent []error
}

func (h *health) setUnfit(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unfit = err
}

func (h *health) unfitness() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.unfit
}

func (h *health) setSilent(problems []error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.silent = problems
}

// Problems returns what Monitor last found: region servers that do not answer, and settings that will not do.
func (t *Table) Problems() []error {
	h := &t.health
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.unfit == nil {
		return h.silent
	}
	return append(slices.Clip(h.silent), h.unfit)
}

// Monitor keeps Problems current until ctx ends, whether or not the table is in use.
func (t *Table) Monitor(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() {
		for wait.Sleep(ctx, probeInterval) {
			t.health.setSilent(t.probeServers(ctx))
		}
	})
	tasks.Go(func() {
		for wait.Sleep(ctx, settingsInterval) {
			_ = t.CheckSettings(ctx) // which keeps a mismatch; without a master regions are served all the same
		}
	})
	tasks.Wait()
}

// probeServers asks each server of the table about one of its regions, and returns an error for each that does not answer.
func (t *Table) probeServers(ctx context.Context) (problems []error) {
	probed := map[string]bool{}
	for row := []byte{0}; len(row) > 0; {
		region, err := t.lastSeen(ctx, row)
		if err != nil {
			return append(problems, errors.New("HBase does not say where the table's regions are"))
		}
		if !probed[region.Server] && !t.answers(ctx, row) {
			problems = append(problems, fmt.Errorf("HBase's region server %s does not serve its regions", region.Server))
		}
		probed[region.Server] = true
		row = region.Stop
	}
	return problems
}

func (t *Table) lastSeen(ctx context.Context, row []byte) (*route.Region, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return t.router.Find(ctx, row)
}

// answers reports whether a row's region answers in time, from wherever it is by then.
func (t *Table) answers(ctx context.Context, row []byte) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	_, err := t.locate(ctx, row)
	return err == nil
}
