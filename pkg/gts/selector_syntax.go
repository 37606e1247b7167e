package gts

import (
	"iter"
	"strings"
)

// The steps in which the text of a selector is taken apart. ParseSelector takes them all. They are exported for
// scripts, which also have conditions without a selector, and selectors with a second pair of braces.
// None of them decodes %XX, which is left to Unescape.

// CutSelector splits class{conditions} at its outer braces. It reports false if they or the class are missing.
func CutSelector(text string) (class, conditions string, ok bool) {
	class, rest, _ := strings.Cut(text, "{")
	conditions, closed := strings.CutSuffix(rest, "}")
	return class, conditions, closed && class != ""
}

// SplitConditions yields the conditions of k=v,j~re, trimmed, and without the empty ones.
func SplitConditions(conditions string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for condition := range strings.SplitSeq(conditions, ",") {
			condition = trim(condition)
			if condition != "" && !yield(condition) {
				return
			}
		}
	}
}

// CutCondition splits k=v or k~re before its sign, which is the first = if there is one, as in Warp 10.
// It reports false if there is no sign.
func CutCondition(condition string) (key, test string, ok bool) {
	sign := strings.IndexByte(condition, '=')
	if sign < 0 {
		sign = strings.IndexByte(condition, '~')
	}
	if sign < 0 {
		return "", "", false
	}
	return condition[:sign], condition[sign:], true
}

// ClassMatcher reads a test of the class: ~re, =text, or text alone.
func ClassMatcher(test string) Matcher {
	if pattern, ok := strings.CutPrefix(test, "~"); ok {
		return Matcher{Op: Matches, Value: pattern}
	}
	return Matcher{Op: Equals, Value: strings.TrimPrefix(test, "=")}
}

// KeyMatcher is ClassMatcher for a label or an attribute, which an empty text wants to be absent.
func KeyMatcher(key, test string) Matcher {
	m := ClassMatcher(test)
	m.Key = key
	if m.Op == Equals && m.Value == "" {
		m.Op = Absent
	}
	return m
}
