package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
)

func (a *app) limits() *cobra.Command {
	var l limits.Limit
	set := a.remote(&cobra.Command{
		Use: "set APP", Short: "Set an app's limits, or with '*' those of every app that has none", Args: cobra.ExactArgs(1),
		Long:    "Set all of an app's limits, or with '*' those of every app that has none. One that is not given is removed.\nWrites past the rate get 429, and new series past their limit are refused, as are points dated too far from now.\nNeeds the admin scope.",
		Example: "  weft limits set fleet --series 1000000 --rate 200000 --past 90d --future 1h",
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		var all []limits.Limit
		l.App = args[0]
		err := c.JSON(cmd.Context(), "limits", l, &all)
		return errors.Join(err, a.printJSONUnless(err, all))
	})
	set.Flags().Int64Var(&l.Series, "series", 0, "`number` of series that may have been written to within two hours")
	set.Flags().Int64Var(&l.Rate, "rate", 0, "`number` of points a second")
	set.Flags().Var(&l.Past, "past", "`time` before its arrival that a point may be dated, such as 90d")
	set.Flags().Var(&l.Future, "future", "`time` after its arrival that a point may be dated, such as 1h")
	return group("limits", "Limit each app's active series, point rate and times; off by default", set,
		a.show(http.MethodGet, "limits", &cobra.Command{Use: "list", Short: "Print the limits", Args: cobra.NoArgs}))
}

func (a *app) cardinality() *cobra.Command {
	var top int
	var asJSON bool
	cmd := a.remote(&cobra.Command{
		Use: "cardinality [SELECTOR]", Short: "Show which classes and labels make the most series", Args: cobra.MaximumNArgs(1),
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		params := url.Values{"top": {strconv.Itoa(top)}}
		for _, arg := range args {
			params.Set("selector", selectorOf(arg))
		}
		var report service.Cardinality
		if err := c.JSON(cmd.Context(), "cardinality?"+params.Encode(), nil, &report); err != nil || asJSON {
			return errors.Join(err, a.printJSONUnless(err, report))
		}
		rows := []string{"CLASS\tSERIES"}
		for _, class := range report.Classes {
			rows = append(rows, fmt.Sprintf("%s\t%s", gts.AppendEscaped(nil, class.Name), humanize.Comma(class.Series)))
		}
		rows = append(rows, "", "LABEL\tVALUES\tSERIES")
		for _, l := range report.Labels {
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s", gts.AppendEscaped(nil, l.Key), humanize.Comma(l.Values), humanize.Comma(l.Series)))
		}
		return errors.Join(a.printf("%s series, %s of them active.\n\n", humanize.Comma(report.Series), humanize.Comma(report.Active)), a.printTable(rows))
	})
	cmd.Flags().IntVar(&top, "top", 10, "`number` of classes and of labels to show")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
