package egress

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/egress/internal/scripts"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
)

// Config tunes an Egress.
type Config struct {
	Scanners   int
	MaxFetches int
	Query      compute.Limits
	// LongQueries is how many workers the queries that have run for a while share. With 0 it is Scanners.
	LongQueries       int
	SkipUnknownValues bool
	PlasmaBacklog     size.Bytes
	Scripts           scripts.Config
}

// DefaultConfig returns the defaults.
func DefaultConfig() Config {
	return Config{
		Scanners:      query.DefaultScanners(),
		MaxFetches:    128,
		Query:         compute.DefaultLimits(),
		PlasmaBacklog: 256 * size.MiB,
		Scripts:       scripts.DefaultConfig(),
	}
}

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.IntVar(&c.Scanners, "scanners", c.Scanners, "`number` of table scans that one app has at work at once, four per core unless set")
	f.IntVar(&c.MaxFetches, "max-fetches", c.MaxFetches, "`number` of fetches, and of searches, that one app has in progress at once; others wait, and get 503 at the deadline")
	f.IntVar(&c.LongQueries, "long-query-workers", c.LongQueries,
		"`number` of workers for one app's queries past their first 100 ms, or a second if alone (default: half the cores in standalone, else --scanners)")
	f.BoolVar(&c.SkipUnknownValues, "opentsdb-skip-unknown-values", false, "let an OpenTSDB filter list tag values that no series has")
	f.Var(&c.PlasmaBacklog, "plasma-backlog", "how much of the log is held for subscribers; one that falls further behind is cut off")
	c.Query.Register(f)
	c.Scripts.Register(f)
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if c.Scanners < 1 || c.MaxFetches < 1 || c.LongQueries < 0 {
		return errors.New("--scanners, --max-fetches and --long-query-workers must be 1 or more")
	}
	return errors.Join(c.Query.Validate(), c.Scripts.Validate())
}
