package ingress

import (
	"errors"
	"time"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

// Config tunes an Ingress. Register describes the fields that have a flag.
type Config struct {
	MaxRequest     size.Bytes
	Buffer         size.Bytes
	Spool          size.Bytes
	SpoolDir       string
	NameCache      size.Bytes
	ActivityWindow time.Duration
	// RememberedDeletes is about how many complete deletes of a partition are told apart. Past that, any series there
	// that has not been written since the last delete is announced again. It has no flag.
	RememberedDeletes int
	OpenTSDB          opentsdb.Rules
}

// DefaultConfig returns the defaults.
func DefaultConfig() Config {
	return Config{
		MaxRequest:        8 * size.GiB,
		Buffer:            256 * size.MiB,
		Spool:             32 * size.GiB,
		NameCache:         256 * size.MiB,
		ActivityWindow:    10 * time.Minute,
		RememberedDeletes: 1 << 16,
		OpenTSDB:          opentsdb.DefaultRules(),
	}
}

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.Var(&c.MaxRequest, "max-request", "size of the largest write, after gunzip")
	f.Var(&c.Buffer, "write-buffer", "memory for writes in progress; past it they get 503")
	f.Var(&c.Spool, "spool-size", "disk for large writes in progress; past it they get 503")
	f.StringVar(&c.SpoolDir, "spool-dir", c.SpoolDir,
		"`directory` where large writes wait, encrypted, while they are checked (default: --dir)")
	f.Var(&c.NameCache, "name-cache", "memory for the series seen lately; one that does not fit is parsed and announced again")
	f.DurationVar(&c.ActivityWindow, "activity-window", c.ActivityWindow, "how far a series' last activity may lag behind its last write")
	c.OpenTSDB.Register(f)
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if c.Buffer < appender.MinBuffer {
		return errors.New("--write-buffer must be 8MiB or more")
	}
	if c.MaxRequest < 1 || c.ActivityWindow < 0 || c.ActivityWindow > time.Hour {
		return errors.New("--max-request must be positive, and --activity-window 0 to 1h")
	}
	return c.OpenTSDB.Validate()
}

func (c *Config) forAppender() appender.Config {
	return appender.Config{
		MaxRequest:        c.MaxRequest,
		Buffer:            c.Buffer,
		Spool:             c.Spool,
		SpoolDir:          c.SpoolDir,
		NameCache:         c.NameCache,
		ActivityWindow:    c.ActivityWindow,
		RememberedDeletes: c.RememberedDeletes,
	}
}
