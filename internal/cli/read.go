package cli

import (
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/pkg/client"
)

// parameter is a flag that is passed on as the endpoint's parameter of the same name. The server checks it.
type parameter struct {
	name, usage string
	isSwitch    bool
}

const selectorHelp = `A selector is class{labels}: temp{room=a}, ~temp.*{room~a|b}, or ~.*{} for everything.
A class alone stands for class{}.`

// selectorOf spares a shell's user the empty braces, and the escaping of spaces, which the server splits on.
// It leaves user=42 to be refused: as a class it would match nothing, and an erasure would seem to have worked.
func selectorOf(arg string) string {
	if arg = strings.TrimSpace(arg); !strings.Contains(arg, "{") && strings.LastIndex(arg, "=") <= 0 {
		arg += "{}"
	}
	return strings.ReplaceAll(strings.ReplaceAll(arg, ", ", ","), " ", "%20")
}

// read makes cmd a call of the endpoint that it is named after. complete may add parameters.
func (a *app) read(cmd *cobra.Command, complete func(url.Values), parameters ...parameter) *cobra.Command {
	parameters = append(parameters,
		parameter{"showattr", "show attributes", true},
		parameter{"gskip", "skip this `number` of series", false},
		parameter{"gcount", "at most this `number` of series", false},
		parameter{"activeafter", "only series written to since this time, in `milliseconds`", false},
		parameter{"quietafter", "only series not written to since this time, in `milliseconds`", false},
		parameter{"consistency", "`strong`, or eventual to take what is at hand while a role lags", false})
	for _, p := range parameters {
		if p.isSwitch {
			cmd.Flags().Bool(p.name, false, p.usage)
		} else {
			cmd.Flags().String(p.name, "", p.usage)
		}
	}
	return a.remote(cmd, func(cmd *cobra.Command, c *client.Client, args []string) error {
		selectors := []string{"~.*{}"}
		for i, arg := range args {
			selectors = append(selectors[:i], selectorOf(arg))
		}
		values := url.Values{"selector": {strings.Join(selectors, " ")}}
		for _, p := range parameters {
			if f := cmd.Flags().Lookup(p.name); f.Changed {
				values.Set(strings.ReplaceAll(p.name, "-", "."), f.Value.String())
			}
		}
		complete(values)
		return a.stream(c.Form(cmd.Context(), cmd.Name(), values))
	})
}

func (a *app) find() *cobra.Command {
	return a.read(&cobra.Command{
		Use: "find [SELECTOR]...", Short: "List series", Long: "List the series that match, or all.\n\n" + selectorHelp,
		Example: "  weft find '~temp.*{room=kitchen}' --showattr",
	}, func(url.Values) {}, parameter{"format", "`text`, json, or count for their number", false})
}

func (a *app) fetch() *cobra.Command {
	return a.read(addAll(&cobra.Command{
		Use: "fetch SELECTOR...", Short: "Print points", Args: cobra.MinimumNArgs(1), PreRunE: checkSelectors,
		Long: "Print the points of the series that match, newest first. A bound that is not given is open.\n\n" + selectorHelp +
			"\nA time is microseconds since 1970, a date such as 2026-01-31T12:00:00Z, a whole day in UTC such as 2026-01-31, or now.",
		Example: "  weft fetch 'temp{room=kitchen}' --count 10\n  weft fetch temp --timespan 1h --format json",
	}), completeRange,
		parameter{"start", "earliest `time`", false},
		parameter{"end", "latest `time`", false},
		parameter{"timespan", "`length` of the range, such as 1h; it ends now unless --start or --end is given", false},
		parameter{"count", "only the newest `number` of points of each series", false},
		parameter{"skip", "skip the newest `number` of points", false},
		parameter{"step", "keep one point in this `number`", false},
		parameter{"timestep", "least `length` of time between two points", false},
		parameter{"sample", "keep each point with this `probability`", false},
		parameter{"boundary-pre", "add this `number` of points before the range", false},
		parameter{"boundary-post", "add this `number` of points after the range", false},
		parameter{"outline", "reduce each series to this `number` of points, keeping its spikes", false},
		parameter{"dedup", "drop repeated values", true},
		parameter{"format", "`text`, fulltext, json, csv, tsv or fulltsv", false})
}

// completeRange makes a range as people type it into one that /fetch takes.
func completeRange(values url.Values) {
	for name, clock := range map[string]string{"start": "T00:00:00Z", "end": "T23:59:59.999999Z"} {
		if _, err := time.Parse(time.DateOnly, values.Get(name)); err == nil {
			values.Set(name, values.Get(name)+clock)
		}
	}
	for _, name := range []string{"timespan", "timestep"} {
		if length, err := model.ParseDuration(values.Get(name)); err == nil {
			values.Set(name, strconv.FormatInt(time.Duration(length).Microseconds(), 10))
		}
	}
	if values.Has("timespan") {
		if !values.Has("start") && !values.Has("end") {
			values.Set("end", "now")
		}
		return
	}
	for name, open := range map[string]int64{"start": math.MinInt64, "end": math.MaxInt64} {
		if !values.Has(name) {
			values.Set(name, strconv.FormatInt(open, 10))
		}
	}
}
