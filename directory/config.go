package directory

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/cluster/service"
)

// Config tunes a Directory.
type Config struct {
	// CheckpointInterval is how often changed series are written to the table.
	CheckpointInterval time.Duration
	// TrimDelay is how long records stay in the log once the table has them, so that a Directory which was
	// cut off from the log can go on without loading again. An erasure does not wait for it.
	TrimDelay time.Duration
	// ActivityDelay is how long a series' last activity is left to the log. One that is announced again by then is not written.
	ActivityDelay time.Duration
	// IndexCache is the size up to which no series leaves memory.
	IndexCache size.Bytes
	// IndexIdle is how long series stay in memory after a query has needed them.
	IndexIdle time.Duration
	// Shard is the partitions whose series it holds.
	Shard service.Shard
}

// DefaultConfig returns the defaults.
func DefaultConfig() Config {
	return Config{
		CheckpointInterval: 30 * time.Second,
		TrimDelay:          15 * time.Minute,
		ActivityDelay:      15 * time.Minute,
		IndexCache:         32 * size.MiB,
		IndexIdle:          time.Hour,
		Shard:              service.Shard{Of: 1},
	}
}

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.DurationVar(&c.CheckpointInterval, "checkpoint-interval", c.CheckpointInterval,
		"how often a Directory writes changed series to the table")
	f.DurationVar(&c.TrimDelay, "metadata-trim-delay", c.TrimDelay,
		"how long written metadata stays in the log, for followers that lag")
	f.DurationVar(&c.ActivityDelay, "activity-delay", c.ActivityDelay,
		"how long a series' last activity is kept only in the log; above --activity-window, active series are not written again")
	f.Var(&c.IndexCache, "index-cache", "memory in which a Directory keeps series although they are idle")
	f.DurationVar(&c.IndexIdle, "index-idle", c.IndexIdle, "how long series without recent points stay in memory after a query has needed them")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if c.CheckpointInterval < time.Millisecond || min(c.TrimDelay, c.ActivityDelay, c.IndexIdle) < 0 {
		return errors.New("--checkpoint-interval must be 1ms or more, and --metadata-trim-delay, --activity-delay and --index-idle not negative")
	}
	return nil
}
