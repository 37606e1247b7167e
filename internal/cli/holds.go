package cli

import (
	"net/http"

	"github.com/spf13/cobra"

	"github.com/weftdb/weft/pkg/client"
)

func (a *app) holds() *cobra.Command {
	return group("holds", "Keep points from erasures, deletes and retention", a.holdsAdd(),
		a.show(http.MethodGet, "holds", &cobra.Command{Use: "list", Short: "Print the app's holds, oldest first", Args: cobra.NoArgs}),
		a.show(http.MethodDelete, "holds", &cobra.Command{
			Use: "lift ID", Short: "End a hold; retention then deletes at once what it kept", Args: cobra.ExactArgs(1),
		}))
}

func (a *app) holdsAdd() *cobra.Command {
	var ref string
	cmd := a.remote(&cobra.Command{
		Use: "add SELECTOR", Short: "Put a legal hold on series, or on a range of time", Args: cobra.ExactArgs(1),
		Long: "Stop erasures, deletes and retention for the series that match, by label or by attribute, until the hold is lifted.\n" +
			"Writes go on, and one to the time of a held point replaces it. Needs the hold scope.\n\n" + selectorHelp,
		Example: "  weft holds add '~.*{car=12}' --start 2026-03-02T00:00:00Z --end 2026-03-03T00:00:00Z --ref CLAIM-88",
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		times, err := rangeFlags(cmd)
		if err != nil {
			return err
		}
		added, err := c.AddHold(cmd.Context(), client.HoldRequest{Selector: selectorOf(args[0]), Range: times, Ref: ref})
		if err != nil {
			return err
		}
		if added.Series == 0 {
			a.notef("Warning: no series matches now; check the spelling and the letter case of the selector.\n")
		}
		return a.printJSON(added)
	})
	f := cmd.Flags()
	f.String("start", "", "earliest `time` to hold: microseconds, or a date such as 2026-01-31T12:00:00Z")
	f.String("end", "", "latest `time` to hold")
	f.StringVar(&ref, "ref", "", "your own reference, which is required; this `text` is kept for good, so name nobody in it")
	return cmd
}
