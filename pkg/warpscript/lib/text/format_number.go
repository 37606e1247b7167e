package text

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/arith"
)

// separators is what a language writes between thousands, and before a fraction.
type separators struct{ group, point string }

func separatorsOf(s *ws.Stack, name string) separators {
	if name == "en" || name == "" {
		return separators{",", "."}
	}
	base, err := language.ParseBase(name)
	if err != nil {
		s.Expect("a language such as 'fr'", name)
	}
	marks := strings.FieldsFunc(message.NewPrinter(language.Make(base.String())).Sprintf("%.1f", 1234567.5), unicode.IsDigit)
	if name == "fr" { // whose space is narrow in tables newer than this library's
		marks[0] = "\u202f"
	}
	return separators{marks[0], marks[len(marks)-1]}
}

func (f *formatter) formatLong(c *conversion, v int64) string {
	if c.verb == 'd' {
		return f.signed(c, v < 0, f.grouped(c, strings.TrimPrefix(strconv.FormatInt(v, 10), "-")))
	}
	prefix, digits := "0x", strconv.FormatUint(uint64(v), 16)
	if c.verb == 'o' {
		prefix, digits = "0", strconv.FormatUint(uint64(v), 8)
	}
	if !c.has("#") {
		prefix = ""
	}
	return zeroPadded(c, prefix, digits)
}

func zeroPadded(c *conversion, prefix, digits string) string {
	if c.has("0") {
		prefix += strings.Repeat("0", max(0, c.width-len(prefix)-units(digits)))
	}
	return prefix + digits
}

func (*formatter) signed(c *conversion, negative bool, size string) string {
	switch {
	case negative && c.has("("):
		return zeroPadded(c, "(", size+")")
	case negative:
		return zeroPadded(c, "-", size)
	case c.has("+"):
		return zeroPadded(c, "+", size)
	case c.has(" "):
		return zeroPadded(c, " ", size)
	}
	return zeroPadded(c, "", size)
}

func (f *formatter) grouped(c *conversion, digits string) string {
	if !c.has(",") {
		return digits
	}
	var out strings.Builder
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%3 == 0 {
			out.WriteString(f.group)
		}
		out.WriteByte(digits[i])
	}
	return out.String()
}

// figures is the number 0.digits × 10^point. Java rounds these, and not the double: 1.005 becomes 1.01.
type figures struct {
	digits string
	point  int
}

// rounded keeps n digits, with a half going upward.
func (x figures) rounded(n int) figures {
	if n >= len(x.digits) {
		return x
	} else if n < 0 || x.digits[n] < '5' {
		return figures{x.digits[:max(n, 0)], x.point}
	}
	kept := strings.TrimRight(x.digits[:n], "9")
	if kept == "" {
		return figures{"1", x.point + 1}
	}
	return figures{kept[:len(kept)-1] + string(kept[len(kept)-1]+1), x.point}
}

// span returns n digits from an index, with zeros for those that lie outside.
func (x figures) span(from, n int) string {
	digits := strings.Repeat("0", min(n, max(0, -from))) + x.digits[min(len(x.digits), max(0, from)):]
	return digits[:min(n, len(digits))] + strings.Repeat("0", max(0, n-len(digits)))
}

func (f *formatter) formatFraction(c *conversion, v any) string {
	if decimal, ok := v.(*arith.Decimal); ok && c.verb != 'a' {
		digits, point, negative := decimal.Figures()
		return f.signed(c, negative, f.formatFigures(c, figures{digits, point}))
	}
	double := ws.As[float64](f.s, v, "a DOUBLE for %"+string(c.verb))
	size := math.Abs(double)
	switch {
	case math.IsNaN(double):
		return "NaN"
	case math.IsInf(double, 0):
		return f.signed(&conversion{flags: c.flags}, double < 0, "Infinity")
	case c.verb == 'a':
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(size, 'x', -1, 64), "p")
		if !strings.Contains(mantissa, ".") {
			mantissa += ".0"
		}
		power, _ := strconv.Atoi(exponent)
		return f.signed(c, math.Signbit(double), mantissa+"p"+strconv.Itoa(power))
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(size, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	return f.signed(c, math.Signbit(double), f.formatFigures(c, figures{strings.Replace(mantissa, ".", "", 1), power + 1}))
}

func (f *formatter) formatFigures(c *conversion, x figures) string {
	places, scientific := c.precision, c.verb == 'e'
	if places < 0 {
		places = 6
	}
	if c.verb == 'g' {
		significant := max(places, 1)
		x = x.rounded(significant)
		if scientific, places = x.point < -3 || x.point > significant, significant-x.point; scientific {
			places = significant - 1
		}
	}
	var exponent string
	if scientific {
		x = x.rounded(places + 1)
		power := strconv.Itoa(max(x.point-1, 1-x.point))
		if exponent = "e+"; x.point < 1 {
			exponent = "e-"
		}
		exponent, x.point = exponent+"0"[:max(0, 2-len(power))]+power, 1
	}
	x = x.rounded(x.point + places)
	whole := max(x.point, 1)
	text := f.grouped(c, x.span(x.point-whole, whole))
	if places > 0 || c.has("#") {
		text += f.point + x.span(x.point, places)
	}
	return text + exponent
}
