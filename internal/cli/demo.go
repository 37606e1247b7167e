package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cli/demo"
	"github.com/weftdb/weft/pkg/client"
)

const (
	demoStep    = 30 * time.Second
	demoRequest = 1 << 20
)

func (a *app) demo() *cobra.Command {
	var vans int
	var history time.Duration
	var live bool
	cmd := a.remote(&cobra.Command{
		Use: "demo", Short: "Fill a server with made-up devices, to try it", Args: cobra.NoArgs,
		Long: "Write the tracks, speeds and states of some vans, and the temperatures of their depot.\n" +
			"Running it twice is safe. To remove it all: weft erase '" + demo.Selector + "'",
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		if vans < 1 || vans > 10_000 || history < 0 {
			return errors.New("--vans must be from 1 to 10000, and --history cannot be negative")
		}
		end := time.Now().Truncate(demoStep)
		bar := a.progress("writing", int64(history/demoStep)+1, true)
		var lines []byte
		for at := end.Add(-history.Truncate(demoStep)); !at.After(end); at = at.Add(demoStep) {
			if lines = demo.AppendLines(lines, vans, at); len(lines) >= demoRequest || at.Equal(end) {
				if err := c.UpdatePatiently(cmd.Context(), lines); err != nil {
					return errors.Join(err, bar.Close())
				}
				lines = lines[:0]
			}
			_ = bar.Add(1) // it is only shown
		}
		if err := a.printf("Wrote %d vans and their depot. See them at %s/\n", vans, c.URL); err != nil || !live {
			return err
		}
		a.notef("Writing every second; Ctrl-C stops.\n")
		for wait.Sleep(cmd.Context(), time.Second) {
			if err := c.UpdatePatiently(cmd.Context(), demo.AppendLines(lines[:0], vans, time.Now().Truncate(time.Second))); err != nil && cmd.Context().Err() == nil {
				return err
			}
		}
		return nil
	})
	cmd.Flags().IntVar(&vans, "vans", 4, "`number` of vans")
	cmd.Flags().DurationVar(&history, "history", 48*time.Hour, "how far back the data goes")
	cmd.Flags().BoolVar(&live, "live", false, "then go on writing every second")
	return cmd
}
