package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/files/importer"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

// choicesOf returns the values of a flag that takes one of a few, and otherwise none.
func choicesOf(cmd *cobra.Command, flag string) []string {
	if flag == "format" {
		flag = cmd.Name() + " " + flag
	}
	return strings.Fields(map[string]string{
		"find format":      "text json count",
		"fetch format":     "text fulltext json csv tsv fulltsv",
		"import format":    strings.Join(importer.Formats(), " "),
		"export format":    "csv jsonl parquet gpx text",
		"consistency":      "strong eventual",
		"log-level":        "debug info warn error",
		"log-format":       "text json",
		"script-anonymous": "loopback anyone nobody",
		"kafka-sasl":       "plain scram-sha-256 scram-sha-512",
		"decimal":          "point comma",
		"date-order":       "dmy mdy ymd",
		"time-unit":        "s ms us ns excel",
		"twice":            "first second order",
	}[flag])
}

// addCompletion tells the shells what each flag and argument at or below cmd takes. Paths are known by the words of the help.
func addCompletion(cmd *cobra.Command) {
	if !cmd.HasSubCommands() && cmd.ValidArgsFunction == nil && !strings.Contains(cmd.Use, "FILE") && !strings.Contains(cmd.Use, "SAVED-") {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	add := func(f *pflag.Flag) {
		_ = cmd.RegisterFlagCompletionFunc(f.Name, completionOf(cmd, f)) // fails only for a flag that has one
	}
	cmd.Flags().VisitAll(add)
	cmd.PersistentFlags().VisitAll(add)
	for _, sub := range cmd.Commands() {
		addCompletion(sub)
	}
}

func completionOf(cmd *cobra.Command, f *pflag.Flag) cobra.CompletionFunc {
	switch placeholder, _ := pflag.UnquoteUsage(f); {
	case placeholder == "file":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case placeholder == "directory":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case f.Name == "scope":
		return completeScopes
	case placeholder == "NAME=ROLE":
		return completeRoles
	}
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return choicesOf(cmd, f.Name), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeScopes goes on with a list such as read,wr.
func completeScopes(_ *cobra.Command, _ []string, typed string) (all []string, _ cobra.ShellCompDirective) {
	before := typed[:strings.LastIndex(typed, ",")+1]
	for _, scope := range auth.Scopes() {
		if !slices.Contains(strings.Split(before, ","), string(scope)) {
			all = append(all, before+string(scope))
		}
	}
	return all, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func completeRoles(_ *cobra.Command, _ []string, typed string) (all []string, _ cobra.ShellCompDirective) {
	if at := strings.LastIndex(typed, "="); at >= 0 {
		for _, role := range importer.Roles() {
			all = append(all, fmt.Sprintf("%s=%s", typed[:at], role))
		}
	}
	return all, cobra.ShellCompDirectiveNoFileComp
}

// completeTopics offers the commands and, once a letter is typed, WarpScript's functions.
func completeTopics(cmd *cobra.Command, args []string, typed string) (all []string, _ cobra.ShellCompDirective) {
	if parent, rest, err := cmd.Root().Find(args); err == nil && len(rest) == 0 {
		for _, sub := range parent.Commands() {
			if sub.IsAvailableCommand() {
				all = append(all, cobra.CompletionWithDesc(sub.Name(), sub.Short))
			}
		}
	}
	if len(args) == 0 {
		all = append(all, "functions")
	}
	if len(args) == 0 && typed != "" {
		all = append(all, lib.Standard().Names()...)
	}
	return slices.DeleteFunc(all, func(topic string) bool { return !strings.HasPrefix(topic, typed) }), cobra.ShellCompDirectiveNoFileComp
}

// isCompletion reports whether cmd prints a shell's script, or answers that script.
func isCompletion(cmd *cobra.Command) bool {
	return cmd.Name() == cobra.ShellCompRequestCmd || (cmd.HasParent() && cmd.Parent().Name() == "completion")
}
