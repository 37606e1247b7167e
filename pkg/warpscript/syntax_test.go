package warpscript_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func TestErrorsSayWhereAndWhy(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Fails("1\n'load' SECTION\n[] 0 GET", "ERROR line #3 in section 'load': GET finds no index 0 among 0 items")
	r.Fails("<%\n1 0 /\n%> 'm' STORE\n@m", "ERROR line #4 in section '[TOP]': / cannot divide a LONG by zero (at line 2)")
	r.Fails("1 SWAB", "did you mean SWAP?")
	r.Fails("'100%'", "write % as %25")
	r.Fails("<% 1", "<% is not closed")
	r.Fails("1 BREAK", "BREAK is outside a loop")
}

func TestReturnOutsideAMacroEndsTheScript(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives("1 RETURN 2", "[1]")
}

func TestDefDoesNotChangeSyntax(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives("<% 0 %> DUP 'LOAD' DEF 'RUN' DEF <% 2 %> 'm' STORE @m $m EVAL", "[2,2]")
}

func TestAuditReadsOneMacroToItsEnd(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("WSAUDITMODE <% 'abc\n */ FOO %> DROP WSAUDIT <% [ 'type' 'line' 'position' ] SUBMAP VALUELIST %> false LMAP",
		`[[["WS_EXCEPTION",1,15],["WS_EXCEPTION",2,1],["UNKNOWN",2,4]]]`)
	r.Fails("WSAUDITMODE <% FOO %> EVAL", "Unknown function 'FOO'")
	r.Fails("WSAUDITMODE <% %> <% FOO %>", "Unknown function 'FOO'")
}

func TestJSON(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	r.Gives("( 2 1 ) [[ 3 ]] MARK COUNTER", "[0,null,[3],[1,2]]")
	r.Gives("{ '6162' HEX-> 1 [ 2.0 ] 3 }", `[{"YWI=":1,"[2.0]":3}]`)
	text, _ := r.Run("JSONPRETTY { 'a' [ {} [] ] 'g' NEWGTS 1 NaN NaN 3 2 ADDVALUE }")
	assert.Equal(t, `[{
  "a" : [ { }, [ ] ],
  "g" : {
    "c" : "",
    "l" : { },
    "a" : { },
    "la" : 0,
    "v" : [ [ 1, 3, 2 ] ]
  }
}]`, text) //nolint:testifylint // the spaces are what is tested
}

func TestExportsOutlastAFailure(t *testing.T) {
	s := ws.NewStack(t.Context(), &ws.Env{Library: lib.Standard(), Limits: ws.DefaultLimits()})
	require.Error(t, s.Run("[ NULL ] EXPORT 0 'i' STORE 1 9 <% 'i' STORE $i 3 < ASSERT %> FOR"))
	assert.Equal(t, "{i=3}", s.ToText(s.Peek(0)))
}

// Both Grafana data sources send such lines before each query.
func TestDashboardPreamble(t *testing.T) {
	wstest.NewRunner(t, lib.Standard()).Gives(`1500 'start' STORE 2000 'end' STORE $end $start - 'interval' STORE
NULL 'unset' STORE [ 'a' 'b' ] 'host_list' STORE
<% $host_list SIZE 1 == %> <% $host_list 0 GET %> <% '~' $host_list REOPTALT + %> IFTE 'host' STORE
LINEON
$interval $unset $host 0 GET`, `["~",null,500]`)
}
