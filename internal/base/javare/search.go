package javare

import "github.com/dlclark/regexp2/v2"

// CompileSearch is Compile for a pattern that may match any part of a string.
func CompileSearch(pattern string) (*Regexp, error) { return compile(pattern, "%s") }

// Match is one place where a pattern matches.
type Match struct {
	regexp *Regexp
	found  *regexp2.Match
}

// Find returns the first match in s, or nil.
func (r *Regexp) Find(s string) (*Match, error) { return r.match(r.engine.FindStringMatch(s)) }

// Next returns the match after this one, or nil.
func (m *Match) Next() (*Match, error) { return m.regexp.match(m.regexp.engine.FindNextMatch(m.found)) }

func (r *Regexp) match(found *regexp2.Match, err error) (*Match, error) {
	if err != nil {
		return nil, tooSlow()
	}
	if found == nil {
		return nil, nil
	}
	return &Match{regexp: r, found: found}, nil
}

// Span returns the bytes at which the match starts and ends.
func (m *Match) Span() (start, end int) {
	start, length := m.found.ByteRange()
	return start, start + length
}

// Groups returns the number of groups, counting group 0, which is the whole match.
func (m *Match) Groups() int { return m.found.GroupCount() }

// Group returns the text of a group, if that took part in the match.
func (m *Match) Group(i int) (string, bool) {
	group := m.found.GroupByNumber(i)
	if group == nil || len(group.Captures) == 0 {
		return "", false
	}
	return group.String(), true
}

// Named returns the number of the group that has a name, or -1.
func (m *Match) Named(name string) int { return m.regexp.engine.GroupNumberFromName(name) }
