package match

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFragments(t *testing.T) {
	long := strings.Repeat("X", fragmentsRoom)
	for expression, want := range map[string][][]string{
		`ada-.*`:              {{"ADA-"}},
		`.*@example\.com`:     {{"@EXAMPLE.COM"}},
		`tenant-.+-42`:        {{"TENANT-"}, {"-42"}},
		`(u1|u2)-.*`:          {{"U1-", "U2-"}},
		`ada.*|.*bob`:         {{"ADA", "BOB"}},
		`(?i)Åsa.*`:           {{"ÅSA"}},
		`(ab)+(cd)*(ef){2,}`:  {{"AB"}, {"EF"}},
		long + `1.*`:          {{long[:fragmentBytes-1] + "1"}},
		`ada.*|.*`:            nil,
		`(ada)?.*`:            nil,
		`(ada|).*`:            nil,
		`(?!bob).*`:           nil,
		`a pattern (unclosed`: nil,
	} {
		require.Equal(t, want, Fragments(expression), expression)
	}
}

func FuzzAMatchHasTheFragments(f *testing.F) {
	f.Add(`(u1|u2)-.*x`, "u2-ax")
	f.Add(`(?i)kelvin\d+`, "\u212aELVIN1")
	f.Add(`(?i)straße|ſ.*`, "S")
	f.Add(`a\x{fffd}b.*`, "a\xffb")
	f.Add(`(ab|c*d){1,3}[xy]z`, "abccdyz")
	f.Fuzz(func(t *testing.T, expression, value string) {
		pattern, err := CompilePattern(expression)
		if err != nil || pattern.Backtracks() {
			return
		}
		lists := Fragments(expression)
		if matches, _ := pattern.Match(value); !matches {
			return
		}
		for _, texts := range lists {
			require.True(t, slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(Fold(value), text) }), "%q", texts)
		}
	})
}
