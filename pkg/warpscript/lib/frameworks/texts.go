package frameworks

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/base/javare"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

func textMappers() []ws.Function {
	fruit := seriesOf("'fig' 'pear'")
	return mappersOf(
		mapperRow{
			name: "parsedouble", parameters: "language:STRING", args: "'de'", series: seriesOf("'1.234,5kg' 'none'"), gives: "1234.5",
			help: "Reads the number at the start of each text, with the decimal and grouping marks of a language such as 'en' or 'de-CH'. Other values are dropped.",
			build: func(s *ws.Stack) agg.Func {
				marks := marksOf(s.Text("a language tag"))
				return onValue(func(_ *ws.Stack, v ws.Scalar) ws.Scalar { return marks.parse(v.Text) })
			},
		},
		mapperRow{
			name: "regexp.match", parameters: "pattern:STRING", help: "Gives the first text of each window that a regular expression matches whole.",
			args: "'p.*'", series: fruit, gives: `"pear"`, build: matchFirst,
		},
		mapperRow{
			name: "regexp.replace", parameters: "pattern:STRING replacement:STRING", help: "Replaces each match of a regular expression in each text, as REPLACEALL does.",
			args: "'[aeiou]' '_'", series: fruit, gives: `"f_g","p__r"`, build: replaceAll,
		},
	)
}

func compile(s *ws.Stack, pattern string) *javare.Regexp {
	s.Alloc(len(pattern), 64)
	re, err := javare.Compile(pattern)
	s.Must(err)
	return re
}

func matches(s *ws.Stack, re *javare.Regexp, text string) bool {
	s.Tick()
	matched, err := re.Match(text)
	s.Must(err)
	return matched
}

func textOf(s *ws.Stack, v ws.Scalar) string {
	if v.Kind != ws.String {
		s.Expect("a series of strings", v.Any())
	}
	return v.Text
}

func matchFirst(s *ws.Stack) agg.Func {
	re := compile(s, s.Text("a regular expression"))
	first := agg.Where(func(s *ws.Stack, p ws.Point) bool { return matches(s, re, textOf(s, p.Value)) })
	return func(w *agg.Window) ws.Point {
		p := first(w)
		p.Tick = w.Tick
		return p
	}
}

// call is Stack.Invoke without pinning the result, since it runs for each point.
func call(s *ws.Stack, name string, args ...any) any {
	f := s.Env.Library.Lookup(name)
	if f == nil {
		s.Failf("needs the function %s", name)
	}
	s.Push(args...)
	s.Apply(f)
	return s.PopSlot().Any()
}

func replaceAll(s *ws.Stack) agg.Func {
	replacement := s.Text("a replacement")
	matcher := call(s, "MATCHER", s.Text("a regular expression"))
	return onValue(func(s *ws.Stack, v ws.Scalar) ws.Scalar {
		return scalarOf(s, call(s, "REPLACEALL", textOf(s, v), matcher, replacement))
	})
}

// numberMarks is how a language writes numbers. Any of the runes of grouping may stand between digits.
type numberMarks struct {
	decimal  rune
	grouping string
}

// marksOf knows the languages that differ from English and use its digits.
func marksOf(tag string) numberMarks {
	parts := strings.SplitN(strings.ToLower(tag), "-", 4)
	in := func(list string) bool {
		entries := strings.Fields(list)
		return slices.Contains(entries, parts[0]) || slices.ContainsFunc(parts[1:], func(region string) bool { return slices.Contains(entries, parts[0]+"-"+region) })
	}
	switch {
	case in("de-ch de-li it-ch rm gsw"):
		return numberMarks{'.', "'’"}
	case in("es-mx es-us es-419 es-do es-gt es-hn es-ni es-pa es-pe es-pr es-sv"):
	case in("af be bg cs et fi fr hu hy ka kk ky lt lv nb nn no pl ru sk sq sv uk uz de-at en-za es-cr pt-pt"):
		return numberMarks{',', "\u00a0\u202f"}
	case in("az bs ca da de el es eu fo gl hr id is it lb mk nl pt ro sl sr tr vi"):
		return numberMarks{',', "."}
	}
	return numberMarks{'.', ","}
}

// parse reads as much of a text as is a number, or returns NULL.
func (m numberMarks) parse(text string) ws.Scalar {
	rest, negative := strings.CutPrefix(text, "-")
	sign := 1.0
	if negative {
		sign = -1
	}
	if strings.HasPrefix(text, "NaN") {
		return ws.DoubleScalar(math.NaN())
	} else if strings.HasPrefix(rest, "∞") {
		return ws.DoubleScalar(math.Inf(int(sign)))
	}
	var plain []byte
	for fraction := false; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if r >= '0' && r <= '9' {
			plain = append(plain, byte(r))
		} else if r == m.decimal && !fraction {
			plain, fraction = append(plain, '.'), true
		} else if fraction || !strings.ContainsRune(m.grouping, r) {
			break
		}
		rest = rest[size:]
	}
	if exponent, has := strings.CutPrefix(rest, "E"); has {
		digits := strings.TrimPrefix(exponent, "-")
		if after := strings.TrimLeft(digits, "0123456789"); after != digits {
			plain = append(plain, rest[:len(rest)-len(after)]...)
		}
	}
	v, err := strconv.ParseFloat(string(plain), 64)
	if err != nil && !math.IsInf(v, 0) {
		return ws.Scalar{}
	}
	return ws.DoubleScalar(sign * v)
}
