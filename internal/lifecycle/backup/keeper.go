package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	atomicfile "github.com/natefinch/atomic"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/proto"
)

const (
	// keeperRetry is the longest pause after a failure.
	keeperRetry = 10 * time.Second
	// keeperRest is how many times as long as a write took the next one waits, so that a run of erasures is not slowed.
	keeperRest = 10
)

// errFileKnowsMore is why a Keeper leaves a file alone. A new deployment would otherwise wipe out the very ledger that it needs.
var errFileKnowsMore = errors.New("it is the ledger of another deployment, or knows more than this one; " +
	"restore it with weft restore, or give another path")

// Keeper keeps a deployment's ledger current in a file.
type Keeper struct {
	taker  *Taker
	path   string
	logger *slog.Logger
	// changed is notified of each record that bears on the ledger.
	changed wait.Signal
	failure atomic.Pointer[error]
	// mayReplace says that the deployment knows all that the file does. Only Run uses it.
	mayReplace bool
}

// NewKeeper returns a Keeper that does nothing before Run. The taker's topic must not be running yet.
func NewKeeper(taker *Taker, path string, logger *slog.Logger) *Keeper {
	k := &Keeper{taker: taker, path: path, logger: logger}
	taker.topic.Subscribe(func(_ int64, c *proto.Control) error {
		if isForLedger(c) || c.KeyUse != nil { // the file must not need a key that is retired
			k.changed.Notify()
		}
		return nil
	})
	return k
}

// Run writes the file, and again after each change, until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	for {
		changed := k.changed.Changed() // taken first, so that a change during the write brings another
		began := time.Now()
		var retry <-chan time.Time
		if err := k.renew(ctx); err != nil {
			k.fail(ctx, err)
			retry = time.After(keeperRetry)
		} else {
			k.failure.Store(nil)
		}
		wait.Sleep(ctx, min(keeperRetry, keeperRest*time.Since(began)))
		select {
		case <-changed:
		case <-retry:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			k.finish(ctx, changed)
			return
		}
	}
}

// finish writes the file once more for a server that stops, if it has fallen behind.
func (k *Keeper) finish(ctx context.Context, changed <-chan struct{}) {
	select {
	case <-changed:
	default:
		if k.failure.Load() == nil {
			return
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), keeperRetry)
	defer cancel()
	if err := k.renew(ctx); err != nil {
		k.logger.Error("the ledger's file is left as it was", "error", err)
	}
}

func (k *Keeper) fail(ctx context.Context, err error) {
	if k.failure.Swap(&err) == nil && ctx.Err() == nil {
		k.logger.Error("the ledger's file is not kept current", "error", err)
	}
}

// Problems says why the file is not current, if it is not.
func (k *Keeper) Problems() []error {
	if failure := k.failure.Load(); failure != nil {
		return []error{fmt.Errorf("--ledger-file is not kept current: %w", *failure)}
	}
	return nil
}

// renew replaces the file, whole or not at all.
func (k *Keeper) renew(ctx context.Context) error {
	if !k.mayReplace {
		if err := k.checkReplaceable(ctx); err != nil {
			return fmt.Errorf("the file there is left alone: %w", err)
		}
		k.mayReplace = true
	}
	ledger, out := io.Pipe()
	defer ledger.Close()
	go func() { out.CloseWithError(k.taker.TakeLedger(ctx, out)) }()
	return atomicfile.WriteFile(k.path, ledger)
}

// checkReplaceable fails unless the file is missing, empty, or a ledger that tells the deployment nothing new.
func (k *Keeper) checkReplaceable(ctx context.Context) error {
	file, err := os.ReadFile(k.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case len(file) == 0:
		return nil
	case !IsLedger(file):
		return errors.New("it is not a ledger")
	}
	var origin string
	theirs, ours := newControls(), newControls()
	err = read(bytes.NewReader(file), k.taker.ring, func(_ byte, m proto.Message) error {
		switch m := m.(type) {
		case *proto.BackupStart:
			origin = m.GetOrigin()
		case *proto.Control:
			return theirs.apply(m)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if _, err := ours.follow(ctx, k.taker.topic, 0); err != nil {
		return err
	}
	later, _ := theirs.laterThan(ours, true)
	knowsOrigin := origin == k.taker.origin || ours.knownAsOf(origin, true) > 0
	if !knowsOrigin || len(later) > 0 || !ours.history.Includes(theirs.history) {
		return errFileKnowsMore
	}
	return nil
}
