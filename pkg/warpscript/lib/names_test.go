package lib_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

// TestNames shows that every name which Warp 10 had in 2017 is registered, and is called by an example or a recorded case
// whose result is asserted. The few that are not have an example whose error is.
func TestNames(t *testing.T) {
	text, err := os.ReadFile("testdata/names-2017.txt")
	require.NoError(t, err)
	names, library, called := strings.Fields(string(text)), lib.Standard(), map[string]bool{}
	require.Len(t, names, 747+33, "those that Warp 10 3.5 still has, and those that it has removed")
	for _, c := range wstest.Cases(t) {
		if !c.Error {
			r := newRunner(t, library)
			r.Env.Called = func(f *warpscript.Function) { called[f.Name] = true }
			r.Run(c.Script)
		}
	}
	var failing []string
	for _, name := range append(names, "CAPADD", "REOPTALT", "LINEON") {
		if f := library.Lookup(name); assert.NotNil(t, f, name) && f.Fails != "" && !called[name] {
			failing = append(failing, name)
		}
	}
	require.ElementsMatch(t, strings.Fields(strings.Join([]string{
		"CUDF DUMP LORAENC LORAMIC UDF WEBCALL mapper.abscissa mapper.distinct", // removed, and say what to do instead
		"CALL REXEC REXECZ RUNNERNONCE",                                         // need a server: see package server's tests
	}, " ")), failing)
}
