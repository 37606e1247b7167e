package warpscript_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/wstest"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func randomStatements(r *rand.Rand, depth int) string {
	var words []string
	for range r.IntN(10) {
		name := fmt.Sprint("v", r.IntN(16))
		number := gtstest.Pick(r, "0", "1", "-1", "3", "3", "0.5", "-0.0", "NaN", "9223372036854775807", "-9223372036854775808", "$"+name)
		test := number + " " + gtstest.Pick(r, "<", "<=", ">", ">=", "==", "!=")
		switch kind := r.IntN(10); {
		case kind < 2:
			words = append(words, number, gtstest.Pick(r, "+", "-", "*", "/", "%"))
		case kind < 4:
			words = append(words, number, "'"+name+"' STORE")
		case kind < 7 || depth == 0:
			words = append(words, gtstest.Pick(r, "$"+name, "$"+name, "DUP", "DROP", "SWAP", "DUP POPR1", "PUSHR1", "DUP "+test+" 'b' STORE", "'"+name+"' FORGET",
				"SAVE 9 '"+name+"' STORE RESTORE", "'!$"+name+"' EVAL", "1 HIDE", "RETURN", "CONTINUE", "BREAK"))
		default:
			body := func() string { return " <% " + randomStatements(r, depth-1) + " %> " }
			words = append(words, gtstest.Pick(r, "DUP "+test+body()+"IFT", "DUP "+test+body()+body()+"IFTE", "1 3"+body()+"FOR", body()+body()+body()+"TRY", body()+"[ 'v1' ] GUARD"))
		}
	}
	return strings.Join(words, " ")
}

// With Env.Called, every function is called.
func TestShortcutsChangeNothing(t *testing.T) {
	library := lib.Standard()
	quick, plain := wstest.NewRunner(t, library), wstest.NewRunner(t, library)
	plain.Env.Called = func(*ws.Function) {}
	for seed := range 500 {
		r := gtstest.Rand(seed)
		quick.Env.Limits.Depth = gtstest.Pick[int64](r, 9, 1000, 1000)
		plain.Env.Limits = quick.Env.Limits
		script := "0 15 <% DUP TOSTRING 'v' SWAP + STORE %> FOR 4 5 6 <% 1 2 <% " + randomStatements(r, 2) + " %> FOR %> " +
			"<% ERROR 0 GET 'message' GET 'error' STORE %> <% %> TRY [ NULL ] EXPORT"
		want, wantFailure := plain.Run(script)
		got, failure := quick.Run(script)
		require.Equal(t, want+wantFailure, got+failure, script)
	}
}
