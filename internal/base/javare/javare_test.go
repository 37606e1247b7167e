package javare

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
)

func TestAgreesWithJava(t *testing.T) {
	text, err := os.ReadFile("testdata/java.json")
	require.NoError(t, err)
	var java struct {
		Inputs   []string
		Patterns map[string]*string
	}
	require.NoError(t, json.Unmarshal(text, &java))
	require.NotEmpty(t, java.Patterns)
	for pattern, want := range java.Patterns {
		re, err := Compile(pattern)
		if want == nil {
			assert.ErrorIs(t, err, fault.Invalid, pattern)
		} else if assert.NoError(t, err, pattern) {
			for i, input := range java.Inputs {
				got, err := re.Match(input)
				require.NoError(t, err)
				assert.Equal(t, (*want)[i] == '1', got, "%s on %q", pattern, input)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	for _, pattern := range []string{strings.Repeat("(", 1e5), strings.Repeat("[", 1e5), strings.Repeat("a", MaxPatternBytes+1)} {
		_, err := Compile(pattern)
		require.ErrorContains(t, err, "limit")
	}
	re, err := Compile(`(.*a)*(.*a)*\1b`)
	require.NoError(t, err)
	_, err = re.Match(strings.Repeat("a", 200))
	require.ErrorIs(t, err, fault.Invalid)
	require.NotContains(t, err.Error(), "aaaa")
}

func FuzzCompile(f *testing.F) {
	f.Add(`(?i)[a-z&&[^p]]+\Qa.b\E(?<x>\p{L}){1,2}+\k<x>`, "ab")
	f.Add(`(?i)[^\dq]+\S*|^x.$`, "Ab-")
	f.Fuzz(func(t *testing.T, pattern, input string) {
		re, err := Compile(pattern)
		if err == nil {
			_, err = re.Match(input)
		}
		if err != nil {
			require.ErrorIs(t, err, fault.Invalid)
		}
	})
}

func requireCheckAgrees(t *testing.T, pattern string) {
	_, want := Compile(pattern)
	require.Equal(t, want, Check(pattern), pattern)
}

func TestCheckRefusesWhatCompileDoes(t *testing.T) {
	for _, names := range []map[string]*unicode.RangeTable{unicode.Categories, unicode.Scripts} {
		for name := range names {
			requireCheckAgrees(t, `\p{`+name+`}`)
		}
	}
	pieces := strings.Fields(`a é . ^ $ | * + ? {2} {0} {2,1} {02,01} {1,} {1001} ( ( ) ) (?: (?i) (?s) (?-m) (?i: (?<n> (?= ` +
		`[ [^ ] ] - && \1 \k<n> \A \z \Z \b \d \W \pL \Q \E \x{D800}`)
	r := rand.New(rand.NewPCG(1, 1))
	for range 30_000 {
		var pattern strings.Builder
		for range 1 + r.IntN(6) {
			pattern.WriteString(pieces[r.IntN(len(pieces))])
		}
		requireCheckAgrees(t, pattern.String())
	}
}

func TestWhatGoWouldMisreadIsNotGivenToIt(t *testing.T) {
	for pattern, want := range map[string]bool{`a{01}`: false, `a{1,02}`: false, `a(?i)*`: false, `a{0,10}`: true, `(?i)a*(?i:b)*`: true} {
		_, ok, err := ToRE2(pattern)
		require.NoError(t, err)
		assert.Equal(t, want, ok, pattern)
	}
}

func TestWhatGoWouldTakeLongToParseIsNotGivenToIt(t *testing.T) {
	const wide = `[B-\x{10FFFF}]`
	for pattern, want := range map[string]bool{
		strings.Repeat(`\pL`, 100):             true,
		strings.Repeat(`\pL`, 101):             false,
		strings.Repeat(wide, 1000):             true,
		"(?i)" + strings.Repeat(wide, 2):       true,
		"(?i)" + strings.Repeat(wide, 3):       false,
		"(?i)" + strings.Repeat(`[a-z]`, 1000): true,
	} {
		_, ok, err := ToRE2(pattern)
		require.NoError(t, err)
		assert.Equal(t, want, ok, "%.30s, of %d bytes", pattern, len(pattern))
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(`(?i)(?<x>[^\dq]){1,2}|a(?m)*`)
	f.Fuzz(requireCheckAgrees)
}
