package sheet

import (
	"errors"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/weftdb/weft/pkg/gts"
)

// ErrNoNumber is the error of a cell that no decimal mark makes a number of.
var ErrNoNumber = errors.New("is not a number")

// ErrOtherMark is the error of a cell that only the other decimal mark would make a number of.
var ErrOtherMark = errors.New("does not have the decimal mark of the rest of its column")

// Numbers reads the numbers of one column.
type Numbers struct {
	// Mark is the decimal mark, or 0 until a cell has shown it.
	Mark byte
	// Doubt is the first cell, such as 1,234, whose value depends on a Mark that was not known.
	Doubt string
	// Guessed says that a cell which may be a list was met before Mark was known. Such a cell does not show it.
	Guessed bool
	// Fractions and Wholes say whether it has met numbers with and without a decimal part.
	Fractions, Wholes bool
}

// Settle sets the mark of a column that has not shown it.
func (n *Numbers) Settle(mark byte) {
	n.Mark = mark
	n.Fractions = n.Fractions || strings.IndexByte(n.Doubt, mark) >= 0
}

// Plain is the fast path of Parse, for -12 and -12.5 of up to 15 digits. Those and their power of ten are exact
// as doubles, so one division rounds correctly.
func (n *Numbers) Plain(cell string) (kind gts.Kind, bits uint64, ok bool) {
	sign := int64(1)
	if len(cell) > 1 && cell[0] == '-' {
		sign = -1
		cell = cell[1:]
	}
	if cell == "" || len(cell) > 15 {
		return 0, 0, false
	}
	var digits int64
	var scale int64 // 0 until the mark
	for i := range len(cell) {
		switch c := cell[i]; {
		case c-'0' <= 9:
			digits = digits*10 + int64(c-'0')
			scale *= 10
		case c == n.Mark && c != 0 && scale == 0 && i > 0:
			scale = 1
		default:
			return 0, 0, false
		}
	}
	if scale == 0 {
		n.Wholes = true
		return gts.KindLong, uint64(sign * digits), true
	}
	n.Fractions = true
	return gts.KindDouble, math.Float64bits(float64(digits) / float64(sign*scale)), true
}

// Parse reads a trimmed cell. While Mark is 0, the value of a doubtful cell, or of one that may be a list, is only a guess.
func (n *Numbers) Parse(cell string) (gts.Value, error) {
	if kind, bits, ok := n.Plain(cell); ok {
		return gts.Value{Kind: kind, Bits: bits}, nil
	}
	text := signed(cell)
	switch strings.ToLower(strings.TrimPrefix(text, "-")) {
	case "nan":
		return gts.Double(math.Float64frombits(0x7ff8 << 48)), nil
	case "inf", "infinity", "∞":
		if text[0] == '-' {
			return gts.Double(math.Inf(-1)), nil
		}
		return gts.Double(math.Inf(1)), nil
	}
	if n.Mark == 0 {
		return n.parseAndLearn(cell, text)
	}
	v, err := withMark(text, n.Mark)
	if errors.Is(err, ErrNoNumber) && IsNumber(cell) {
		return v, ErrOtherMark
	}
	if err != nil {
		return v, err
	}
	return n.noteKind(v), nil
}

// parseAndLearn tries both marks on the text that signed has made of a cell. If only one fits, it is the column's.
func (n *Numbers) parseAndLearn(cell, text string) (gts.Value, error) {
	withPoint, pointErr := withMark(text, '.')
	withComma, commaErr := withMark(text, ',')
	switch {
	case pointErr != nil && commaErr != nil:
		return withPoint, pointErr
	case MayBeList(text):
		n.Guessed = true
		return gts.Long(0), nil
	case pointErr != nil:
		n.Settle(',')
		return n.noteKind(withComma), nil
	case commaErr != nil:
		n.Settle('.')
		return n.noteKind(withPoint), nil
	case withPoint.Equal(withComma):
		return n.noteKind(withPoint), nil
	}
	if n.Doubt == "" {
		n.Doubt = strings.Clone(cell)
	}
	return withPoint, nil
}

// noteKind records in Fractions or Wholes that a number was met, and returns it.
func (n *Numbers) noteKind(v gts.Value) gts.Value {
	n.Fractions = n.Fractions || v.Kind == gts.KindDouble
	n.Wholes = n.Wholes || v.Kind == gts.KindLong
	return v
}

// IsNumber reports whether a cell is spelled as a number, with either mark.
func IsNumber(cell string) bool {
	_, err := new(Numbers).Parse(cell)
	return !errors.Is(err, ErrNoNumber)
}

// equalGroups returns how many groups of three digits a cell has, or 0 if it has any other, or one that only a number would pad with zeros.
func equalGroups(cell string) int {
	if len(cell)%4 != 3 || len(cell) < len("100,200") || (cell[3] != ',' && cell[3] != '.') {
		return 0
	}
	groups := strings.Split(cell, cell[3:4])
	for _, group := range groups {
		if len(group) != 3 || number(group) < 100 {
			return 0
		}
	}
	return len(groups)
}

// IsList reports whether a cell that could pass for a number with groups of digits is more likely a list or an address,
// as 101,102,103,104 and 10.100.100.201 are.
func IsList(cell string) bool {
	if strings.Count(cell, ".") == 3 {
		if _, err := netip.ParseAddr(cell); err == nil {
			return true
		}
	}
	return equalGroups(cell) >= 4
}

// MayBeList is IsList, and also takes 101,102,103.
func MayBeList(cell string) bool { return equalGroups(cell) >= 3 || IsList(cell) }

// IsPadded reports whether a number starts with a zero that it does not need, as 007 and +0056,1 do.
func IsPadded(cell string) bool {
	if cell != "" && (cell[0] == '+' || cell[0] == '-') {
		cell = cell[1:]
	}
	return len(cell) > 1 && cell[0] == '0' && cell[1]-'0' <= 9
}

// CutUnit splits a cell such as 21.5 °C or $5 into its number and the rest.
func CutUnit(cell string) (number, unit string) {
	sign := ""
	if strings.HasPrefix(cell, "-") {
		sign = "-"
		cell = cell[1:]
	}
	number = strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) })
	unit = cell[:len(cell)-len(number)]
	end := strings.IndexFunc(number, func(r rune) bool {
		return (unicode.IsLetter(r) || unicode.IsSymbol(r) || r == '%') && r != '+' && r != '−'
	})
	if end >= 0 {
		unit += number[end:]
		number = number[:end]
	}
	return sign + strings.TrimSpace(number), strings.TrimSpace(unit)
}

// signed turns each way to write a sign into a leading hyphen or nothing.
func signed(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		text = strings.Map(func(r rune) rune {
			switch {
			case r == '−' || r == '–':
				return '-'
			case r == '’':
				return '\''
			case unicode.IsSpace(r):
				return ' '
			}
			return r
		}, width.Narrow.String(text))
	}
	switch last := len(text) - 1; {
	case last < 1:
		return text
	case text[0] == '(' && text[last] == ')':
		return "-" + text[1:last]
	case text[last] == '-':
		return "-" + text[:last]
	case text[0] == '+' && text[1] != '-':
		return text[1:]
	}
	return text
}

// withMark reads a number that has that decimal mark, if any, and whose digits may be grouped.
func withMark(text string, mark byte) (gts.Value, error) {
	out := make([]byte, 0, 32)
	text, negative := strings.CutPrefix(text, "-")
	if negative {
		out = append(out, '-')
	}
	end := strings.IndexFunc(text, func(r rune) bool { return r == rune(mark) || r == 'e' || r == 'E' })
	if end < 0 {
		end = len(text)
	}
	rest := text[end:]
	whole, ok := ungrouped(text[:end])
	bareExponent := rest != "" && rest[0] != mark
	if !ok || text == "" || (bareExponent && len(whole) < end) {
		return gts.Value{}, ErrNoNumber
	}
	out = append(out, whole...)
	if rest == "" {
		v, err := strconv.ParseInt(string(out), 10, 64)
		if err != nil {
			return gts.Value{}, errors.New("does not fit in a 64-bit integer")
		}
		return gts.Long(v), nil
	}
	if rest[0] == mark {
		out = append(out, '.')
		rest = rest[1:]
	}
	v, err := strconv.ParseFloat(string(append(out, rest...)), 64)
	if errors.Is(err, strconv.ErrRange) {
		return gts.Value{}, errors.New("is too large for a double")
	}
	if err != nil || strings.Contains(rest, "_") {
		return gts.Value{}, ErrNoNumber
	}
	return gts.Double(v), nil
}

// ungrouped returns the digits of a whole number, which may be in groups such as 1,234,567.
func ungrouped(whole string) (digits string, ok bool) {
	i := strings.IndexAny(whole, "., '")
	if i < 0 {
		return whole, allDigits(whole)
	}
	if i == 0 || i > 3 || whole[0] == '0' {
		return "", false
	}
	separator := whole[i : i+1]
	groups := strings.Split(whole, separator)
	for j := 1; j < len(groups); j++ {
		indian := len(groups[j]) == 2 && separator == "," && j < len(groups)-1 // where all but the last group have two digits
		if len(groups[j]) != 3 && !indian {
			return "", false
		}
	}
	digits = strings.Join(groups, "")
	return digits, allDigits(digits)
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return true
}
