package opentsdb

import (
	"strings"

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
		"literal_or": {
			Description: "The value is one of those listed, which are separated by |.",
			Examples:    "host=literal_or(web01|web02)",
		},
		"iliteral_or": {
			Description: "The value is one of those listed, in any letter case.",
			Examples:    "host=iliteral_or(Web01|WEB02)",
		},
		"not_literal_or": {
			Description: "The tag is present, and its value is none of those listed.",
			Examples:    "host=not_literal_or(web01|web02)",
		},
		"not_iliteral_or": {
			Description: "The tag is present, and its value is none of those listed, in any letter case.",
			Examples:    "host=not_iliteral_or(Web01|WEB02)",
		},
		"wildcard": {
			Description: "The whole value fits a pattern in which * stands for any text.",
			Examples:    "host=wildcard(web*.example)",
		},
		"iwildcard": {
			Description: "The whole value fits a pattern in which * stands for any text, in any letter case.",
			Examples:    "host=iwildcard(WEB*)",
		},
		"regexp": {
			Description: "Some part of the value matches a regular expression in Java's syntax.",
			Examples:    `host=regexp(^web\d+$)`,
		},
	}
}

// filterOf reads the short forms: type(text), a|b and web*.
func filterOf(key, text string, groups bool) (Filter, error) {
	f := Filter{Type: "literal_or", Tagk: Text(key), Filter: Text(text), GroupBy: Flag(groups)}
	kind, rest, called := strings.Cut(text, "(")
	switch {
	case called:
		inner, closed := strings.CutSuffix(rest, ")")
		if !closed {
			return f, invalid("Missing parentheses in filter %q", gts.Excerpt(text))
		}
		f.Type = Text(strings.ToLower(kind))
		f.Filter = Text(inner)
	case text == "*":
		f.Type = "wildcard"
	case strings.Contains(text, "*"):
		f.Type = "iwildcard"
	}
	return f, nil
}

// SplitOutside cuts text at each separator that is outside parentheses, braces and single quotes.
func SplitOutside(text string, separator byte) (parts []string, err error) {
	var open []byte
	start := 0
	quoted := false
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
			parts = append(parts, text[start:i])
			start = i + 1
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
	groups, err := SplitOutside(strings.ReplaceAll("{"+rest, "}{", "}\x00{"), 0)
	if err != nil {
		return "", nil, err
	}
	for _, group := range groups {
		group = strings.ReplaceAll(strings.TrimPrefix(group, "{"), "\x00", "")
		inner, closed := strings.CutSuffix(group, "}")
		if !closed {
			return "", nil, invalid("Missing '}' at the end of %q", gts.Excerpt(text))
		}
		pairs, err := splitPairs(inner)
		if err != nil {
			return "", nil, err
		}
		braces = append(braces, pairs)
	}
	return metric, braces, nil
}

// splitPairs reads k=v,k=v.
func splitPairs(text string) ([]gts.Label, error) {
	if text == "" {
		return nil, nil
	}
	parts, err := SplitOutside(text, ',')
	if err != nil {
		return nil, err
	}
	var pairs []gts.Label
	for _, part := range parts {
		key, value, found := strings.Cut(part, "=")
		if !found {
			return nil, invalid("Invalid tag %q: want key=value", gts.Excerpt(part))
		}
		pairs = append(pairs, gts.Label{Key: strings.TrimSpace(key), Value: strings.TrimSpace(value)})
	}
	return pairs, nil
}
