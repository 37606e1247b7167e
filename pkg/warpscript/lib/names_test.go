package lib_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/warpscript/lib"
)

// TestNames shows that every name which Warp 10 had in 2017 is registered. TestExamples then holds each to its example,
// which must call it; here that must give a result, unless the function is one that cannot.
func TestNames(t *testing.T) {
	text, err := os.ReadFile("testdata/names-2017.txt")
	require.NoError(t, err)
	names, library := strings.Fields(string(text)), lib.Standard()
	require.Len(t, names, 747+33, "those that Warp 10 3.5 still has, and those that it has removed")
	var failing []string
	for _, name := range append(names, "CAPADD", "REOPTALT", "LINEON") {
		if f := library.Lookup(name); assert.NotNil(t, f, name) && f.Fails != "" {
			failing = append(failing, name)
		}
	}
	require.ElementsMatch(t, strings.Fields(`X`), failing)
}
