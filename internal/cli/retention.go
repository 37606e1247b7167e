package cli

import (
	"errors"
	"net/http"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/client"
)

func (a *app) retention() *cobra.Command {
	var request contract.RetentionRequest
	var yes bool
	set := a.remote(&cobra.Command{
		Use: "set KEEP [SELECTOR]", Short: "Keep points for a time such as 90d, or forever to remove the rule", Args: cobra.RangeArgs(1, 2),
		Long: `Keep the points of the token's app, or of the series that match, for a time such as 90d or 2y, going by each
point's own time. "forever" removes the rule. A series follows the longest selector rule that matches it,
or else the app's. A rule of 20 days or more drops whole days or rows, so a point may outlive it by a twentieth.
It shows what would be deleted now, and asks. Needs the delete scope.`,
		Example: "  weft retention set 2y --dry-run\n  weft retention set 30d '~debug.*{}'",
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		if request.Keep = args[0]; len(args) > 1 {
			request.Selector = selectorOf(args[1])
		}
		if request.Keep != "forever" {
			if err := checkSelectors(cmd, args[1:]); err != nil {
				return err
			}
		}
		var effect contract.RetentionEffect
		if !yes && !request.DryRun {
			if err := c.JSON(cmd.Context(), "retention", contract.RetentionRequest{RetentionRule: request.RetentionRule, DryRun: true}, &effect); err != nil {
				return err
			}
			a.notef("This deletes %s points of %s series now, and more as they age.\n", humanize.Comma(effect.Points), humanize.Comma(effect.Series))
			for _, hold := range effect.Held {
				a.notef("What %s keeps goes only once that is lifted.\n", hold)
			}
			if err := a.confirm("Go on? [y/N]", "y", "yes"); err != nil {
				return err
			}
		}
		err := c.JSON(cmd.Context(), "retention", request, &effect)
		return errors.Join(err, a.printJSONUnless(err, effect))
	})
	set.Flags().BoolVar(&request.DryRun, "dry-run", false, "only print what the rules would delete now")
	set.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return group("retention", "Delete points as they age; off by default", addAll(set),
		a.show(http.MethodGet, "retention", &cobra.Command{Use: "list", Short: "Print the app's rules, in the order in which they apply", Args: cobra.NoArgs}))
}
