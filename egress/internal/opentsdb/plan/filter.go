package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// matcherOf checks a filter and returns it as a condition of a selector.
func matcherOf(f *opentsdb.Filter) (gts.Matcher, error) {
	kind := strings.ToLower(string(f.Type))
	key := string(f.Tagk)
	text := string(f.Filter)
	if key == "" || text == "" || (strings.HasSuffix(kind, "literal_or") && len(literalsOf(f)) == 0) {
		const incomplete = "A filter needs a tag key and a value; this one has %q and %q"
		return gts.Matcher{}, fault.Invalid.Errorf(incomplete, gts.Excerpt(key), gts.Excerpt(text))
	}
	m := gts.Matcher{Key: key, Op: gts.Matches}
	switch kind {
	case "literal_or":
		m = AnyOf(key, literalsOf(f))
	case "iliteral_or":
		m.Value = "(?i)" + alternatives(literalsOf(f))
	case "not_literal_or":
		m = noneOf(key, literalsOf(f))
	case "not_iliteral_or":
		m.Op = gts.NotMatches
		m.Value = "(?i)" + alternatives(literalsOf(f))
	case "wildcard", "iwildcard":
		if !strings.Contains(text, "*") {
			return m, fault.Invalid.Errorf("The %s filter %q on tag %q must contain an asterisk", kind, gts.Excerpt(text), gts.Excerpt(key))
		}
		m.Value = wildcardPattern(text, kind == "iwildcard")
	case "regexp":
		if _, err := match.CompilePattern(text); err != nil { // alone, or a stray parenthesis could close the one around it
			return m, badPattern(kind, key, err)
		}
		m.Value = "(?s:.*?)(?:" + text + ")(?s:.*)"
	default:
		return m, fault.Invalid.Errorf("Could not find a filter of type %q; /api/config/filters lists them", gts.Excerpt(kind))
	}
	if takesAll(f) {
		return m, nil
	}
	if _, err := match.CompileCondition(m); err != nil {
		return m, badPattern(kind, key, err)
	}
	return m, nil
}

func badPattern(kind, key string, err error) error {
	return fault.Invalid.Errorf("The %s filter on tag %q: %w", kind, gts.Excerpt(key), err)
}

// takesAll reports whether a filter's tag may have any value.
func takesAll(f *opentsdb.Filter) bool {
	return f.Filter == "*" && strings.HasSuffix(strings.ToLower(string(f.Type)), "wildcard")
}

// literalsOf returns the values that a filter lists.
func literalsOf(f *opentsdb.Filter) []string {
	return slices.DeleteFunc(strings.Split(string(f.Filter), "|"), func(value string) bool { return value == "" })
}

// AnyOf returns a matcher of a label that has one of some values.
func AnyOf(key string, values []string) gts.Matcher {
	if len(values) == 1 {
		return gts.Matcher{Key: key, Value: values[0]}
	}
	return gts.Matcher{Key: key, Op: gts.Matches, Value: alternatives(values)}
}

// noneOf returns a matcher of a label that is present, and has none of some values.
func noneOf(key string, values []string) gts.Matcher {
	if len(values) == 1 {
		return gts.Matcher{Key: key, Op: gts.NotEquals, Value: values[0]}
	}
	return gts.Matcher{Key: key, Op: gts.NotMatches, Value: alternatives(values)}
}

func alternatives(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = regexp.QuoteMeta(value)
	}
	return "(?:" + strings.Join(quoted, "|") + ")"
}

// stars is a run of asterisks, which stands for no more than one does.
var stars = regexp.MustCompile(`\*+`)

// wildcardPattern returns a pattern that package match runs without backtracking, so that many stars cost little.
func wildcardPattern(text string, anyCase bool) string {
	flags := "(?s)"
	if anyCase {
		flags = "(?is)"
	}
	pieces := stars.Split(text, -1)
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(piece)
	}
	return flags + strings.Join(pieces, ".*")
}
