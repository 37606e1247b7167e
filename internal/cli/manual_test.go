package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// eachPage visits the pages that are written rather than generated.
func eachPage(t *testing.T, visit func(path, text string)) {
	paths, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range append(paths, "../../README.md", "../../CONTRIBUTING.md", "../../CHANGELOG.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		visit(path, string(text))
	}
}

func TestTheManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	root, flag := (&app{}).root(), regexp.MustCompile(` --([a-z][a-z-]*)`)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	eachPage(t, func(path, text string) {
		for _, m := range regexp.MustCompile("(?m)(?:`|^|\\$\\()weft ([a-z][^`|)#\n]*)").FindAllStringSubmatch(text, -1) {
			cmd, rest, err := root.Find(strings.Fields(m[1]))
			if !assert.NoError(t, err, path) {
				continue
			}
			assert.False(t, cmd.HasSubCommands() && len(rest) > 0, "%s: weft %s", path, m[1])
			for _, name := range flag.FindAllStringSubmatch(m[1], -1) {
				assert.NotNil(t, cmd.Flag(name[1]), "%s: weft %s", path, m[1])
			}
		}
		for _, m := range regexp.MustCompile("`--([a-z][a-z-]*)").FindAllStringSubmatch(text, -1) {
			assert.True(t, m[1] == "dir" || m[1] == "help" || hasFlag(root, m[1]), "%s: no command has --%s", path, m[1])
		}
	})
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(path, text string) {
		for _, m := range regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, path) || m[2] == "" {
				continue
			}
			page, err := os.ReadFile(target)
			require.NoError(t, err)
			var anchors []string
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(strings.ToLower(string(page)), -1) {
				anchors = append(anchors, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(heading[1], ""), " ", "-"))
			}
			assert.Contains(t, anchors, m[2], path)
		}
	})
}
