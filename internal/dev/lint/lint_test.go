// Package lint holds the project's rules as tests.
package lint

import (
	"os"
	"os/exec"
	"strings"
	"testing"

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

func TestTheCommandInstallsWithGoAlone(t *testing.T) {
	require.NotContains(t, goList(t, "-deps", module+"cmd/weft"), "./internal/dev/suite") // which also shows that it resolves without cgo or go.work
	text, err := os.ReadFile("../../../go.mod")
	require.NoError(t, err)
	require.NotContains(t, string(text), "replace")
}
