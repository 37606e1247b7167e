package text

import (
	"math"
	"strconv"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func stringFormat() ws.Function {
	return ws.Function{Name: "STRINGFORMAT", Signature: "format:STRING values:LIST → STRING | format:STRING values:LIST language:STRING → STRING",
		Help: "Formats values as Java's String.format does. In a literal, write each % as %25. A language, such as 'fr', decides the separators in numbers. " +
			"%t takes milliseconds, and writes them in UTC and in English.",
		Example: "'%25-4s|%25,d|%25.1f' [ 'ab' 1234567 0.25 ] STRINGFORMAT", Gives: `["ab  |1,234,567|0.3"]`, Run: func(s *ws.Stack) {
			f := formatter{builder: builder{s: s}, separators: separatorsOf(s, ws.Optional(s, "en")), values: s.List("values").Items, last: -1}
			for rest, more := s.Text("a format"), true; more; {
				var text string
				text, rest, more = strings.Cut(rest, "%")
				if f.add(text); more {
					rest = f.convert(rest)
				}
			}
			s.Push(f.String())
		}}
}

type formatter struct {
	builder
	separators
	values []any
	// next is the value for a conversion that names none, and last the one that was used last.
	next, last int
}

// conversion is what follows a %. An index, a width or a precision that is absent is -1.
type conversion struct {
	index, width, precision int
	flags                   string
	// verb is in lower case, and field is the letter after a t.
	verb, field byte
	upper       bool
}

func (c *conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

func leadingNumber(text string) (n int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	if len(rest) == len(text) {
		return -1, rest
	}
	long, _ := strconv.ParseInt(text[:len(text)-len(rest)], 10, 32) // the greatest, if it is out of range
	return int(long), rest
}

// parseConversion reads [index$][flags][width][.precision]verb.
func parseConversion(text string) (c conversion, rest string, ok bool) {
	c.index, c.precision = -1, -1
	if index, after := leadingNumber(text); index > 0 && strings.HasPrefix(after, "$") {
		c.index, text = index-1, after[1:]
	}
	rest = strings.TrimLeft(text, "-#+ 0,(<")
	c.flags = text[:len(text)-len(rest)]
	if c.width, rest = leadingNumber(rest); strings.HasPrefix(rest, ".") {
		if c.precision, rest = leadingNumber(rest[1:]); c.precision < 0 {
			return c, rest, false
		}
	}
	if rest == "" {
		return c, rest, false
	}
	if c.verb, rest = rest[0], rest[1:]; strings.IndexByte("BHSXEGAT", c.verb) >= 0 {
		c.verb, c.upper = c.verb|0x20, true
	}
	if c.verb == 't' && rest != "" {
		c.field, rest = rest[0], rest[1:]
	}
	return c, rest, c.valid()
}

func (c *conversion) valid() bool {
	var allowed string
	switch c.verb {
	case 's', 'b', 'h', 't', '%':
		allowed = "<-"
	case 'd':
		allowed = "<-+ 0,("
	case 'o', 'x':
		allowed = "<-#0"
	case 'e', 'f', 'g', 'a':
		allowed = "<-#+ 0,("
	case 'n':
	default:
		return false
	}
	return strings.Trim(c.flags, allowed) == "" && (c.precision < 0 || strings.IndexByte("sbhefg", c.verb) >= 0) &&
		(c.width >= 0 || !strings.ContainsAny(c.flags, "-0")) && (!c.has("-") || !c.has("0")) && (!c.has("+") || !c.has(" "))
}

// convert adds the conversion at the start of a text, and returns the rest.
func (f *formatter) convert(text string) string {
	c, rest, ok := parseConversion(text)
	if !ok {
		f.s.Expect("a conversion such as %s, %05d or %.2f", "%"+text[:len(text)-len(rest)])
	}
	f.s.FitGrowing(f.text.Len() + 4*max(c.width, 0))
	switch c.verb {
	case 'n':
		text = "\n"
	case '%':
		text = "%"
	default:
		text = f.format(&c, f.value(&c))
	}
	if c.upper {
		text = upper(f.s, text)
	}
	if padding := strings.Repeat(" ", max(0, c.width-units(text))); c.has("-") {
		f.add(text, padding)
	} else {
		f.add(padding, text)
	}
	return rest
}

func (f *formatter) value(c *conversion) any {
	switch {
	case c.has("<"):
	case c.index >= 0:
		f.last = c.index
	default:
		f.last, f.next = f.next, f.next+1
	}
	if f.last < 0 || f.last >= len(f.values) {
		f.s.Failf("has no value for a %%%c, among the %d given", c.verb, len(f.values))
	}
	return f.values[f.last]
}

func (f *formatter) format(c *conversion, v any) (text string) {
	switch {
	case c.verb == 'b':
		text = strconv.FormatBool(v != nil && v != false)
	case c.verb == 's' || v == nil:
		text = f.s.ToText(v)
	case c.verb == 'h':
		text = strconv.FormatUint(uint64(uint32(ws.JavaHash(v))), 16)
	case c.verb == 't':
		return formatTime(f.s, c.field, ws.As[int64](f.s, v, "milliseconds (LONG) for %t"))
	case strings.IndexByte("dox", c.verb) >= 0:
		return f.formatLong(c, ws.As[int64](f.s, v, "a LONG for %"+string(c.verb)))
	default:
		f.s.Fit(4 * max(0, c.precision))
		return f.formatFraction(c, v)
	}
	text, _ = cutUnits(text, int64(c.precision)&math.MaxInt64) // which makes the greatest long of -1
	return text
}
