// Package javare matches Java regular expressions against whole strings.
//
// Go's regexp lacks lookarounds and back references, so patterns are rewritten for regexp2, a
// backtracking engine with .NET's syntax, and each match has a time limit.
//
// One difference from Java remains: (?i) also folds the case of letters outside ASCII.
package javare

import (
	"fmt"
	"regexp/syntax"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/weftdb/weft/internal/base/fault"
)

// The limits on a pattern and on one match.
const (
	MaxPatternBytes = 256 << 10
	MaxNesting      = 100
	MatchTimeout    = time.Second
)

// LineBreaks is the characters that a dot does not match.
const LineBreaks = "\n\r\u0085\u2028\u2029"

// Regexp is a compiled pattern, safe for concurrent use.
type Regexp struct{ engine *regexp2.Regexp }

// Compile reads a pattern in the syntax of java.util.regex.Pattern.
func Compile(pattern string) (*Regexp, error) { return compile(pattern, `\A(?:%s)\z`) }

// Check refuses the patterns that Compile does. It builds the backtracking engine only for one that Go's parser cannot vouch for.
func Check(pattern string) error {
	translated, suitsGo, err := ToRE2(pattern)
	if err != nil {
		return err
	}
	if suitsGo {
		if _, err := syntax.Parse(translated, syntax.Perl); err == nil {
			return nil
		}
	}
	_, err = Compile(pattern)
	return err
}

// ToRE2 rewrites a pattern for Go's regexp, and reports false if that would read it otherwise than Java does,
// or would take very long to parse it. What only a backtracking engine can do is left in, for regexp to refuse.
func ToRE2(pattern string) (translated string, ok bool, err error) {
	if len(pattern) > MaxPatternBytes {
		return "", false, fault.Invalid.Errorf("the regular expression is longer than the limit of %d bytes", MaxPatternBytes)
	}
	t := &translator{rest: pattern}
	translated = t.alternatives(flags{})
	if t.rest != "" {
		t.fail("a closing parenthesis has no opening one")
	}
	if t.err != nil {
		return "", false, fault.Invalid.Errorf("bad regular expression: %w", t.err)
	}
	return translated, !t.unlikeGo && t.goWork <= goWorkLimit, nil
}

// compile puts the translated pattern in the place of a frame's %s.
func compile(pattern, frame string) (*Regexp, error) {
	translated, _, err := ToRE2(pattern) // regexp2 reads all of it rightly
	if err != nil {
		return nil, err
	}
	engine, err := regexp2.Compile(fmt.Sprintf(frame, translated), regexp2.OptionMaintainCaptureOrder())
	if err != nil {
		return nil, fault.Invalid.Errorf("bad regular expression: %.200s", err)
	}
	engine.MatchTimeout = MatchTimeout
	return &Regexp{engine: engine}, nil
}

// Match reports whether the pattern matches all of s.
func (r *Regexp) Match(s string) (bool, error) {
	ok, err := r.engine.MatchString(s)
	if err != nil {
		return false, tooSlow()
	}
	return ok, nil
}

// tooSlow stands for the engine's error, whose text quotes the string, which may be a name.
func tooSlow() error {
	return fault.Invalid.Errorf("the regular expression backtracks too much: one match may take %v", MatchTimeout)
}
