package opentsdb

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/base/javare"
	"github.com/weftdb/weft/pkg/gts"
)

// Filter is a condition on one tag, which a series must have.
type Filter struct {
	Type    Text `json:"type"`
	Tagk    Text `json:"tagk"`
	Filter  Text `json:"filter"`
	GroupBy Flag `json:"groupBy"`
}

// FilterHelp is what Grafana's editor shows of a type of filter.
type FilterHelp struct {
	Description string `json:"description"`
	Examples    string `json:"examples"`
}

// FilterTypes returns every type, by name.
func FilterTypes() map[string]FilterHelp {
	return map[string]FilterHelp{
		"literal_or":      {"The value is one of those listed, which are separated by |.", "host=literal_or(web01|web02)"},
		"iliteral_or":     {"The value is one of those listed, in any letter case.", "host=iliteral_or(Web01|WEB02)"},
		"not_literal_or":  {"The tag is present, and its value is none of those listed.", "host=not_literal_or(web01|web02)"},
		"not_iliteral_or": {"The tag is present, and its value is none of those listed, in any letter case.", "host=not_iliteral_or(Web01|WEB02)"},
		"wildcard":        {"The whole value fits a pattern in which * stands for any text.", "host=wildcard(web*.example)"},
		"iwildcard":       {"The whole value fits a pattern in which * stands for any text, in any letter case.", "host=iwildcard(WEB*)"},
		"regexp":          {"Some part of the value matches a regular expression in Java's syntax.", `host=regexp(^web\d+$)`},
	}
}

// filterOf reads the short forms: type(text), a|b and web*.
func filterOf(key, text string, groups bool) (Filter, error) {
	f := Filter{Type: "literal_or", Tagk: Text(key), Filter: Text(text), GroupBy: Flag(groups)}
	if kind, rest, called := strings.Cut(text, "("); called {
		inner, closed := strings.CutSuffix(rest, ")")
		if f.Type, f.Filter = Text(strings.ToLower(kind)), Text(inner); !closed {
			return f, invalid("Missing parentheses in filter %q", gts.Excerpt(text))
		}
	} else if text == "*" {
		f.Type = "wildcard"
	} else if strings.Contains(text, "*") {
		f.Type = "iwildcard"
	}
	return f, nil
}

// literals returns the values that a filter lists.
func (f *Filter) literals() []string {
	return slices.DeleteFunc(strings.Split(string(f.Filter), "|"), func(value string) bool { return value == "" })
}

// AnyOf returns a matcher of a label that has one of some values.
func AnyOf(key string, values []string) gts.Matcher {
	if len(values) == 1 {
		return gts.Matcher{Key: key, Value: values[0]}
	}
	return gts.Matcher{Key: key, Op: gts.Matches, Value: alternatives(values)}
}

func alternatives(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = regexp.QuoteMeta(value)
	}
	return "(?:" + strings.Join(quoted, "|") + ")"
}

// wildcardPattern takes each piece where it first fits and never goes back, so that many stars cost no more than one.
func wildcardPattern(text string) string {
	pieces := strings.Split(regexp.QuoteMeta(text), `\*`)
	pattern := "(?s)" + pieces[0]
	for _, piece := range pieces[1 : len(pieces)-1] {
		pattern += "(?>.*?" + piece + ")"
	}
	return pattern + ".*" + pieces[len(pieces)-1]
}

// matcher checks the filter and returns it as a condition of a selector.
func (f *Filter) matcher() (m gts.Matcher, err error) {
	kind, text := strings.ToLower(string(f.Type)), string(f.Filter)
	m = gts.Matcher{Key: string(f.Tagk), Op: gts.Matches}
	if m.Key == "" || text == "" || (strings.HasSuffix(kind, "literal_or") && len(f.literals()) == 0) {
		return m, invalid("A filter needs a tag key and a value; this one has %q and %q", gts.Excerpt(m.Key), gts.Excerpt(text))
	}
	switch kind {
	case "literal_or":
		m = AnyOf(m.Key, f.literals())
	case "iliteral_or":
		m.Value = "(?i)" + alternatives(f.literals())
	case "not_literal_or":
		m.Value = "(?s)(?!" + alternatives(f.literals()) + `\z).*`
	case "not_iliteral_or":
		m.Value = "(?is)(?!" + alternatives(f.literals()) + `\z).*`
	case "wildcard", "iwildcard":
		if !strings.Contains(text, "*") {
			return m, invalid("The %s filter %q on tag %q must contain an asterisk", kind, gts.Excerpt(text), gts.Excerpt(m.Key))
		} else if m.Value = wildcardPattern(text); kind == "iwildcard" {
			m.Value = "(?i)" + m.Value
		}
	case "regexp":
		_, err = javare.Compile(text) // alone, or a stray parenthesis could close the one around it
		m.Value = "(?s:.*?)(?:" + text + ")(?s:.*)"
	default:
		return m, invalid("Could not find a filter of type %q; /api/config/filters lists them", gts.Excerpt(kind))
	}
	if err == nil && m.Op == gts.Matches && !f.takesAll() {
		_, err = javare.Compile(m.Value)
	}
	if err != nil {
		err = invalid("The %s filter on tag %q: %w", kind, gts.Excerpt(m.Key), err)
	}
	return m, err
}

// takesAll reports whether the tag may have any value.
func (f *Filter) takesAll() bool {
	return f.Filter == "*" && strings.HasSuffix(strings.ToLower(string(f.Type)), "wildcard")
}

// splitOutside cuts text at each separator that is outside parentheses, braces and single quotes.
func splitOutside(text string, separator byte) (parts []string, err error) {
	var open []byte
	start, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\'' && len(open) == 0:
			quoted = !quoted
		case quoted:
		case c == '\\':
			i++
		case c == '(' || c == '{':
			open = append(open, c)
		case c == ')' || c == '}':
			if len(open) == 0 || (open[len(open)-1] == '(') != (c == ')') {
				return nil, invalid("Nothing opens the %c at character %d of %q", c, i+1, gts.Excerpt(text))
			}
			open = open[:len(open)-1]
		case c == separator && len(open) == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	if len(open) > 0 || quoted {
		return nil, invalid("A parenthesis, brace or quote is not closed in %q", gts.Excerpt(text))
	}
	return append(parts, text[start:]), nil
}

// SplitSeries reads metric{k=v,k=v}{k=v}, and returns the pairs in each braces, in order.
func SplitSeries(text string) (metric string, braces [][]gts.Label, err error) {
	metric, rest, opened := strings.Cut(text, "{")
	if !opened {
		return metric, nil, nil
	}
	// A separator between the braces lets them be told from those inside a regular expression.
	groups, err := splitOutside(strings.ReplaceAll("{"+rest, "}{", "}\x00{"), 0)
	for i := 0; i < len(groups) && err == nil; i++ {
		inner, closed := strings.CutSuffix(strings.ReplaceAll(strings.TrimPrefix(groups[i], "{"), "\x00", ""), "}")
		if !closed {
			return "", nil, invalid("Missing '}' at the end of %q", gts.Excerpt(text))
		}
		var pairs []string
		if braces = append(braces, nil); inner != "" {
			pairs, err = splitOutside(inner, ',')
		}
		for _, pair := range pairs {
			key, value, found := strings.Cut(pair, "=")
			if !found {
				return "", nil, invalid("Invalid tag %q: want key=value", gts.Excerpt(pair))
			}
			braces[i] = append(braces[i], gts.Label{Key: strings.TrimSpace(key), Value: strings.TrimSpace(value)})
		}
	}
	return metric, braces, err
}
