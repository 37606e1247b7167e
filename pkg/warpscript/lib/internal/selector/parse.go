package selector

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Cutter splits a condition before its sign, as gts.CutCondition does.
type Cutter func(condition string) (key, test string, ok bool)

// Parse compiles class{labels or attributes}, or class{labels}{attributes}.
func Parse(s *ws.Stack, text string, cut Cutter) Selector {
	class, inside := Cut(s, text)
	labels, attributes, apart := strings.Cut(inside, "}{")
	if strings.Contains(labels, "}") || strings.Contains(attributes, "}") {
		s.Failf("expects class{labels} or class{labels}{attributes}; write a closing brace in a value as %%7D")
	}
	ofClass := OfClass(s, class)
	ofKeys := func(conditions string, from Source) Selector {
		return OfKeys(s, gts.NewLabels(Tests(s, conditions, cut)...), from)
	}
	if !apart {
		return slices.Concat(ofClass, ofKeys(labels, LabelsOrAttributes))
	}
	return slices.Concat(ofClass, ofKeys(labels, Labels), ofKeys(attributes, Attributes))
}

// Cut returns the test of a selector's class, decoded, and what lies between its outer braces.
func Cut(s *ws.Stack, text string) (class, inside string) {
	class, inside, ok := gts.CutSelector(text)
	if !ok {
		s.Expect("a selector, as in class{labels}", text)
	}
	return unescape(s, class), inside
}

// Tests returns the keys of k=v,j~re in the order of the text, each with its test, =v or ~re, decoded.
func Tests(s *ws.Stack, conditions string, cut Cutter) []gts.Label {
	var tests []gts.Label
	for condition := range gts.SplitConditions(conditions) {
		s.Alloc(1, conditionBytes)
		key, test, ok := cut(condition)
		if !ok {
			s.Expect("key=value or key~pattern", condition)
		}
		tests = append(tests, gts.Label{Key: unescape(s, key), Value: unescape(s, test)})
	}
	return tests
}

func unescape(s *ws.Stack, text string) string {
	plain, err := gts.Unescape(text)
	s.Must(err)
	return plain
}
