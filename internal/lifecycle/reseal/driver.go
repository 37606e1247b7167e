package reseal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	// lookInterval is how often the Driver looks whether a new key is in use.
	lookInterval = 250 * time.Millisecond
	// patience is how long a step may keep failing before that counts as a problem.
	patience = 10 * time.Minute
	// A step that has failed waits restFactor times as long as it took, up to patience.
	restFactor = 2
)

// Config tunes a Driver.
type Config struct {
	// Delay is how long a write that was encrypted with an old key may take to arrive.
	Delay time.Duration
}

// DefaultConfig returns the defaults.
func DefaultConfig() Config { return Config{Delay: time.Minute} }

// Register adds the flags.
func (c *Config) Register(f *pflag.FlagSet) {
	f.DurationVar(&c.Delay, "reseal-delay", c.Delay,
		"time for writes in progress to end after a new key is in use, before older data is encrypted again; keep it above six times --deadline")
}

// Validate reports a mistake.
func (c *Config) Validate() error {
	if c.Delay <= 0 {
		return errors.New("--reseal-delay must be positive")
	}
	return nil
}

// DriverParts is what a Driver works with.
type DriverParts struct {
	Topic  *control.Topic
	Keys   *Keys
	Ring   *keys.Ring
	Cells  *Cells
	Format *format.InUse
	// EmptyLog returns once the data and metadata topics hold no record from before the call.
	EmptyLog func(context.Context) error
	// RewriteControl is the topic's Rewrite.
	RewriteControl func(context.Context) error
	Logger         *slog.Logger
	Now            func() time.Time
}

// Driver encrypts everything again after each rotation. A deployment should run one; a second does no harm.
type Driver struct {
	topic  *control.Topic
	keys   *Keys
	ring   *keys.Ring
	format *format.InUse
	delay  time.Duration
	steps  []func(context.Context) error
	logger *slog.Logger
	now    func() time.Time

	mu sync.Mutex // guards the rest
	// failure is the latest error of a step that has been failing since failingSince, or nil.
	failure      error
	failingSince time.Time
}

// NewDriver returns a Driver that does nothing before Run.
func NewDriver(c Config, p DriverParts) *Driver {
	return &Driver{
		topic: p.Topic, keys: p.Keys, ring: p.Ring, format: p.Format, delay: c.Delay, logger: p.Logger, now: p.Now,
		// The log goes first, so that the deletes in it are swept, and their cells not resealed.
		steps: []func(context.Context) error{p.EmptyLog, p.Cells.resealAll, p.RewriteControl},
	}
}

// Run works until ctx ends. It may be called again once it has returned, and then begins the work anew.
func (d *Driver) Run(ctx context.Context) {
	for wait.Sleep(ctx, lookInterval) {
		held := d.ring.EncryptionKeys()
		oldestNeeded := max(held.Oldest, int(d.keys.Use().OldestNeeded))
		if oldestNeeded < held.Active && d.format.Get() >= format.Two {
			d.releaseBefore(ctx, int32(held.Active))
		}
	}
}

// releaseBefore returns once nothing needs the keys before one, or ctx has ended.
func (d *Driver) releaseBefore(ctx context.Context, key int32) {
	d.logger.Info("encrypting everything again", "key", key)
	d.insist(ctx, func(ctx context.Context) error { return d.announce(ctx, key) })
	wait.Sleep(ctx, d.delay)
	for _, step := range d.steps {
		d.insist(ctx, step)
	}
	d.insist(ctx, func(ctx context.Context) error {
		return d.topic.Publish(ctx, &proto.Control{KeyUse: &proto.KeyUse{OldestNeeded: key}})
	})
	if ctx.Err() == nil {
		d.logger.Info("no older encryption key is needed any more", "key", key)
	}
}

// announce has every server encrypt with a key.
func (d *Driver) announce(ctx context.Context, key int32) error {
	if d.keys.Use().InUse >= key {
		return nil
	}
	return d.topic.Publish(ctx, &proto.Control{KeyUse: &proto.KeyUse{InUse: key, Since: d.now().UnixMilli()}})
}

// insist repeats a step until it succeeds or ctx ends. After that it runs none.
func (d *Driver) insist(ctx context.Context, step func(context.Context) error) {
	defer d.noteFailure(nil)
	var backoff wait.Backoff
	for ctx.Err() == nil {
		began := d.now()
		err := step(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		d.logger.Warn("old encryption keys are needed for now", "reason", err)
		d.noteFailure(err)
		wait.Sleep(ctx, min(patience, restFactor*d.now().Sub(began)))
		backoff.Sleep(ctx)
	}
}

func (d *Driver) noteFailure(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failure == nil {
		d.failingSince = d.now()
	}
	d.failure = err
}

// Problems says why the work is stuck, if it is.
func (d *Driver) Problems() []error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failure == nil || d.now().Sub(d.failingSince) < patience {
		return nil
	}
	return []error{fmt.Errorf("cannot encrypt everything with the new key: %w", d.failure)}
}
