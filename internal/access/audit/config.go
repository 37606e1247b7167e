package audit

import (
	"errors"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/pflag"
)

// Config tunes a Trail.
type Config struct {
	On bool
	// Retention is read only by the server that runs Expire.
	Retention model.Duration
}

// DefaultConfig returns the defaults.
func DefaultConfig() Config { return Config{On: true, Retention: model.Duration(400 * 24 * time.Hour)} }

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.BoolVar(&c.On, "audit", c.On, "record who reads, deletes and changes what; weft audit knows nothing of a server without it")
	f.Var(&c.Retention, "audit-retention", "`time` for which the audit trail is kept; in a cluster that of the Stores counts")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if time.Duration(c.Retention) < time.Hour {
		return errors.New("--audit-retention must be an hour or more")
	}
	return nil
}
