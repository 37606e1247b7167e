// Package manual is for the tests that make docs/reference from the code. Such a test builds a Page and calls Check,
// which fails if the file differs, or writes it if the test was given -update, as make reference does.
package manual

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the pages of docs/reference")

// Page is Markdown being written.
type Page struct{ text strings.Builder }

// NewPage starts one.
func NewPage(title string) *Page {
	p := &Page{}
	p.text.WriteString("<!-- Written by make reference, from the code. -->\n")
	p.Add("# %s", title)
	return p
}

// Add adds a heading or a paragraph.
func (p *Page) Add(format string, args ...any) { fmt.Fprintf(&p.text, "\n"+format+"\n", args...) }

// Table starts a table with those columns.
func (p *Page) Table(columns ...string) {
	p.Add("| %s |\n%s|", strings.Join(columns, " | "), strings.Repeat("|---", len(columns)))
}

// Row adds to the table.
func (p *Page) Row(cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(&p.text, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
	}
	p.text.WriteString("|\n")
}

// Check holds the page against the file of that name in docs/reference.
func (p *Page) Check(tb testing.TB, name string) {
	tb.Helper()
	path := filepath.Join(Root(tb), "docs", "reference", name)
	if *update {
		require.NoError(tb, os.WriteFile(path, []byte(p.text.String()), 0o644))
	}
	text, err := os.ReadFile(path)
	require.NoError(tb, err)
	if string(text) != p.text.String() {
		tb.Fatalf("docs/reference/%s is out of date; run make reference", name)
	}
}

// Root returns the directory of the module under test.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	require.NoError(tb, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	tb.Fatal("the test does not run in a module")
	return ""
}

// Roles names the servers that have a flag or a metric.
func Roles(names []string) string {
	names = slices.Sorted(slices.Values(names))
	text := strings.Join(names, ", ")
	return cmp.Or(map[string]string{"directory, egress, ingress, standalone, store": "all", "directory, egress, ingress, store": "all but standalone"}[text], text)
}
