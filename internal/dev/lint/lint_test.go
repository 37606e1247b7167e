// Package lint holds the project's rules as tests.
package lint

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/weftdb/weft/"

func goList(t *testing.T, args ...string) []string {
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	out, err := cmd.Output()
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(out), module, "./")), "\n")
}

func TestNoRoleImportsAnother(t *testing.T) {
	roles := []string{"./ingress", "./directory", "./store", "./egress"}
	seen := 0
	for _, line := range goList(t, "-f", "{{.ImportPath}} {{join .Deps \" \"}}", module+"...") {
		names := strings.Fields(line)
		if slices.Contains(roles, names[0]) {
			seen++
		} else if !strings.HasPrefix(names[0], "./pkg/") {
			continue
		}
		for _, role := range roles {
			assert.NotContains(t, names[1:], role, "%s depends on a role", names[0])
		}
	}
	require.Len(t, roles, seen)
}

func TestTheCommandInstallsWithGoAlone(t *testing.T) {
	require.NotContains(t, goList(t, "-deps", module+"cmd/weft"), "./internal/dev/suite") // which also shows that it resolves without cgo or go.work
	text, err := os.ReadFile("../../../go.mod")
	require.NoError(t, err)
	require.NotContains(t, string(text), "replace")
}
