package erasure

import (
	"errors"
	"time"

	"github.com/spf13/pflag"
)

// Config tunes a Driver.
type Config struct{ PurgeDeletesWithin time.Duration }

// DefaultConfig returns the defaults.
func DefaultConfig() Config { return Config{PurgeDeletesWithin: 24 * time.Hour} }

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.DurationVar(&c.PurgeDeletesWithin, "purge-deletes-within", c.PurgeDeletesWithin,
		"time within which what deletes and retention removed leaves the table's files; the purge begins after half of it")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if c.PurgeDeletesWithin < 100*time.Millisecond {
		return errors.New("--purge-deletes-within must be 100ms or more")
	}
	return nil
}
