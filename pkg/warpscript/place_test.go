package warpscript_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func failureOf(t *testing.T, library *ws.Library, script string) *ws.Error {
	var failure *ws.Error
	err := ws.NewStack(t.Context(), &ws.Env{Library: library, Limits: ws.DefaultLimits()}).Run(script)
	require.ErrorAs(t, err, &failure, script)
	return failure
}

func TestAnErrorIsPlacedAtTheInnermostWord(t *testing.T) {
	library := lib.Standard()
	for _, marked := range []string{ // ^ stands before the word
		"1 0 ^/",
		"'é' 1 ^NOSUCH",
		"1 3 <%\n  DROP\n  1 0 ^/\n%> FOR",
		"1 3 <% 'i' STORE <% $i 2 == %> <%\r\n ^$missing %> IFT %> FOR",
		"<% 1 0 ^/ %> 'm' STORE\n[ 1 ] <% @m %> FOREACH",
		"<% 1 0 ^/ %> 'HALF' DEF\nHALF",
		"[ 1 ] <%\n DROP DROP 1 ^NOSUCH %> LMAP",
		"<%\n [ 1 ] <% DROP DROP 'a' %> ^LFILTER\n%> EVAL",
		"1 2 <%\n '1 0 /' ^EVAL %> FOR",
		"<% 1 2 <% DROP %> FOR %> 'm' STORE <%\n '@m 1 0 /' ^EVAL %> EVAL",
		"<% 1 0 ^/ %> 'm' STORE\n'@m' EVAL",
		"<% <% 1 0 / %> <% %> <% %> TRY\n [] 0 ^GET %> EVAL",
		"<% 1 0 ^/ %>\n<% RETHROW %> <% %> TRY",
		"[ [ 1 ] [] [] [] [ 1 ] MAKEGTS <%\n 1 0 ^/ %> MACROMAPPER 0 0 0 ] MAP",
		"<% 1 'a' STORE\n 1 0 ^/ %> [] ASREGS EVAL",
		"1\n^<% 2\n<% 3 %>\n4",
		"<% 1 %>\n<% ^<% 2\n",
		"1 ^/* a\nb",
		"1\n ^'a\n2",
		"1\n^<'\na\nb",
		"1 ^<S 2\n3",
		"[ 1 ] DROP\n^[ [ 1 ] 0 1\nBUCKETIZE",
		"[ ^{ 'a' 1 ]\n0 GET 1 0 /",
		"[ 1 0 ^/ ]",
		"[ 1 ^2]",
		"[ 1 0 ^/ ] [",
	} {
		before, after, _ := strings.Cut(marked, "^")
		want := ws.Place{Line: 1 + strings.Count(before, "\n"), Position: len(before) - strings.LastIndexByte(before, '\n')}
		failure := failureOf(t, library, before+after)
		assert.Equal(t, want, failure.Word, "%s: %v", marked, failure)
	}
	assert.Contains(t, failureOf(t, library, "1 { 'a' 1\nKEYLIST").Text(), "; the { at line 1, position 3 has no }")
}

func TestSuggestions(t *testing.T) {
	library := lib.Standard()
	for slip, want := range map[string]string{
		"reducer.avg": "reducer.mean", "bucketizer.average": "bucketizer.mean", "mapper.stddev": "mapper.sd", "reducer.avg.exclude-nulls": "reducer.mean.exclude-nulls",
		"op.divide": "op.div", "reducer.maen": "reducer.mean", "reduser.sum": "reducer.sum", "reducer.any": "reducer.and", "reducer.foo": "",
		"1h": "1 h", "1.5d": "1.5 d", "-30s": "-30 s", "500ms": "500 ms", "2hours": "2 h", "5min": "5 m", "1H": "1 h", "3x": "",
		"fetch": "FETCH", "SWAB": "SWAP", "LENGTH": "SIZE", "QWERTY": "",
	} {
		assert.Equal(t, want, library.Nearest(slip), slip)
	}
}
