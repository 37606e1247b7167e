package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/weftdb/weft/pkg/client"
)

func (a *app) audit() *cobra.Command {
	var selector string
	cmd := a.remote(&cobra.Command{
		Use: "audit", Short: "Print who has read, deleted or changed what", Args: cobra.NoArgs,
		Long: "Print a line of JSON for each access to the app's data. With --selector, print those that may have touched such series,\n" +
			"even if they have been erased since. It fails if the trail was tampered with. Needs the audit scope.\n\n" + selectorHelp,
		Example: "  weft audit --selector '~.*{user=42}' --start 2026-01-01T00:00:00Z",
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		times, err := rangeFlags(cmd)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("selector") {
			if selector == "" {
				return errors.New("--selector is empty")
			}
			selector = selectorOf(selector)
		}
		return c.Audit(cmd.Context(), selector, times, func(access client.Access) error { return a.printLine(access) })
	})
	f := cmd.Flags()
	f.StringVar(&selector, "selector", "", "only the accesses that may have touched a series which this `selector` matches")
	f.String("start", "", "earliest `time` of an access: microseconds, or a date such as 2026-01-31T12:00:00Z")
	f.String("end", "", "latest `time` of an access")
	return cmd
}
