package gts

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// value reads a value that lies inside depth multivalues.
func (p *Parser) value(text []byte, depth int) (v Value, err error) {
	switch {
	case len(text) == 0:
		return v, errors.New("the value is missing")
	case text[0] <= '9' && text[0] >= '+', text[0] == 'N', text[0] == 'I':
		return parseNumber(text)
	case text[0] == '[':
		var rest []byte
		v, rest, err = p.multivalue(text, depth)
		if len(rest) > 0 {
			return Value{}, errors.New("text follows the multivalue's closing bracket")
		}
	default:
		v, err = parseWord(text)
	}
	if err != nil {
		return Value{}, err
	}
	if len(v.Bytes) > MaxValueBytes {
		return Value{}, fmt.Errorf("the value has %d bytes; the limit is %d", len(v.Bytes), MaxValueBytes)
	}
	return v, nil
}

func parseNumber(text []byte) (Value, error) {
	if v, n := LeadingNumber(text); n == len(text) {
		return v, nil
	}
	if digits := unsigned(text); len(digits) > 0 && allDigits(digits) {
		v, err := parseLong(text)
		return Long(v), err
	}
	if v, ok := ParseDouble(text); ok {
		return Double(v), nil
	}
	if v, ok := parseExactNaN(text); ok {
		return v, nil
	}
	return Value{}, errNoValue()
}

func errNoValue() error {
	return errors.New("the value is not a number, a boolean, a quoted string, or b64: or hex: bytes")
}

// parseWord reads the values that are neither plain numbers nor multivalues.
func parseWord(text []byte) (Value, error) {
	if quote := text[0]; quote == '\'' || quote == '"' {
		if len(text) < 2 || text[len(text)-1] != quote {
			return Value{}, errors.New("the string's closing quote is missing")
		}
		s, err := unescape(text[1 : len(text)-1])
		return Value{Kind: KindString, Bytes: s}, err
	}
	for _, word := range [...]string{"t", "true", "f", "false"} {
		if len(text) == len(word) && bytes.EqualFold(text, []byte(word)) {
			return Bool(word[0] == 't'), nil
		}
	}
	prefix, rest, found := cut(text, ':')
	if !found {
		return Value{}, errNoValue()
	}
	switch string(prefix) {
	case "b64":
		standard := strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(string(rest), "="))
		b, err := base64.RawStdEncoding.DecodeString(standard)
		return Binary(b), err
	case "hex":
		b, err := hex.AppendDecode(nil, rest)
		return Binary(b), err
	case "H":
		return ParseHistogram(text)
	case "HH":
		position, err := parseLatLon(rest)
		return Long(int64(position)), err
	case "Q":
		return parseQuaternion(rest)
	}
	return Value{}, errNoValue()
}

// parseQuaternion normalises w:x:y:z and packs each part into 16 bits.
func parseQuaternion(text []byte) (Value, error) {
	var parts [4]float64
	if !parseFinite(text, parts[:]) {
		return Value{}, errors.New("a quaternion is Q:w:x:y:z, four finite numbers")
	}
	squares := 0.0
	for _, c := range parts {
		squares += float64(c * c) // the conversion forbids a fused multiply-add, which rounds differently
	}
	var packed uint64
	for _, c := range parts {
		if squares != 0 {
			c /= math.Sqrt(squares)
		}
		packed = packed<<16 | uint64(int64(math.Floor((c+1)/2*65535)))&0xffff
	}
	return Long(int64(packed)), nil
}

// ParseDouble reads a number as Java's Double.parseDouble does.
func ParseDouble(text []byte) (float64, bool) {
	body := unsigned(text)
	switch {
	case len(body) == 0 || bytes.IndexByte(text, '_') >= 0:
		return 0, false
	case string(body) == "NaN":
		return math.Float64frombits(plainNaN), true
	case string(body) == "Infinity":
	case body[0] > '9': // Go's own spellings of the two above
		return 0, false
	default:
		if last := text[len(text)-1] | 0x20; last == 'f' || last == 'd' {
			text = text[:len(text)-1]
		}
	}
	v, err := strconv.ParseFloat(string(text), 64)
	return v, err == nil || errors.Is(err, strconv.ErrRange)
}

// unsigned returns a number without its sign.
func unsigned(text []byte) []byte {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

func allDigits(text []byte) bool {
	for _, c := range text {
		if c < '0' || c > '9' {
			return false
		}
	}
	return true
}
