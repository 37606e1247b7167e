package sheet

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/weftdb/weft/pkg/gts"
)

// ErrNoNumber is the error of a cell that no decimal mark makes a number of.
var ErrNoNumber = errors.New("is not a number")

// Numbers reads the numbers of one column.
type Numbers struct {
	// Mark is the decimal mark, or 0 until a cell has shown it.
	Mark byte
	// Doubt is the first cell, such as 1,234, whose value depends on a Mark that was not known.
	Doubt string
	// Fractions and Wholes say whether it has met numbers with and without a decimal part.
	Fractions, Wholes bool
}

// Settle sets the mark of a column that has not shown it.
func (n *Numbers) Settle(mark byte) {
	n.Mark, n.Fractions = mark, n.Fractions || strings.IndexByte(n.Doubt, mark) >= 0
}

// Plain is the fast path of Parse, for -12 and -12.5 of up to 15 digits. Those and their power of ten are exact
// as doubles, so one division rounds correctly.
func (n *Numbers) Plain(cell string) (kind gts.Kind, bits uint64, ok bool) {
	sign, digits, scale := int64(1), int64(0), int64(0)
	if len(cell) > 1 && cell[0] == '-' {
		sign, cell = -1, cell[1:]
	}
	if cell == "" || len(cell) > 15 {
		return 0, 0, false
	}
	for i := range len(cell) {
		if c := cell[i]; c-'0' <= 9 {
			digits, scale = digits*10+int64(c-'0'), scale*10
		} else if c == n.Mark && c != 0 && scale == 0 && i > 0 {
			scale = 1
		} else {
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

// Parse reads a trimmed cell. While Mark is 0, the value of a doubtful cell is only a guess.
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
	var v gts.Value
	var err error
	if n.Mark != 0 {
		if v, err = withMark(text, n.Mark); errors.Is(err, ErrNoNumber) && IsNumber(cell) {
			err = fmt.Errorf("does not have the decimal mark %q of the rest of its column (see --decimal)", n.Mark)
		}
	} else {
		other, otherErr := withMark(text, ',')
		switch v, err = withMark(text, '.'); {
		case err == nil && otherErr == nil && !v.Equal(other):
			if n.Doubt == "" {
				n.Doubt = strings.Clone(cell)
			}
			return v, nil
		case err == nil && otherErr != nil:
			n.Settle('.')
		case err != nil && otherErr == nil:
			v, err = other, nil
			n.Settle(',')
		}
	}
	if err == nil {
		n.Fractions, n.Wholes = n.Fractions || v.Kind == gts.KindDouble, n.Wholes || v.Kind == gts.KindLong
	}
	return v, err
}

// IsNumber reports whether a cell is spelled as a number, with either mark.
func IsNumber(cell string) bool {
	_, err := new(Numbers).Parse(cell)
	return !errors.Is(err, ErrNoNumber)
}

// CutUnit splits a cell such as 21.5 °C or $5 into its number and the rest.
func CutUnit(cell string) (number, unit string) {
	sign := ""
	if strings.HasPrefix(cell, "-") {
		sign, cell = "-", cell[1:]
	}
	number = strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) })
	unit = cell[:len(cell)-len(number)]
	if end := strings.IndexFunc(number, func(r rune) bool {
		return (unicode.IsLetter(r) || unicode.IsSymbol(r) || r == '%') && r != '+' && r != '−'
	}); end >= 0 {
		number, unit = number[:end], unit+number[end:]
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

func withMark(text string, mark byte) (gts.Value, error) {
	out := make([]byte, 0, 32)
	if strings.HasPrefix(text, "-") {
		out, text = append(out, '-'), text[1:]
	}
	whole, rest := text, ""
	if i := strings.IndexFunc(text, func(r rune) bool { return r == rune(mark) || r == 'e' || r == 'E' }); i >= 0 {
		whole, rest = text[:i], text[i:]
	}
	if i := strings.IndexAny(whole, "., '"); i >= 0 {
		groups := strings.Split(whole, whole[i:i+1])
		if i == 0 || i > 3 || whole[0] == '0' || (rest != "" && rest[0] != mark) {
			return gts.Value{}, ErrNoNumber
		}
		for j, group := range groups[1:] { // in India all but the last group have two digits
			if len(group) != 3 && (len(group) != 2 || j == len(groups)-2 || whole[i] != ',') {
				return gts.Value{}, ErrNoNumber
			}
		}
		whole = strings.Join(groups, "")
	}
	if out = append(out, whole...); !allDigits(whole) || whole+rest == "" {
		return gts.Value{}, ErrNoNumber
	} else if rest == "" {
		v, err := strconv.ParseInt(string(out), 10, 64)
		if err != nil {
			return gts.Value{}, errors.New("does not fit in a 64-bit integer")
		}
		return gts.Long(v), nil
	}
	if rest[0] == mark {
		out, rest = append(out, '.'), rest[1:]
	}
	v, err := strconv.ParseFloat(string(append(out, rest...)), 64)
	if errors.Is(err, strconv.ErrRange) {
		return gts.Value{}, errors.New("is too large for a double")
	} else if err != nil || strings.Contains(rest, "_") {
		return gts.Value{}, ErrNoNumber
	}
	return gts.Double(v), nil
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return true
}
