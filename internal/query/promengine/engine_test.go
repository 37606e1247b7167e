package promengine

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheVersionIsThatOfTheModule(t *testing.T) {
	modules, err := os.ReadFile("../../../go.mod")
	require.NoError(t, err)
	// Release 3.16.0 is the module's v0.316.0.
	require.Contains(t, string(modules), "github.com/prometheus/prometheus v0."+strings.Replace(Version, ".", "", 1)+"\n")
}
