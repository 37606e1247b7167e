package promseries

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

func compileOne(key, op, value string) (*Selector, error) {
	ops := map[string]gts.Op{"=": gts.Equals, "!=": gts.NotEquals, "=~": gts.Matches, "!~": gts.NotMatches}
	compiler := Compiler{Lease: new(memory.Lease)}
	return compiler.Compile(context.Background(), []gts.Matcher{{Key: key, Op: ops[op], Value: value}})
}

func TestSelectorsNarrowTheSearch(t *testing.T) {
	for pattern, want := range map[string]string{
		"a|b":                "a|b",
		`node_(cpu|mem).*`:   "(?:node_(?:(?:cpu|mem))(?:(?s:.))*)",
		`host_.*7[0-4]`:      `(?:host_(?:(?s:.))*7[\x30-\x34])`,
		`node_(cpu|mem)\b.*`: "(?s)(?:node_cpu|node_mem).*",
		`up|go_.+`:           "(?:up|(?:go_(?:(?s:.))+))",
		`10\.0\.0\.[12]`:     `10\.0\.0\.1|10\.0\.0\.2`,
		"a|":                 "(?s).*",
		"(?i)abc":            "(?s).*",
		".+":                 "(?:(?s:.))+",
		".*":                 "(?s).*",
	} {
		q, err := compileOne(prom.NameLabel, "=~", pattern)
		require.NoError(t, err)
		require.Equal(t, gts.Matcher{Op: gts.Matches, Value: want}, q.narrowed.Class, pattern)
	}
}

func TestHugeExpressionsAreRefused(t *testing.T) {
	_, err := compileOne("a", "=~", strings.Repeat(".{1000}", 2000))
	require.ErrorContains(t, err, "too large")
}

func TestALabelThatIsAbsentIsEmpty(t *testing.T) {
	for matcher, want := range map[[2]string]bool{
		{"=", ""}: true, {"=", "x"}: false, {"!=", ""}: false, {"!=", "x"}: true,
		{"=~", "x|"}: true, {"=~", ".+"}: false, {"!~", ".*"}: false, {"!~", "x"}: true,
	} {
		q, err := compileOne("k", matcher[0], matcher[1])
		require.NoError(t, err)
		require.Equal(t, want, q.matches(new(gts.Series)), matcher)
		if want {
			require.Empty(t, q.narrowed.Matchers, matcher)
		}
	}
}

// FuzzNarrowing checks that a matcher accepts what regexp does, and that the Directory is asked for all of it.
func FuzzNarrowing(f *testing.F) {
	f.Add(`a(b|c)[0-2]\.x+`, "ac1.xx")
	f.Add("a&&[#-&] \n|é", "a&&$ \n")
	f.Add("a.*a", "a")
	f.Add(`(a-]|\d.)+ #?`, "a-]1\n ")
	f.Add(`(?i)k|\Qa.`, "K")
	f.Add(`[\x{100}-\x{1000}]x*`, "\u0100x")
	f.Fuzz(func(t *testing.T, pattern, value string) {
		q, err := compileOne(prom.NameLabel, "=~", pattern)
		if err != nil {
			require.ErrorIs(t, err, fault.Invalid)
			return
		}
		asked, err := match.CompileCondition(q.narrowed.Class)
		require.NoError(t, err)
		if strings.ContainsRune(value, unicode.ReplacementChar) { // which also finds what is not UTF-8
			return
		}
		matches := q.matches(&gts.Series{Class: value})
		require.Equal(t, regexp.MustCompile("^(?s:"+pattern+")$").MatchString(value), matches)
		found, err := asked.Accepts(value)
		require.NoError(t, err)
		require.True(t, found || !matches)
	})
}
