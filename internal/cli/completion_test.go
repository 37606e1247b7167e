package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompletion(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, settingsFile), []byte("not toml"), 0o600))
	s := shell{T: t, env: map[string]string{"WEFT_DIR": dir}}
	const files, dirs, words = cobra.ShellCompDirectiveDefault, cobra.ShellCompDirectiveFilterDirs, cobra.ShellCompDirectiveNoFileComp
	for _, c := range []struct {
		line, want string
		directive  cobra.ShellCompDirective
	}{
		{"sta", "standalone status", words},
		{"export --format ", "csv jsonl parquet gpx text", words},
		{"find --format=", "text json count", words},
		{"store --log-format ", "text json", words},
		{"token create --scope ", "read write delete admin hold audit", words | cobra.ShellCompDirectiveNoSpace},
		{"token adopt --scope read,admin,", "read,admin,write read,admin,delete read,admin,hold read,admin,audit", words | cobra.ShellCompDirectiveNoSpace},
		{"token create --app ", "", words},
		{"fetch ", "", words},
		{"import --column a", "", words},
		{"import a.csv ", "", files},
		{"erasures verify ", "", files},
		{"export -o ", "", files},
		{"egress --tls-cert ", "", files},
		{"token create --dir ", "", dirs},
		{"standalone --macro-dir ", "", dirs},
		{"help token re", "revoke", words},
		{"help BUCKETI", "BUCKETIZE BUCKETIZE.CALENDAR", words},
	} {
		out, _, status := s.try(append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(c.line, " ")...)...)
		assert.Zero(t, status, c.line)
		assert.Equal(t, strings.Fields(fmt.Sprintf("%s :%d", c.want, c.directive)), strings.Fields(out), c.line)
	}
	out, _, _ := s.try(cobra.ShellCompNoDescRequestCmd, "import", "--column", "when=")
	assert.Contains(t, strings.Fields(out), "when=time")
	for _, name := range []string{"bash", "zsh", "fish"} {
		assert.Contains(t, s.run("completion", name), cobra.ShellCompRequestCmd)
	}
}

func TestTheChoicesOfAFlagAreThoseOfItsHelp(t *testing.T) {
	list := regexp.MustCompile("(?:^|: |, )(`?[a-z0-9-]+`?(?:, [a-z0-9-]+)*),? or ([a-z0-9-]+)")
	notLists := map[string]bool{"replicas": true, "class": true, "start": true}
	eachCommand((&app{}).root(), func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			choices := choicesOf(cmd, f.Name)
			assert.Subset(t, regexp.MustCompile(`[a-z0-9-]+`).FindAllString(f.Usage, -1), choices, "%s --%s", cmd.Name(), f.Name)
			if m := list.FindStringSubmatch(f.Usage); m != nil && !notLists[f.Name] {
				assert.Subset(t, choices, append(strings.Split(strings.ReplaceAll(m[1], "`", ""), ", "), m[2]), "%s --%s", cmd.Name(), f.Name)
			}
		})
	})
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}
