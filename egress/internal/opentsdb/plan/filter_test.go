package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

func TestFiltersTakeTheirValuesAsText(t *testing.T) {
	for filter, values := range map[string][2]string{
		"a.b|c+[":                            {"c+[", "axb"},
		"not_literal_or(a.b|c)":              {"axb", "c"},
		"not_iliteral_or(É)":                 {"e", "é"},
		"wildcard(a*.*a)":                    {"a.a", "axa"},
		"not_literal_or(a.b)":                {"axb", "a.b"},
		`wildcard(**a\***)`:                  {"\na\\", "a"},
		"iwildcard(é*)":                      {"Éa", "ea"},
		"wildcard(a*a)":                      {"aa", "a"},
		"W" + strings.Repeat("*a", 30) + "b": {"w" + strings.Repeat("a", 30) + "b", "w" + strings.Repeat("a", 2000)},
		`regexp(^b|\d{2,3}$)`:                {"a12", "ab1"},
	} {
		sub, err := opentsdb.ParseSubQuery("sum:m{k=" + filter + "}")
		require.NoError(t, err)
		m, err := matcherOf(&sub.Filters[0])
		require.NoError(t, err)
		condition, err := match.CompileCondition(m)
		require.NoError(t, err)
		require.True(t, !condition.Backtracks() || strings.HasPrefix(filter, "regexp"), filter)
		for i, value := range values {
			ok, err := condition.Accepts(value)
			require.NoError(t, err)
			require.Equal(t, i == 0, ok, "%s on %s", filter, value)
		}
	}
}

func TestEveryAggregatorThatIsListedIsKnown(t *testing.T) {
	for _, name := range opentsdb.Aggregators() {
		_, _, err := aggregator(name)
		require.NoError(t, err, name)
	}
}
