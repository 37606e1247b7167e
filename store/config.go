package store

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/base/size"
)

// Config tunes a Store. Register describes the fields that have a flag.
type Config struct {
	FlushAge       time.Duration
	FlushSize      size.Bytes
	HeadMemory     size.Bytes
	CommitInterval time.Duration
	PackDeltas     int
	PackIdle       time.Duration
	ResweepAfter   time.Duration
	MarkerLife     time.Duration
	SettleAfter    time.Duration
	SweepShare     float64

	// LeanHeadMemory, unless 0, is a lower bound than HeadMemory, which heads keep to as far as that makes no small cells. So a
	// bulk load takes little memory, and very many series take what they need. It has no flag.
	LeanHeadMemory size.Bytes
	// RememberedSeries is for how many series a partition keeps the last complete delete, if memory allows. Once there are more,
	// the next delete makes it forget them, and it looks in the table when it needs one. It has no flag.
	RememberedSeries int
	// StampAfter is how long a complete delete waits for a data record that is stamped past it, before the Store sends one.
	// It has no flag.
	StampAfter time.Duration
	// GatherFor is how long data records are left to gather between two small fetches, while no read waits for them. It has no flag.
	GatherFor time.Duration
}

// DefaultConfig returns the defaults.
func DefaultConfig() Config {
	return Config{
		FlushAge:         10 * time.Minute,
		FlushSize:        64 * size.KiB,
		HeadMemory:       256 * size.MiB,
		CommitInterval:   30 * time.Second,
		PackDeltas:       16,
		PackIdle:         time.Hour,
		ResweepAfter:     time.Hour,
		MarkerLife:       7 * 24 * time.Hour,
		SettleAfter:      15 * time.Second,
		SweepShare:       0.1,
		RememberedSeries: 1 << 17,
		StampAfter:       time.Second,
	}
}

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.DurationVar(&c.FlushAge, "flush-age", c.FlushAge, "longest that a point waits in memory before it is written to the table")
	f.Var(&c.FlushSize, "flush-size", "size at which a series' unflushed points are written to the table")
	f.Var(&c.HeadMemory, "head-memory", "memory for unflushed points; past it they are flushed early")
	f.DurationVar(&c.CommitInterval, "commit-interval", c.CommitInterval, "how often a Store records its offsets and trims the log")
	f.IntVar(&c.PackDeltas, "pack-deltas", c.PackDeltas, "`number` of flushes to a row after which it is packed")
	f.DurationVar(&c.PackIdle, "pack-idle", c.PackIdle, "time without a flush after which a row is packed")
	f.DurationVar(&c.ResweepAfter, "resweep-after", c.ResweepAfter,
		"time after which a delete is swept again, for what a stale Store may have written")
	f.DurationVar(&c.MarkerLife, "marker-life", c.MarkerLife,
		"least time for which a delete's markers and empty names stay; no write may be under way for as long")
	f.DurationVar(&c.SettleAfter, "settle-after", c.SettleAfter, "time without points after which a bulk load is flushed and packed")
	f.Float64Var(&c.SweepShare, "sweep-share", c.SweepShare,
		"`fraction` of the time that removing deleted points may take while points arrive")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	switch {
	case min(c.FlushAge, c.CommitInterval, c.PackIdle, c.ResweepAfter, c.SettleAfter) < time.Millisecond:
		return errors.New("--flush-age, --commit-interval, --pack-idle, --resweep-after and --settle-after must be 1ms or more")
	case c.MarkerLife < 100*time.Millisecond:
		return errors.New("--marker-life must be 100ms or more")
	case c.FlushSize < 1 || c.FlushSize > size.MiB:
		return errors.New("--flush-size must be between 1 and 1MiB")
	case c.HeadMemory < 1 || c.PackDeltas < 2:
		return errors.New("--head-memory must be positive, and --pack-deltas 2 or more")
	case !pace.IsShare(c.SweepShare):
		return errors.New("--sweep-share must be above 0 and at most 1")
	case c.RememberedSeries < 1 || c.StampAfter < time.Millisecond:
		return errors.New("the Store's RememberedSeries must be positive, and its StampAfter 1ms or more")
	}
	return nil
}
