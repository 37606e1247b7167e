package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/lifecycle/admin"
	"github.com/weftdb/weft/pkg/client"
)

// choosing is the flags that choose tokens.
type choosing struct {
	app, name, madeBy string
	labels            []string
}

func (c *choosing) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&c.name, "name", "", "choose the tokens with this `name`")
	f.StringArrayVar(&c.labels, "label", nil, "choose the tokens that have this `key=value`; may be repeated")
	f.StringVar(&c.madeBy, "made-by", "", "choose the tokens that a server made for the token with this `id`, those made for them, and so on")
	f.StringVar(&c.app, "app", "", "`name` of the app to choose in (default: that of --token)")
	markTypedOnly(f, "name", "label", "made-by", "app")
}

// choice refuses an empty value, which a shell variable that is not set would make into a wider choice.
func (c *choosing) choice(cmd *cobra.Command) (client.TokenChoice, error) {
	for name, value := range map[string]string{"name": c.name, "made-by": c.madeBy, "app": c.app} {
		if value == "" && cmd.Flags().Changed(name) {
			return client.TokenChoice{}, fmt.Errorf("--%s is empty", name)
		}
	}
	labels, err := parseLabelFlags(c.labels)
	return client.TokenChoice{App: c.app, Name: c.name, MadeBy: c.madeBy, Labels: labels.Map()}, err
}

// printLine prints a value as one line of JSON.
func (a *app) printLine(v any) error {
	encoder := json.NewEncoder(a.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

func (a *app) tokenList() *cobra.Command {
	var flags choosing
	cmd := a.remote(&cobra.Command{
		Use: "list", Short: "Print the tokens that a server has made or seen, with their last use", Args: cobra.NoArgs,
		Long: "Print a line of JSON for each token that was made through a server or has been used. Without flags it lists those of\n" +
			"every app. The values of labels are not kept, but --label finds them. Needs the admin scope.",
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		choice, err := flags.choice(cmd)
		if err != nil {
			return err
		}
		return c.Tokens(cmd.Context(), choice, func(listed client.ListedToken) error { return a.printLine(listed) })
	})
	flags.register(cmd)
	return cmd
}

func (a *app) tokenRevoke() *cobra.Command {
	var flags choosing
	cmd := a.remote(&cobra.Command{
		Use: "revoke [TOKEN | ID]", Short: "End tokens, on every daemon and for good", Args: cobra.MaximumNArgs(1),
		Long: "End a token, on every daemon and for good. Give the token or its id. Or end all of an app's tokens that have a name,\n" +
			"labels or a maker and were issued until now, even those that no server has seen. Needs the admin scope.",
		Example: "  weft token revoke --app fleet --label device=42",
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		choice, err := flags.choice(cmd)
		switch {
		case err != nil:
			return err
		case choice.IsEmpty():
			return a.revokeOne(cmd, c, args)
		case len(args) > 0:
			return errors.New("give either a token, or flags that choose some")
		default:
			return a.revokeChosen(cmd, c, choice)
		}
	})
	flags.register(cmd)
	return cmd
}

func (a *app) revokeOne(cmd *cobra.Command, c *client.Client, args []string) error {
	token, err := a.tokenArgument(args)
	if err != nil {
		return err
	}
	var reply struct{ ID string }
	if err := c.JSON(cmd.Context(), "tokens/revoke", admin.TokenRequest{Token: token}, &reply); err != nil {
		return err
	}
	return a.printf("Token %s is revoked.\n", reply.ID)
}

func (a *app) revokeChosen(cmd *cobra.Command, c *client.Client, choice client.TokenChoice) error {
	revoked, err := c.RevokeTokens(cmd.Context(), choice)
	if err != nil {
		return err
	}
	if len(revoked.IDs) == 0 {
		a.notef("Warning: no listed token in force matches; check the spelling, and --app.\n")
	}
	return a.printf("The matching tokens of app %q that were issued up to %s are revoked, among them %s.\n",
		revoked.App, revoked.IssuedBy.Format(time.RFC3339), english.Plural(len(revoked.IDs), "listed token", ""))
}
