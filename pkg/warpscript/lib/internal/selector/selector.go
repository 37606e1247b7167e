// Package selector tests a script's series against conditions, within the script's limits.
//
// Unlike gts.ParseSelector it can tell labels from attributes, and keeps conditions on internal labels.
// A function that is given bad text fails the script.
package selector

import (
	"strings"

	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Source is the part of a series at which a condition looks.
type Source uint8

// The sources. With LabelsOrAttributes, a label hides an attribute that has its key.
const (
	class Source = iota
	Labels
	Attributes
	LabelsOrAttributes
)

func (from Source) get(md *ws.Metadata, key string) (value string, present bool) {
	switch from {
	case class:
		return md.Class, true
	case Attributes:
		return md.Attributes.Get(key)
	}
	value, present = md.Labels.Get(key)
	if !present && from == LabelsOrAttributes {
		return md.Attributes.Get(key)
	}
	return value, present
}

// Selector is conditions that must all hold.
type Selector []condition

type condition struct {
	compiled match.Condition
	from     Source
}

// Matches reports whether a series meets every condition.
func (sel Selector) Matches(s *ws.Stack, md *ws.Metadata) bool {
	for i := range sel {
		c := &sel[i]
		s.Tick()
		holds, err := c.compiled.Holds(c.from.get(md, c.compiled.Key))
		if err != nil {
			s.Must(err)
		}
		if !holds {
			return false
		}
	}
	return true
}

// OfClass compiles a test of the class: =text, text or ~pattern.
func OfClass(s *ws.Stack, test string) Selector {
	return Selector{compile(s, gts.ClassMatcher(test), class)}
}

// OfKeys compiles such a test for each of some keys. An empty text wants its key to be absent.
func OfKeys(s *ws.Stack, tests []gts.Label, from Source) Selector {
	var sel Selector
	for _, test := range tests {
		sel = append(sel, compile(s, gts.KeyMatcher(test.Key, test.Value), from))
	}
	return sel
}

func compile(s *ws.Stack, m gts.Matcher, from Source) condition {
	s.Alloc(1, conditionBytes)
	if m.Op.TakesPattern() {
		s.Alloc(1, patternBytes(m.Value))
	}
	compiled, err := match.CompileCondition(m)
	s.Must(err)
	return condition{compiled: compiled, from: from}
}

// conditionBytes is about what a condition takes, beside its texts.
const conditionBytes = 128

// patternBytes is about the most that a pattern takes once it is compiled.
// A Unicode property becomes a list of ranges, and what is repeated {n} times is written out.
func patternBytes(pattern string) int {
	const (
		instructionBytes = 64
		propertyBytes    = 6 << 10
		mostRepeats      = 1000
		mostWrittenOut   = 50_000
	)
	properties := strings.Count(pattern, `\p`) + strings.Count(pattern, `\P`)
	instructions := len(pattern) + 16
	if strings.Contains(pattern, "{") {
		instructions += min(len(pattern)*mostRepeats, mostWrittenOut)
	}
	return instructions*instructionBytes + properties*propertyBytes
}
