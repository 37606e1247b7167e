package lib_test

import (
	"io"
	"math/rand/v2"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

// oddValues is scripts that each push one value.
func oddValues() []string {
	return []string{
		"0", "1", "-1", "2", "3", "100", "65536", "1000000000", "2147483647", "-2147483648", "9223372036854775807", "-9223372036854775808",
		"0.0", "0.5", "-2.5", "1e308", "-1e308", "5e-324", "1e9", "NaN", "Infinity", "-Infinity", "true", "false", "NULL", "MARK",
		"''", "'a'", "'é😀'", "'~('", "'%25s%25999999999d'", "'' 'UTF-8' ->BYTES", "'abcdefghijklmnop' 'UTF-8' ->BYTES",
		"[]", "[ 1 2 3 ]", "[ NULL ]", "[ [] ]", "[ 'a' 1.5 ]", "[ [ 1.0 2.0 ] [ 3.0 ] ]", "[] DUP +!", "[ 1 ] 1 60 <% DROP DUP 2 ->LIST %> FOR",
		"{}", "{ 'a' 1 }", "{ NULL NULL }", "{} DUP 'self' PUT", "<% %>", "<% true %>", "<% DROP %>", "<% NULL %>", "<% DUP %>",
		"NEWGTS", "[ NEWGTS ]", "NEWGTS 1 NaN NaN NaN 'a' ADDVALUE", "NEWGTS 5 NaN NaN NaN NaN ADDVALUE 5 1.0 2.0 3 Infinity ADDVALUE",
		"NEWGTS -9223372036854775808 NaN NaN NaN 1 ADDVALUE 9223372036854775807 NaN NaN NaN 2 ADDVALUE",
		"NEWGTS 1 NaN NaN NaN 1.5 ADDVALUE 4000000000000000 NaN NaN NaN 2.5 ADDVALUE",
	}
}

// mutate returns a script with some of its words replaced by odd values, which reaches further into a function than a stack of those alone.
func mutate(r *rand.Rand, f *warpscript.Function, scripts []string) string {
	odd := oddValues()
	if r.IntN(4) == 0 {
		words := []string{f.Name}
		for range r.IntN(6) {
			words = append([]string{gtstest.Pick(r, odd...)}, words...)
		}
		return strings.Join(words, " ")
	}
	words := strings.Split(gtstest.Pick(r, scripts...), " ")
	for range 1 + r.IntN(3) {
		at := r.IntN(len(words))
		if word := words[at]; word != "" && strings.ContainsRune("-0123456789", rune(word[0])) && r.IntN(3) > 0 {
			words[at] = gtstest.Pick(r, odd[:22]...)
		} else if word == f.Name || strings.ContainsAny(word, "[]{}<>") {
			words[at] = gtstest.Pick(r, "DROP ", "") + gtstest.Pick(r, odd...) + " " + word
		} else {
			words[at] = gtstest.Pick(r, odd...)
		}
	}
	return strings.Join(words, " ")
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// survive requires a script to end without a panic. With tight limits, one that overruns them by far is no matter of timing.
func survive(t *testing.T, library *warpscript.Library, script string) {
	env := newRunner(t, library).Env
	env.Limits.Time, env.Limits.Memory, env.Limits.Ops, env.Limits.JSON = 20*time.Millisecond, 8<<20, 100_000, 1<<20
	s, ended, before := warpscript.NewStack(t.Context(), &env), make(chan error, 1), allocated()
	go func() {
		err := s.Run(script)
		if err == nil {
			err = s.WriteJSON(io.Discard)
		}
		ended <- err
	}()
	select {
	case err := <-ended:
		if e := new(warpscript.Error); err != nil {
			require.ErrorAs(t, err, &e)
			require.Empty(t, e.Trace, "%s\n%v", script, err)
		}
	case <-time.After(time.Minute):
		t.Fatalf("it does not stop: %s", script)
	}
	require.Less(t, allocated()-before, uint64(1<<30), script)
}

// scriptsOf returns the scripts that are known to reach each function.
func scriptsOf(tb testing.TB, library *warpscript.Library) map[string][]string {
	scripts := map[string][]string{}
	for _, name := range library.Names() {
		scripts[name] = []string{exampleOf(library.Lookup(name))}
	}
	for _, c := range wstest.Cases(tb) {
		if name := c.Name[:strings.LastIndexByte(c.Name, '/')]; !c.Error && scripts[name] != nil {
			scripts[name] = append(scripts[name], c.Script)
		}
	}
	return scripts
}

// TestOddArguments has a subtest for each family and function. -rounds makes it look harder.
func TestOddArguments(t *testing.T) {
	library := lib.Standard()
	scripts := scriptsOf(t, library)
	for _, family := range library.Families() {
		for i, f := range family.Functions {
			t.Run(family.Name+"/"+f.Name, func(t *testing.T) {
				for r, round := gtstest.Rand(i), 0; round < *rounds && (!f.Unlisted || round < 2); round++ {
					survive(t, library, mutate(r, &f, scripts[f.Name]))
				}
			})
		}
	}
}

func FuzzFunctions(f *testing.F) {
	library := lib.Standard()
	scripts, names := scriptsOf(f, library), library.Names()
	f.Add(uint16(0), 1)
	f.Fuzz(func(t *testing.T, function uint16, seed int) {
		name := names[int(function)%len(names)]
		survive(t, library, mutate(gtstest.Rand(seed), library.Lookup(name), scripts[name]))
	})
}

func FuzzScript(f *testing.F) {
	library := lib.Standard()
	f.Add("<% 'a%20b' /* c */ $x @y %> 0x1F 1.e3 // d\n<'\ne\n'>\n<S 1 S>")
	f.Fuzz(func(t *testing.T, script string) { survive(t, library, script) })
}
