package store

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
)

// mayPass reports whether work that failed with err is worth trying again.
func mayPass(err error) bool {
	return errors.Is(err, fault.Unavailable) && !errors.Is(err, errConsumerEnded)
}

// forever is the patience of work that is tried until the consumer ends.
const forever time.Duration = 0

// retry does work until it succeeds, fails in a way that may not pass, or ctx ends. It also gives up once the first failure lies
// as far back as its patience.
func retry(ctx context.Context, patience time.Duration, work func() error) error {
	var firstFailure time.Time
	return wait.Retry(ctx, func(err error) bool {
		if firstFailure.IsZero() {
			firstFailure = time.Now()
		}
		return mayPass(err) && (patience == forever || time.Since(firstFailure) < patience)
	}, work)
}

// trouble keeps track of one kind of a partition's work on the table, which is tried again for as long as its failures may pass.
// It is safe for concurrent use.
type trouble struct {
	partition int32
	now       func() time.Time
	logger    *slog.Logger
	failures  prometheus.Counter

	// mu guards the fields below it.
	mu sync.Mutex
	// failure is that of the last attempt, and since is when the first of those that failed in a row began.
	failure error
	since   time.Time
}

// attempt does the work once, and takes note of how it went. ctx is the consumer's.
func (t *trouble) attempt(ctx context.Context, work func() error) error {
	began := t.now()
	err := work()
	if ctx.Err() != nil {
		return err
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case mayPass(err):
		if t.failure == nil {
			t.since = began
			t.logger.Warn("the Store waits for the table", "partition", t.partition, "error", err)
		}
		t.failure = err
		t.failures.Inc()
	case err == nil && t.failure != nil:
		t.failure = nil
		t.logger.Info("the table works again", "partition", t.partition)
	}
	return err
}

// lasting returns an error if the work has been failing for so long.
func (t *trouble) lasting(long time.Duration) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	lasted := t.now().Sub(t.since)
	if t.failure == nil || lasted < long {
		return nil
	}
	return fault.Unavailable.Errorf("the Store of partition %d has waited %v for the table: %w",
		t.partition, lasted.Round(time.Second), t.failure)
}
