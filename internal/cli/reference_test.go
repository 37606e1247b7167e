package cli

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/manual"
)

// flagRow is a flag as the reference shows it.
type flagRow struct{ name, value, meaning string }

// escape keeps Markdown from reading anything into a help text.
func escape(text string) string {
	return strings.NewReplacer(`*`, `\*`, `~`, `\~`, `<`, `\<`, `$`, `\$`).Replace(text)
}

// rootWith returns the commands as a machine with that many cores has them.
func rootWith(cores int) *cobra.Command {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	root := (&app{}).root()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	return root
}

// rowsOf describes a command's own flags. twin is the same command on two cores instead of one, which shows the defaults that depend on them.
func rowsOf(t *testing.T, cmd, twin *cobra.Command) (rows []flagRow) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		placeholder, usage := pflag.UnquoteUsage(f)
		row := flagRow{name: "--" + f.Name, meaning: escape(usage)}
		if len(choicesOf(cmd, f.Name)) > 0 {
			placeholder = "choice"
		}
		if f.Shorthand != "" {
			row.name += ", -" + f.Shorthand
		}
		row.name = "`" + strings.TrimSpace(row.name+" "+placeholder) + "`"
		if doubled := twin.LocalFlags().Lookup(f.Name).DefValue; doubled != f.DefValue {
			n, _ := strconv.Atoi(f.DefValue)
			require.Equal(t, strconv.Itoa(2*n), doubled, "--%s is not in proportion to the cores", f.Name)
			row.value = f.DefValue + " per core"
		} else if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
			row.value = "`" + strings.NewReplacer("m0s", "m", "h0m0s", "h").Replace(f.DefValue) + "`"
		}
		rows = append(rows, row)
	})
	return rows
}

func addFlags(page *manual.Page, rows []flagRow) {
	if len(rows) > 0 {
		page.Table("Flag", "Default", "Meaning")
	}
	for _, row := range rows {
		page.Row(row.name, row.value, row.meaning)
	}
}

// addHelp adds a text whose indented lines are laid out by hand.
func addHelp(page *manual.Page, text string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if strings.Contains("\n"+paragraph, "\n  ") {
			page.Add("```\n%s\n```", paragraph)
		} else {
			page.Add("%s", escape(paragraph))
		}
	}
}

func TestTheReferenceHasTheCommands(t *testing.T) {
	root, twin := rootWith(1), rootWith(2)
	ownRows := func(cmd *cobra.Command) []flagRow {
		other, _, err := twin.Find(strings.Fields(cmd.CommandPath())[1:])
		require.NoError(t, err)
		return rowsOf(t, cmd, other)
	}
	client := (&app{}).remote(&cobra.Command{}, nil)
	clientRows, servers := rowsOf(t, client, client), map[flagRow][]string{}

	page := manual.NewPage("Commands and flags")
	page.Add("Every flag is also a variable (`--flush-age` is `WEFT_FLUSH_AGE`) and a key in `DIR/weft.toml`. A flag overrides a variable, which\n" +
		"overrides the file. A size is written like `64MiB`, and a duration like `90s` or `1h30m`. Every command takes:")
	addFlags(page, ownRows(root))
	page.Add("Those marked *client* call a server, and also take:")
	addFlags(page, clientRows)

	addCommand := func(cmd *cobra.Command) {
		if cmd.HasSubCommands() && cmd.Long == "" {
			return
		}
		rows, note := ownRows(cmd), ""
		if cmd.Flags().Lookup("listen") != nil {
			for _, row := range rows {
				servers[row] = append(servers[row], cmd.Name())
			}
			rows, note = nil, " with [the servers' flags](#flags-of-the-servers)"
		} else if cmd.Flags().Lookup("url") != nil {
			rows, note = slices.DeleteFunc(rows, func(row flagRow) bool { return slices.Contains(clientRows, row) }), " (*client*)"
		}
		page.Add("### %s", cmd.CommandPath())
		page.Add("`%s %s`%s", cmd.Parent().CommandPath(), cmd.Use, note)
		if cmd.Long == "" {
			cmd.Long = cmd.Short + "."
		}
		if addHelp(page, cmd.Long); cmd.Example != "" {
			page.Add("```sh\n%s\n```", strings.TrimSpace(strings.ReplaceAll(cmd.Example, "\n  ", "\n")))
		}
		addFlags(page, rows)
	}
	for _, group := range append(root.Groups(), &cobra.Group{Title: "The rest"}) {
		page.Add("## %s", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range root.Commands() {
			if cmd.Name() == "completion" && group.ID == "" {
				page.Add("### weft completion\n\n`weft completion bash|zsh|fish|powershell`\n\nPrint that shell's [completion script](../installing.md#shell-completion).")
			} else if cmd.GroupID == group.ID {
				eachCommand(cmd, addCommand)
			}
		}
	}
	addServerFlags(page, servers)
	page.Check(t, "commands.md")
}

// addServerFlags lists each flag once, with the roles that have it.
func addServerFlags(page *manual.Page, servers map[flagRow][]string) {
	page.Add("## Flags of the servers")
	page.Table("Flag", "Default", "Meaning", "Roles")
	for _, row := range slices.SortedFunc(maps.Keys(servers), func(a, b flagRow) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
		page.Row(row.name, row.value, row.meaning, manual.Roles(servers[row]))
	}
}
