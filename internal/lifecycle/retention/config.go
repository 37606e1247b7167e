package retention

import (
	"errors"
	"time"

	"github.com/spf13/pflag"
)

// Config tunes the enforcement.
type Config struct{ Interval, Idle time.Duration }

// DefaultConfig returns the defaults.
func DefaultConfig() Config { return Config{Interval: 6 * time.Hour, Idle: 24 * time.Hour} }

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.DurationVar(&c.Interval, "retention-interval", c.Interval, "how often retention rules are enforced")
	f.DurationVar(&c.Idle, "retention-idle", c.Idle,
		"time without a write after which retention unlists an empty series; must be well above --activity-window")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if c.Interval < time.Millisecond || c.Idle < time.Millisecond {
		return errors.New("--retention-interval and --retention-idle must be 1ms or more")
	}
	return nil
}
