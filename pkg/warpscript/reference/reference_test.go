package reference_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/warpscript/lib"
	"github.com/weftdb/weft/pkg/warpscript/reference"
)

var update = flag.Bool("update", false, "write the pages")

func TestTheManualHasThePages(t *testing.T) {
	const dir = "../../../docs/functions"
	pages := reference.Pages(lib.Standard())
	for name, want := range pages {
		if *update {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(want), 0o644))
		}
		got, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		require.True(t, want == string(got), "%s is out of date; run make reference", name)
	}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, len(pages))
}
