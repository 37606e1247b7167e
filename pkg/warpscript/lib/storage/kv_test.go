package storage_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
	"github.com/weftdb/weft/pkg/warpscript/memstore"
)

func keyedRunner(tb testing.TB, library *warpscript.Library) *wstest.Runner {
	r := wstest.NewRunner(tb, library)
	r.Env.Storage = memstore.New(map[string]warpscript.Grant{
		"t":     {App: "a", Read: true, Write: true},
		"large": {App: "a", Read: true, Write: true, Capabilities: map[string]string{"kvmaxk": "200", "kvmaxv": "2000"}},
	})
	return r
}

func TestKeysAndValues(t *testing.T) {
	r := keyedRunner(t, lib.Standard())
	load := func(parameters string) string {
		return "{ 'token' 't' 'kformat' 'utf8' 'vformat' 'UTF-8' " + parameters + " } KVLOAD ->JSON"
	}
	r.Gives("{ 'b' '2' 'a/x' 'é' 'a' '1' 'c' '3' '' '0' 'ff00' HEX-> '00' HEX-> } 't' KVSTORE", "[]")
	r.Gives(load("'keys' [ 'b' 'none' 'a' 'b' ]"), `["{\"a\":\"1\",\"b\":\"2\"}"]`)
	r.Gives(load("'start' '' 'end' 'c'"), `["{\"\":\"0\",\"a\":\"1\",\"a/x\":\"\\u00E9\",\"b\":\"2\"}"]`)
	r.Gives(load("'start' 'a/' 'end' 'a/y'"), `["{\"a/x\":\"\\u00E9\"}"]`)
	r.Gives(load("'start' 'c' 'end' 'a'"), `["{}"]`)
	r.Gives(load("'start' 'a' 'end' 'z' 'macro' <% SIZE 1 == SWAP ->HEX '62' != AND %>"), `["{\"a\":\"1\",\"c\":\"3\"}"]`)
	r.Gives("{ 'token' 't' 'start' 'z' 'end' 'ffff' HEX-> 'kformat' 'hex' 'vformat' 'b64' } KVLOAD", `[{"ff00":"AA=="}]`)
	r.Gives("{ 'token' 't' 'keys' [ 'a/x' ] 'kformat' 'raw' 'vformat' 'iso-8859-1' } KVLOAD <% SWAP ->HEX %> FOREACH", `["612f78","Ã©"]`)
	r.Gives("{ 'token' 't' 'keys' [ 'a' ] } KVLOAD 'NF' GET ->HEX", `["31"]`)
	r.Gives("{ 'a' NULL 'b' '' 'c' '4' 'a/x' NULL } 't' KVSTORE "+load("'start' 'a' 'end' 'z'"), `["{\"c\":\"4\"}"]`)

	longKey, longValue := "'"+strings.Repeat("k", 129)+"'", "'"+strings.Repeat("v", 1025)+"'"
	r.Fails("{ 'c' '5' "+longKey+" 'v' } 't' KVSTORE", "keys of at most 128 bytes")
	r.Fails("{ 'c' "+longValue+" } 't' KVSTORE", "values of at most 1024 bytes")
	r.Gives(load("'keys' [ 'c' ]"), `["{\"c\":\"4\"}"]`)
	r.Gives("{ "+longKey+" "+longValue+" } 'large' KVSTORE { 'token' 't' 'keys' [ "+longKey+" ] } KVLOAD VALUELIST 0 GET SIZE", "[1025]")
	r.Fails("{ 'é' 'v' } 't' KVSTORE", "ASCII")
	r.Fails("{ 'k' 1 } 't' KVSTORE", "a value (STRING, BYTES or NULL)")
	r.Fails(load("'start' 'a'"), "'start' and 'end'")
	r.Fails("{ 'token' 't' 'keys' [] 'vformat' 'json' } KVLOAD", "'vformat' to be raw")
	r.Env.Limits.Series = 2
	r.Fails(load("'keys' [ 'a' 'b' 'c' ]"), "limit of 2 series")
}

func FuzzKeysComeBack(f *testing.F) {
	library := lib.Standard()
	f.Add([]byte("a{b}%2F \xff.*\\E"), []byte("\x00"))
	f.Fuzz(func(t *testing.T, key, value []byte) {
		if len(key) > 128 || len(value) == 0 || len(value) > 1024 {
			return
		}
		s := warpscript.NewStack(t.Context(), &keyedRunner(t, library).Env)
		s.Store("key", warpscript.SlotOf(key))
		s.Store("next", warpscript.SlotOf([]byte(string(key)+"\x00")))
		s.Store("value", warpscript.SlotOf(value))
		require.NoError(t, s.Run("{ $key $value } 't' KVSTORE { 'token' 't' 'start' $key 'end' $next 'kformat' 'raw' } KVLOAD <% %> FOREACH"))
		require.Equal(t, []any{key, value}, s.PopN(s.Depth()))
	})
}
