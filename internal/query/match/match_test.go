package match

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/javare"
	"github.com/weftdb/weft/pkg/gts"
)

func engineOf(p *Pattern) string {
	switch {
	case p.backtracking != nil:
		return "backtracking"
	case p.linear != nil:
		return "linear"
	case p.affixes != nil:
		return "affixes"
	default:
		return "literals"
	}
}

func TestEachPatternGetsTheCheapestEngine(t *testing.T) {
	var hosts []string
	for i := range 10_000 {
		hosts = append(hosts, fmt.Sprint("host-", i))
	}
	for engine, expressions := range map[string][]string{
		"literals":     {``, `a`, `a|b|`, `(?:web01|web02|db\.1)`, `cpu\.(user|system)`, `h[1-3]`, strings.Join(hosts, "|")},
		"affixes":      {`.*`, `.*a`, `a.*a`, `(?s).*`, `sys\..*`, `(?s)sys.*`},
		"linear":       {`(?i)ada|bob`, `[^q]+\d{2}\S*`, `[\w.-]+@example\.com`, `(a+)+b`, `\p{L}+`, `\d\d\d\d`, `.*a.*`, `.{1,999}`, "(?i)" + strings.Join(hosts[:3000], "|")},
		"backtracking": {`(?!a).*`, `(a)\1`, `a*+`, `\bé`, `[a-z&&[^p]]`, strings.Repeat(`.{1,999}`, 3)},
	} {
		for _, expression := range expressions {
			p, err := CompilePattern(expression)
			require.NoError(t, err)
			assert.Equal(t, engine, engineOf(p), "%.40s", expression)
		}
	}
}

func TestPatternsAgreeWithJava(t *testing.T) {
	text, err := os.ReadFile("../../base/javare/testdata/java.json")
	require.NoError(t, err)
	var java struct {
		Inputs   []string
		Patterns map[string]*string
	}
	require.NoError(t, json.Unmarshal(text, &java))
	require.NotEmpty(t, java.Patterns)
	for expression, want := range java.Patterns {
		p, err := CompilePattern(expression)
		if want == nil {
			assert.ErrorIs(t, err, fault.Invalid, expression)
			continue
		}
		require.NoError(t, err, expression)
		for i, input := range java.Inputs {
			got, err := p.Match(input)
			require.NoError(t, err)
			assert.Equal(t, (*want)[i] == '1', got, "%s on %q", expression, input)
		}
	}
}

func TestConditions(t *testing.T) {
	series := &gts.Series{Class: "temp", Labels: gts.Labels{{Key: "room", Value: "a"}}, Attributes: gts.Labels{{Key: "unit", Value: "C"}}}
	for _, c := range []struct {
		key              string
		op               gts.Op
		value            string
		byLabels, byBoth bool
	}{
		{"", gts.Equals, "temp", true, true},
		{"", gts.NotMatches, "te.*", false, false},
		{"room", gts.Matches, "a|b", true, true},
		{"room", gts.NotEquals, "a", false, false},
		{"room", gts.NotMatches, "b|c", true, true},
		{"room", gts.Absent, "", false, false},
		{"unit", gts.Equals, "C", false, true},
		{"unit", gts.NotEquals, "F", false, true},
		{"unit", gts.Absent, "", false, false},
		{"floor", gts.Matches, ".*", false, false},
		{"floor", gts.NotEquals, "1", false, false},
		{"floor", gts.Absent, "", true, true},
	} {
		selector, err := CompileAll([]gts.Matcher{{Key: c.key, Op: c.op, Value: c.value}})
		require.NoError(t, err)
		for reach, want := range map[Reach]bool{LabelsOnly: c.byLabels, LabelsAndAttributes: c.byBoth} {
			got, err := selector.Matches(series, reach)
			require.NoError(t, err)
			assert.Equal(t, want, got, "%+v, with attributes: %v", c, reach)
		}
	}
}

func TestAMatchThatTakesTooLongIsAnErrorEvenIfNegated(t *testing.T) {
	c, err := CompileCondition(gts.Matcher{Op: gts.NotMatches, Value: `(.*a)*(.*a)*\1b`})
	require.NoError(t, err)
	accepts, err := c.Accepts(strings.Repeat("a", 200))
	require.ErrorIs(t, err, fault.Invalid)
	require.False(t, accepts)
}

// FuzzPattern holds the quick engines to the answers of the backtracking one.
func FuzzPattern(f *testing.F) {
	f.Add(`(?i)[^\dq]+\S*|^x.$`, "Ab-")
	f.Add(`a(b|[cd])|`, "ad")
	f.Add(`ab.*`, "abc\u2028")
	f.Add(`(?s)ab.*`, "ab\n")
	f.Add(`[^\s\S]`, "")
	f.Fuzz(func(t *testing.T, expression, value string) {
		reference, err := javare.Compile(expression)
		if err != nil || !utf8.ValidString(expression) || !utf8.ValidString(value) {
			return
		}
		want, err := reference.Match(value)
		if err != nil {
			return
		}
		p, err := CompilePattern(expression)
		require.NoError(t, err)
		if got, err := p.Match(value); err == nil {
			require.Equal(t, want, got)
		}
	})
}
