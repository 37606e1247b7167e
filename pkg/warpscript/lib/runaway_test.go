package lib_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

// runaways is scripts that would take memory without end, each in its own way.
func runaways() map[string]string {
	const (
		text   = "'x' 1 14 <% DROP DUP + %> FOR "
		tree   = "[ 1 ] 1 60 <% DROP DUP 2 ->LIST %> FOR "
		texts  = "[ 10000 ] RANGE " + text + "'t' STORE <% DROP $t %> false LMAP "
		points = "[ 20000 ] RANGE DUP [] [] [] 4 PICK MAKEGTS "
	)
	forever := func(body string) string { return " 0 1000000000 <% " + body + " %> FOR" }
	return map[string]string{
		"REPLACEALL":     text + "DUP 'x' SWAP REPLACEALL",
		"SNAPSHOT":       tree + "SNAPSHOT",
		"FLATTEN":        tree + "FLATTEN",
		"JOIN":           texts + "'' JOIN",
		"JOIN of lists":  "[ " + tree + "] '' JOIN",
		"->JSON":         texts + "->JSON",
		"->PICKLE":       "[ 10000 ] RANGE " + text + "'UTF-8' ->BYTES 't' STORE <% DROP $t %> false LMAP ->PICKLE",
		"STRINGFORMAT":   "[ 10000 ] RANGE <% DROP '%25s' %> false LMAP '' JOIN " + texts + "STRINGFORMAT",
		"TEMPLATE":       "'{{#l}}{{.}}{{/l}}' { 'l' " + texts + "} TEMPLATE",
		"LFLATMAP":       "[ 10000 ] RANGE 'l' STORE $l <% DROP $l %> false LFLATMAP",
		"doubled texts":  "'x'" + forever("DROP DUP +"),
		"doubled lists":  "[ 1 ]" + forever("DROP DUP APPEND"),
		"longs":          "[]" + forever("+!"),
		"short texts":    "[]" + forever("TOSTRING +!"),
		"lists of lists": "[]" + forever("1 ->LIST +!"),
		"a map":          "{}" + forever("DUP PUT"),
		"keys of lists":  "{}" + forever("DUP 1 ->LIST PUT"),
		"small maps":     "[]" + forever("DUP 2 ->MAP +!"),
		"a set":          "()" + forever("+!"),
		"points":         "NEWGTS" + forever("NaN NaN NaN 1 ADDVALUE"),
		"points of text": "NEWGTS" + forever("NaN NaN NaN 'a' ADDVALUE"),
		"an encoder":     "NEWENCODER" + forever("NaN NaN NaN 1 ADDVALUE"),
		"empty series":   "[]" + forever("DROP NEWGTS +!"),
		"copied series":  points + "'g' STORE []" + forever("$g SWAP TIMESHIFT +!"),
		"the stack":      forever("TOSTRING"),
	}
}

// What append throws away on the way to a text adds up to four times the text, which may take 4/9 of the limit.
func TestRunawaysStopEarlyEnough(t *testing.T) {
	env := newRunner(t, lib.Standard()).Env
	env.Limits.Memory = 4 << 20
	for _, name := range []string{"REPLACEALL", "SNAPSHOT", "FLATTEN", "JOIN", "JOIN of lists", "->JSON", "STRINGFORMAT", "TEMPLATE"} {
		before := allocated()
		require.ErrorContains(t, ws.NewStack(t.Context(), &env).Run(runaways()[name]), "more memory than the limit", name)
		require.Less(t, int64(allocated()-before), 3*env.Limits.Memory, name)
	}
}

func TestFunctionsChargeBeforeTheyCopy(t *testing.T) {
	r := newRunner(t, lib.Standard())
	r.Env.Limits.Memory = 1 << 20
	const series = "NEWGTS 'c' RENAME 1 35000 <% NaN NaN NaN 1 ADDVALUE %> FOR "
	r.Gives(series+"{ 'a' 'b' } RELABEL 1 ->LIST LIST-> DROP SIZE", "[35000]")
	for _, function := range []string{"1 TIMESHIFT", "DEDUP", "VALUESORT", "TICKLIST", "MODE", "[] [] QUANTIZE"} {
		r.Fails(series+function, "more memory than the limit")
	}
}

// rations is a Budget of so many bytes.
type rations int64

var errNoRations = errors.New("no rations are left")

func (r rations) Resize(_ context.Context, needed, wanted int64) (int64, error) {
	if needed > int64(r) {
		return 0, errNoRations
	}
	return min(wanted, int64(r)), nil
}

func TestABudgetBoundsAScriptBelowItsLimit(t *testing.T) {
	env := newRunner(t, lib.Standard()).Env
	run := func(budget rations, script string) (*ws.Stack, error) {
		s := ws.NewStack(t.Context(), &env)
		s.Budget = budget
		return s, s.Run(script)
	}
	_, err := run(0, "1 1 +")
	require.NoError(t, err, "a small script asks for nothing")
	_, err = run(1<<20, "1 50 <% DROP [ 10000 ] RANGE DROP %> FOR")
	require.NoError(t, err, "garbage does not count")
	for _, name := range []string{"JOIN", "FLATTEN", "longs", "a map"} {
		_, err = run(1<<20, "<% "+runaways()[name]+" %> <% %> <% %> TRY")
		require.ErrorIs(t, err, errNoRations, name)
	}

	const stored, each = 20, 5000
	_, err = run(1<<30, fmt.Sprintf(
		"1 %d <%% TOSTRING NEWGTS SWAP RENAME 1 %d <%% NaN NaN NaN 1 ADDVALUE %%> FOR '$WRITE_TOKEN' UPDATE %%> FOR", stored, each))
	require.NoError(t, err)
	s, err := run(1<<20, "[ '$READ_TOKEN' '~.*' {} NOW NOW ] FETCH")
	require.ErrorIs(t, err, errNoRations)
	require.Less(t, s.Fetched, int64(stored*each*2/3), "FETCH charges as it reads")
}

// BenchmarkRunaways reports the highest live heap of scripts that run into their limit of memory, as a multiple of that.
// It is exact only with GODEBUG=gcstoptheworld=2.
func BenchmarkRunaways(b *testing.B) {
	env := newRunner(b, lib.Standard()).Env
	env.Limits.Memory = 32 << 20
	for name, script := range runaways() {
		b.Run(name, func(b *testing.B) {
			runtime.GC()
			base := liveBytes()
			var err error
			var peak int64
			watchHeap(func() { err = ws.NewStack(b.Context(), &env).Run(script) }, func(live int64) { peak = max(peak, live) })
			require.ErrorContains(b, err, "more memory than the limit")
			b.ReportMetric(float64(peak-base)/float64(env.Limits.Memory), "heap/limit")
		})
	}
}
