package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/lifecycle/admin"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func (a *app) token() *cobra.Command {
	return group("token", "Create, list, inspect, revoke and adopt tokens",
		a.tokenCreate(), a.tokenList(), a.tokenInspect(), a.tokenRevoke(), a.tokenAdopt())
}

// rights is the flags that say what a token may do.
type rights struct {
	name, app, ttl string
	scopes, labels []string
	capabilities   []string
}

func (r *rights) register(f *pflag.FlagSet) {
	f.StringVar(&r.app, "app", "", "`name` of the app, the tenant whose series the token reaches")
	f.StringSliceVar(&r.scopes, "scope", nil, "what it may do: any of `read,write,delete,hold,audit,admin`")
	f.StringArrayVar(&r.labels, "label", nil, "`key=value` forced onto its writes and narrowing its reads and deletes; may be repeated")
	f.StringArrayVar(&r.capabilities, "capability", nil, "`name[=value]` that a script gets by CAPADD, such as limits, or call for CALL; may be repeated")
	f.StringVar(&r.ttl, "ttl", "never", "`time` after which it expires, such as 90d")
	f.StringVar(&r.name, "name", "", "`text` to list and revoke it by; it is kept for good, so name no person in it")
	markTypedOnly(f, "name")
}

func (r *rights) grant() (auth.Grant, error) {
	if r.app == "" || len(r.scopes) == 0 {
		return auth.Grant{}, errors.New("give --app and --scope, as in --app fleet --scope read,write")
	}
	ttl, err := auth.ParseTTL(r.ttl)
	if err != nil {
		return auth.Grant{}, err
	}
	var scopes []auth.Scope
	for _, s := range r.scopes {
		scopes = append(scopes, auth.Scope(strings.ToLower(strings.TrimSpace(s))))
	}
	labels, err := parseLabelFlags(r.labels)
	if err != nil {
		return auth.Grant{}, err
	}
	grant, err := auth.NewGrant(r.app, scopes, labels, ttl)
	if err != nil {
		return auth.Grant{}, err
	}
	for _, pair := range r.capabilities {
		name, value, _ := strings.Cut(pair, "=")
		grant.Capabilities = grant.Capabilities.With(gts.Label{Key: name, Value: value})
	}
	return grant, grant.SetName(r.name)
}

// parseLabelFlags reads the values of --label.
func parseLabelFlags(pairs []string) (gts.Labels, error) {
	var labels gts.Labels
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if _, twice := labels.Get(key); twice {
			return nil, fmt.Errorf("--label gives %q twice", key)
		}
		if key == "" || value == "" {
			return nil, fmt.Errorf("--label %q lacks a key or a value", pair)
		}
		labels = labels.With(gts.Label{Key: key, Value: value})
	}
	return labels, nil
}

// tokenArgument returns the argument or, for none or -, standard input, which keeps a token out of a shell's history.
func (a *app) tokenArgument(args []string) (string, error) {
	if len(args) == 1 && args[0] != "-" {
		return args[0], nil
	} else if len(args) == 0 && isTerminal(a.Stdin) {
		return "", errors.New("give the token as an argument, or on standard input")
	}
	text, err := io.ReadAll(io.LimitReader(a.Stdin, 1<<20))
	return strings.TrimSpace(string(text)), err
}

func (a *app) tokenCreate() *cobra.Command {
	var r rights
	var grant auth.Grant
	cmd := a.remote(&cobra.Command{
		Use: "create", Short: "Print a new token", Args: cobra.NoArgs,
		Long: `Print a new token. It needs only the key ring in DIR, so it works beside a running server.

With --url on the command line, or with a token and no key ring, a server makes and lists it instead. That needs the admin
scope, and the new token may do nothing that --token may not. Without --ttl it then expires with --token.`,
		Example: "  weft token create --app fleet --scope write --label device=42 --name tracker-42 --ttl 90d",
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		d := grant.Describe()
		request := client.NewTokenRequest{Name: d.Name, App: d.App, Scopes: d.Scopes, Labels: d.Labels, Capabilities: d.Capabilities}
		if cmd.Flags().Changed("ttl") {
			request.TTL = r.ttl
		}
		made, err := c.CreateToken(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.printf("%s\n", made.Token)
	})
	askServer := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		grant, err = r.grant()
		if err != nil {
			return err
		}
		ring, err := keys.LoadRing(a.dir)
		if a.typedURL || (errors.Is(err, fs.ErrNotExist) && cmd.Flags().Changed("token")) {
			return askServer(cmd, args)
		}
		if err != nil {
			return err
		}
		return a.printf("%s\n", grant.Token(ring))
	}
	r.register(cmd.Flags())
	return cmd
}

func (a *app) tokenInspect() *cobra.Command {
	var token string
	cmd := a.remote(&cobra.Command{
		Use: "inspect [TOKEN]", Short: "Show what a token may do", Args: cobra.MaximumNArgs(1),
		Long: "Show what a token may do, using the key ring in DIR. With --url it asks a server instead, which also\n" +
			"knows of revoked and adopted tokens; that needs the admin scope.",
	}, func(cmd *cobra.Command, c *client.Client, _ []string) error {
		var description client.Grant
		if err := c.JSON(cmd.Context(), "tokens/inspect", admin.TokenRequest{Token: token}, &description); err != nil {
			return err
		}
		return a.printJSON(description)
	})
	askServer := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if token, err = a.tokenArgument(args); err != nil {
			return err
		}
		ring, err := keys.LoadRing(a.dir)
		if cmd.Flags().Changed("token") && (cmd.Flags().Changed("url") || err != nil) {
			return askServer(cmd, args)
		} else if err != nil {
			return err
		}
		grant, err := auth.Inspect(ring, token)
		if err != nil {
			return err
		}
		return a.printJSON(grant.Describe())
	}
	return cmd
}

func (a *app) tokenAdopt() *cobra.Command {
	var r rights
	cmd := a.remote(&cobra.Command{
		Use: "adopt [STRING]", Short: "Make a string that devices already carry work as a token", Args: cobra.MaximumNArgs(1),
		Long: `Make a string that devices already carry, such as a Warp 10 token, work as a token. Only its hash is kept.

Needs the admin scope, which grants no data by itself: to give any scope but write, either DIR holds the
key ring, or --token may do all that itself, for as long.`,
		Example: "  weft token adopt --app fleet --scope write <warp10-token.txt",
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		grant, err := r.grant()
		if err != nil {
			return err
		}
		request := admin.AdoptRequest{App: grant.App, Scopes: grant.Scopes, Labels: grant.Describe().Labels, TTL: r.ttl}
		if ring := a.ringOf(c); ring != nil {
			request = admin.AdoptRequest{Like: grant.Token(ring)}
		} else if grant.Capabilities != nil {
			return errors.New("--capability needs the key ring in DIR")
		}
		request.Name = grant.Name
		if request.Token, err = a.tokenArgument(args); err != nil {
			return err
		}
		var description client.Grant
		if err := c.JSON(cmd.Context(), "tokens/adopt", request, &description); err != nil {
			return err
		}
		return a.printJSON(description)
	})
	r.register(cmd.Flags())
	return cmd
}
