package prom

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// The limits on a read.
const (
	MaxReadBytes = 1 << 20
	maxQueries   = 256
	// maxPrefixes bounds the texts with which a regular expression narrows the Directory's search.
	maxPrefixes    = 256
	maxPrefixBytes = 256
	// maxProgram bounds the instructions and character ranges of all its regular expressions.
	maxProgram = 2 << 20
)

// Read is a request of remote read.
type Read struct {
	Queries []Query
	// Streamed says that the client prefers chunks to samples.
	Streamed bool
}

// Query asks for the samples of some series.
type Query struct {
	Span gts.Span
	// Selector picks at least the series that Matches accepts.
	Selector gts.Selector
	matchers []matcher
}

type matcher struct {
	name, value string
	negated     bool
	pattern     *regexp.Regexp // or nil, to compare with value
}

// readDecoder also counts the size of the regular expressions so far.
type readDecoder struct {
	decoder
	program int
}

// ParseRead reads a ReadRequest.
func ParseRead(message []byte) (r Read, err error) {
	var d readDecoder
	var accepted []uint64
	for t, v := range d.fields(message) {
		switch t {
		case 1*field + delimited:
			if len(r.Queries) == maxQueries {
				return r, fault.Invalid.Errorf("the request has more queries than the limit of %d", maxQueries)
			}
			q, err := d.query(v.bytes)
			if err != nil {
				return r, fault.Invalid.Errorf("query %d: %w", len(r.Queries)+1, err)
			}
			r.Queries = append(r.Queries, q)
		case 2*field + delimited, 2*field + varint:
			d.numbers(t, v, func(kind uint64) { accepted = append(accepted, kind) })
		}
	}
	const streamedChunks = 1 // and 0 is samples
	if first := slices.IndexFunc(accepted, func(kind uint64) bool { return kind <= streamedChunks }); first >= 0 {
		r.Streamed = accepted[first] == streamedChunks
	} else if len(accepted) > 0 {
		return r, fault.Invalid.Errorf("the request accepts neither SAMPLES nor STREAMED_XOR_CHUNKS")
	}
	return r, d.err
}

func (d *readDecoder) query(message []byte) (q Query, err error) {
	q.Selector = gts.Everything()
	var start, end int64
	for t, v := range d.fields(message) {
		switch t {
		case 1*field + varint:
			start = int64(v.number)
		case 2*field + varint:
			end = int64(v.number)
		case 3*field + delimited:
			if len(q.matchers) == gts.MaxMatchers {
				return q, fault.Invalid.Errorf("it has more matchers than the limit of %d", gts.MaxMatchers)
			} else if err := d.addMatcher(&q, v.bytes); err != nil {
				return q, err
			}
		}
	}
	q.Span.First, _ = Micros(start)
	q.Span.Last, _ = Micros(end)
	q.Span.Last, _ = gts.AddTime(q.Span.Last, 999)
	return q, nil
}

func (d *readDecoder) addMatcher(q *Query, message []byte) error {
	const equal, notEqual, matches, notMatches = 0, 1, 2, 3
	var m matcher
	var kind uint64
	for t, v := range d.fields(message) {
		switch t {
		case 1*field + varint:
			kind = v.number
		case 2*field + delimited:
			m.name = string(v.bytes)
		case 3*field + delimited:
			m.value = string(v.bytes)
		}
	}
	narrower := gts.Matcher{Key: m.name, Op: gts.Equals, Value: m.value}
	switch m.negated = kind == notEqual || kind == notMatches; kind {
	case equal, notEqual:
	case matches, notMatches:
		parsed, err := syntax.Parse(m.value, syntax.Perl|syntax.DotNL)
		if err == nil {
			if d.program += programSize(parsed); d.program > maxProgram {
				return errors.New("the regular expressions are too large together")
			}
			m.pattern, err = regexp.Compile("^(?s:" + m.value + ")$")
		}
		if err != nil {
			return fault.Invalid.Errorf("the matcher of %q: %.200s", gts.Excerpt(m.name), err)
		}
		narrower.Op, narrower.Value = gts.Matches, startsLike(parsed)
	default:
		return errors.New("a matcher is of an unknown type")
	}
	switch q.matchers = append(q.matchers, m); {
	case m.negated || m.name == "" || narrower.Value == "":
	case m.name != NameLabel:
		q.Selector.Matchers = append(q.Selector.Matchers, narrower)
	case q.Selector.Class.Op != gts.Equals:
		q.Selector.Class = gts.Matcher{Op: narrower.Op, Value: narrower.Value}
	}
	return nil
}

func programSize(re *syntax.Regexp) int {
	size := 1 + len(re.Rune)
	for _, sub := range re.Sub {
		size += programSize(sub)
	}
	return size * max(1, re.Min, re.Max) // the parser bounds nested repeats
}

// startsLike returns a Java expression that matches at least what re does, or "" if it finds none worth asking.
func startsLike(re *syntax.Regexp) string {
	starts, whole := prefixes(re)
	for i, start := range starts {
		if starts[i] = regexp.QuoteMeta(start); start == "" || len(start) > maxPrefixBytes {
			return ""
		}
	}
	if whole {
		return strings.Join(starts, "|")
	}
	return "(?s)(?:" + strings.Join(starts, "|") + ").*"
}

// prefixes returns texts with one of which every match starts. If whole, every match is one of them.
func prefixes(re *syntax.Regexp) (starts []string, whole bool) {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return []string{""}, true
	case syntax.OpCapture:
		return prefixes(re.Sub[0])
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 && len(re.Rune) <= gts.MaxLabelChars {
			return []string{string(re.Rune)}, true
		}
	case syntax.OpCharClass:
		for ends := range slices.Chunk(re.Rune, 2) {
			for r := ends[0]; r <= ends[1] && len(starts) <= maxPrefixes; r++ {
				starts = append(starts, string(r))
			}
		}
		whole = true
	case syntax.OpAlternate:
		whole = true
		for i := 0; i < len(re.Sub) && len(starts) <= maxPrefixes; i++ {
			some, all := prefixes(re.Sub[i])
			starts, whole = append(starts, some...), whole && all
		}
	case syntax.OpConcat:
		starts, whole = []string{""}, true
		for i := 0; i < len(re.Sub) && whole; i++ {
			ends, all := prefixes(re.Sub[i])
			if len(starts)*len(ends) > maxPrefixes || len(starts[0]) > maxPrefixBytes/2 {
				return starts, false
			}
			var longer []string
			for _, start := range starts {
				for _, end := range ends {
					longer = append(longer, start+end)
				}
			}
			starts, whole = longer, all
		}
	}
	if len(starts) == 0 || len(starts) > maxPrefixes {
		return []string{""}, false
	}
	return starts, whole
}

// Matches reports whether labels, as LabelsOf gives them, satisfy every matcher. A label that is absent is empty.
func (q *Query) Matches(labels gts.Labels) bool {
	for _, m := range q.matchers {
		value, _ := labels.Get(m.name)
		fits := value == m.value
		if m.pattern != nil {
			fits = m.pattern.MatchString(value)
		}
		if fits == m.negated {
			return false
		}
	}
	return true
}
