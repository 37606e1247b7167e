package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript/lib"
	"github.com/weftdb/weft/pkg/warpscript/reference"
)

func TestFunctionsCanBeSearched(t *testing.T) {
	t.Parallel()
	c := suite.Standalone(t).User(t, "app").Reader()
	search := func(text string) (found []reference.Entry, err error) {
		err = c.JSON(t.Context(), "functions?search="+text, nil, &found)
		return found, err
	}
	all, err := search("")
	require.NoError(t, err)
	require.Len(t, all, len(lib.Standard().Names()))
	found, err := search("hourly+mean")
	require.NoError(t, err)
	require.Len(t, found, 60)
	require.Equal(t, "bucketizer.mean", found[0].Name)
	require.Contains(t, all, found[0])
	found, err = search("xyzzy")
	require.NoError(t, err)
	require.Equal(t, []reference.Entry{}, found)
	_, err = search(strings.Repeat("a", 257))
	suite.Refused(t, err, http.StatusBadRequest, "256 bytes")
}

// The console and weft exec both send a script as TryScript does.
func TestExamplesCanBePasted(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	owner := l.User(t, "used")
	const own = "20// temp{room=a} 7"
	owner.Write(own)
	paste := func(u suite.User, example, gives string) {
		stack, err := u.TryScript(example)
		if assert.NoError(t, err, example) {
			assert.True(t, wstest.Same(gives, stack), "%s\ngives %s", example, stack)
		}
	}
	for _, family := range lib.Standard().Families() {
		for _, f := range family.Functions {
			if f.Fails != "" || f.Unlisted {
				continue
			}
			paste(owner, f.Example, f.Gives)
			if strings.Contains(f.Example, "$token") {
				paste(l.User(t, "empty-"+f.Name), f.Example, f.Gives)
			}
		}
	}
	require.Equal(t, "[{},[7]]", owner.Exec("[ $token 'temp' {} 99 99 ] FETCH 0 GET DUP VALUES SWAP ATTRIBUTES"), "the examples leave other series alone")

	reader := owner.With(l.Token(t, "unwritten", "read"))
	for _, name := range []string{"FETCH", "FETCHDOUBLE", "FIND"} {
		paste(reader, lib.Standard().Lookup(name).Example, "[]")
	}
}
