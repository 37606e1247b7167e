package retention

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// batchSeries is how many series one step takes.
const batchSeries = 2048

// Config tunes the enforcement.
type Config struct{ Interval, Idle time.Duration }

// DefaultConfig returns the defaults.
func DefaultConfig() Config { return Config{Interval: 6 * time.Hour, Idle: 24 * time.Hour} }

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.DurationVar(&c.Interval, "retention-interval", c.Interval, "how often retention rules are enforced")
	f.DurationVar(&c.Idle, "retention-idle", c.Idle, "time without a write after which retention unlists an empty series; must be well above --activity-window")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if c.Interval < time.Millisecond || c.Idle < time.Millisecond {
		return errors.New("--retention-interval and --retention-idle must be 1ms or more")
	}
	return nil
}

// claimed is some series, in row order, and the times at which their rule keeps no point.
type claimed struct {
	ids     []keys.ID
	expired gts.Span
}

func (k *Keeper) eachRule(ctx context.Context, app string, rs rules, ends log.Offsets, visit func(claimed) error) error {
	var taken []keys.ID
	for _, text := range rs.ordered() {
		selector, err := selectorOf(text)
		if err != nil {
			return err
		}
		ids, err := k.Match(ctx, service.Query{App: app, Selector: selector, Active: gts.AllTime(), Count: -1, MetadataEnds: ends[log.Metadata]})
		if err == nil {
			ids, err = k.WithCompanions(ctx, ids, ends)
		}
		if err != nil {
			return err
		}
		ids = keys.Without(ids, taken)
		taken = append(taken, ids...)
		for some := range slices.Chunk(ids, batchSeries) {
			if err := visit(claimed{some, gts.AllTime().Before(time.Now().Add(-rs[text]).UnixMicro())}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Run enforces the rules at each interval and when they change, until ctx ends. A deployment should run one.
func (k *Keeper) Run(ctx context.Context, c Config, pacer *pace.Pacer) {
	for ctx.Err() == nil {
		changed, pause := k.changed.Changed(), c.Interval
		k.mu.Lock()
		apps := slices.Sorted(maps.Keys(k.apps))
		k.mu.Unlock()
		for _, app := range apps {
			if err := k.enforce(ctx, app, c.Idle, pacer); err != nil && ctx.Err() == nil {
				k.Logger.Warn("retention will be tried again", "reason", err)
				pause = min(pause, time.Minute)
			}
		}
		select {
		case <-changed:
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

func (k *Keeper) enforce(ctx context.Context, app string, idle time.Duration, pacer *pace.Pacer) error {
	ends, err := k.guard.CatchUp(ctx)
	if err != nil {
		return err
	}
	rs := k.rulesOf(app)
	return k.eachRule(ctx, app, rs, ends, func(batch claimed) error {
		return pacer.Do(ctx, func() error {
			ends, err := k.guard.CatchUp(ctx)
			if err != nil || !maps.Equal(rs, k.rulesOf(app)) { // a rule that was taken back deletes no more
				return err
			}
			old, err := k.Occupied(ctx, ends, batch.ids, batch.expired)
			if err == nil {
				err = k.Deletes().Publish(ctx, old, batch.expired)
			}
			if err != nil {
				return err
			}
			return k.unlistIdle(ctx, batch.ids, gts.AllTime().Before(time.Now().Add(-idle).UnixMilli()))
		})
	})
}

// unlistIdle unlists the empty series last active in a span. A write to one of those announces it first, which Unlist notices.
func (k *Keeper) unlistIdle(ctx context.Context, ids []keys.ID, quiet gts.Span) error {
	stillIdle := func(ids []keys.ID, ends log.Offsets) ([]keys.ID, error) {
		return k.Listed(ctx, ids, ends[log.Metadata], quiet)
	}
	ends, err := k.Log.Ends(ctx)
	if err != nil {
		return err
	}
	if ids, err = stillIdle(ids, ends); err != nil {
		return err
	}
	occupied, err := k.Occupied(ctx, ends, ids, gts.AllTime())
	if err == nil {
		_, err = k.Deletes().Unlist(ctx, keys.Without(ids, occupied), stillIdle)
	}
	return err
}
