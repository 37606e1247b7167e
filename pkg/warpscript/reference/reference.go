// Package reference lays out what functions declare of themselves, for a terminal, an editor and the manual.
package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/warpscript"
)

func outcome(f *warpscript.Function) string {
	if f.Fails != "" {
		return "fails here, naming " + f.Fails
	}
	return "gives " + f.Gives
}

// Describe returns a function's signature, help and example.
func Describe(f *warpscript.Function) string {
	return fmt.Sprintf("%s  %s\n\n%s\n\n  %s\n  // %s\n", f.Name, f.Signature, f.Help, strings.ReplaceAll(f.Example, "\n", "\n  "), outcome(f))
}

// Entry is what an editor shows of a function.
type Entry struct {
	Name      string `json:"name"`
	Family    string `json:"family"`
	Signature string `json:"signature"`
	Help      string `json:"help"`
	Example   string `json:"example"`
	Outcome   string `json:"outcome"`
}

// Entries describes every function, family by family.
func Entries(library *warpscript.Library) (all []Entry) {
	for _, family := range library.Families() {
		for _, f := range family.Functions {
			all = append(all, Entry{f.Name, family.Name, f.Signature, f.Help, f.Example, outcome(&f)})
		}
	}
	return all
}

func listed(family warpscript.Family) []warpscript.Function {
	all := slices.DeleteFunc(slices.Clone(family.Functions), func(f warpscript.Function) bool { return f.Unlisted })
	slices.SortFunc(all, func(a, b warpscript.Function) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// Summary returns the line that a list has for a function.
func Summary(name, help string) string { return fmt.Sprintf("%-24s %s\n", name, help) }

// List returns a line for each function of a family, or for each family if name is "functions", or else "".
func List(library *warpscript.Library, name string) string {
	var text strings.Builder
	for _, family := range library.Families() {
		switch name {
		case "functions":
			fmt.Fprintf(&text, "weft help %-12s %s\n", family.Name, family.Help)
		case family.Name:
			for _, f := range listed(family) {
				text.WriteString(Summary(f.Name, f.Help))
			}
		}
	}
	return text.String()
}

// Pages returns the manual's pages in Markdown, by file name.
func Pages(library *warpscript.Library) map[string]string {
	const generated = "<!-- Made from the functions' declarations by make reference. -->\n"
	plain := strings.NewReplacer("<", `\<`, "*", `\*`, "_", `\_`, "[", `\[`, "`", "\\`", "~", `\~`, "$", `\$`)
	index := generated + "# WarpScript functions\n\nA signature lists the arguments, bottom of the stack first, then → and the results. " +
		"A test runs each example; what it gives is the stack in JSON, top first. `weft help NAME` shows the same, and `weft help WORDS` searches. " +
		"`$token` is your token, as in the console and in `weft exec`.\n\n| Family | Functions | Topic |\n|---|---|---|\n"
	pages := map[string]string{}
	for _, family := range library.Families() {
		var page strings.Builder
		fmt.Fprintf(&page, "%s# Functions: %s\n\n%s\n", generated, family.Name, plain.Replace(family.Help))
		for _, f := range listed(family) {
			fmt.Fprintf(&page, "\n## `%s`\n\n`%s`\n\n%s\n\n```\n%s\n// %s\n```\n", f.Name, f.Signature, plain.Replace(f.Help), f.Example, outcome(&f))
		}
		pages[family.Name+".md"] = page.String()
		index += fmt.Sprintf("| [%s](%[1]s.md) | %d | %s |\n", family.Name, len(listed(family)), plain.Replace(family.Help))
	}
	pages["README.md"] = index
	return pages
}
