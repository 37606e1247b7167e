package javare

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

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
