package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
	"github.com/weftdb/weft/pkg/warpscript/reference"
)

// shownMatches is how many functions a search lists.
const shownMatches = 15

// help describes a command or, failing that, WarpScript's functions.
func (a *app) help() *cobra.Command {
	return &cobra.Command{
		Use: "help [COMMAND | FUNCTION | functions | WORDS...]", Short: "Describe a command or a WarpScript function, or search the functions",
		Example: "  weft help FETCH\n  weft help hourly mean", DisableFlagParsing: true,
		PersistentPreRun: func(*cobra.Command, []string) {}, ValidArgsFunction: completeTopics,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
				return cmd.Help()
			}
			found, rest, err := cmd.Root().Find(args)
			isCommand := err == nil && (found != cmd.Root() || len(args) == 0)
			if isCommand && (len(rest) == 0 || strings.HasPrefix(rest[0], "-")) { // with more words, as in "find gaps", it is a search
				found.InitDefaultHelpFlag()
				return found.Help()
			}
			text, err := helpOn(lib.Standard(), strings.Join(args, " "))
			if err != nil {
				return err
			}
			return a.printf("%s", text)
		},
	}
}

// helpOn describes the function or the family that a topic names, or else lists the functions that its words find.
func helpOn(library *warpscript.Library, topic string) (string, error) {
	if f := library.Lookup(topic); f != nil {
		return reference.Describe(f), nil
	}
	if list := reference.List(library, topic); list != "" {
		return list, nil
	}
	found, err := reference.NewIndex(library).Search(topic)
	if err != nil {
		return "", err
	}
	var list strings.Builder
	for _, entry := range found[:min(len(found), shownMatches)] {
		list.WriteString(reference.Summary(entry.Name, entry.Help))
	}
	if len(found) > 0 {
		return list.String(), nil
	}
	if nearest := library.Nearest(topic); nearest != "" {
		return "", fmt.Errorf("there is no command or function %q; did you mean %s?", topic, nearest)
	}
	return "", fmt.Errorf("there is no command or function %q; see weft --help and weft help functions", topic)
}
