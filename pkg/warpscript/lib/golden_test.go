package lib_test

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
	"github.com/weftdb/weft/pkg/warpscript/memstore"
)

var (
	peer   = flag.String("warp10", "", "the address of a Warp 10, to hold the examples against too")
	rounds = flag.Int("rounds", 20, "how many scripts TestOddArguments tries for each function")
)

func newRunner(t testing.TB, library *warpscript.Library) *wstest.Runner {
	r := wstest.NewRunner(t, library)
	r.Env.Storage = memstore.New(map[string]warpscript.Grant{
		"$READ_TOKEN":  {App: "weft", Read: true},
		"$WRITE_TOKEN": {App: "weft", Write: true, Delete: true},
		"$TOKEN":       {App: "weft", Read: true, Write: true, Delete: true},
	})
	return r
}

// exampleOf returns a function's example, after what sets $token if it uses that.
func exampleOf(f *warpscript.Function) string {
	if strings.Contains(f.Example, "$token") {
		return "'$TOKEN' 'token' STORE\n" + f.Example
	}
	return f.Example
}

// TestRecorded has a subtest for each file and case, such as TestRecorded/warpscript-math/ABS.
func TestRecorded(t *testing.T) {
	library := lib.Standard()
	for _, c := range wstest.Cases(t) {
		t.Run(c.File+"/"+c.Name, func(t *testing.T) {
			problem := c.Problem(newRunner(t, library).Run(c.Script))
			if problem != "" {
				t.Errorf("%.700s\n%.1500s", c.Script, problem)
			}
		})
	}
}

// TestExamples has a subtest for each family and function, such as TestExamples/stack/DUP.
func TestExamples(t *testing.T) {
	library := lib.Standard()
	for _, family := range library.Families() {
		for _, f := range family.Functions {
			t.Run(family.Name+"/"+f.Name, func(t *testing.T) {
				require.True(t, strings.Contains(f.Signature, "→") && strings.HasSuffix(f.Help, "."), "it needs a signature and a sentence of help")
				r, called := newRunner(t, library), false
				r.Env.Called = func(other *warpscript.Function) { called = called || other.Name == f.Name }
				if f.Fails != "" {
					r.Fails(exampleOf(&f), f.Fails)
				} else if r.Gives(exampleOf(&f), f.Gives); *peer != "" && exampleOf(&f) == f.Example { // no token of Warp 10 both reads and writes
					theirs := askPeer(t, f.Example)
					require.True(t, wstest.Same(f.Gives, theirs), "Warp 10 gives %.1000s", theirs)
				}
				require.True(t, called, "its example does not call it")
			})
		}
	}
}

func askPeer(t *testing.T, script string) string {
	response, err := http.Post(*peer+"/api/v0/exec", "text/plain; charset=UTF-8", strings.NewReader(script))
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	if message := response.Header.Get("X-Warp10-Error-Message"); message != "" {
		return fmt.Sprint("the error ", message)
	}
	return string(text)
}

func TestObjectsKeepTheirDigits(t *testing.T) {
	stack, failure := newRunner(t, lib.Standard()).Run("'0.1234567890123456789012345' ->BD '1E+3' ->BD '1.50' ->BD COUNTER TOSTRING")
	require.Equal(t, `["0",1.50,1E+3,0.1234567890123456789012345]`, stack, failure)
}
