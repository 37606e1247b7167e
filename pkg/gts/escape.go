package gts

import (
	"bytes"
	"errors"
	"net/url"
	"strings"
	"unicode/utf8"
)

const upperHex = "0123456789ABCDEF"

// AppendEscaped appends s with every byte but A-Z a-z 0-9 . - _ * written as %XX.
func AppendEscaped[T string | []byte](dst []byte, s T) []byte {
	for i := range len(s) {
		switch c := s[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '.', c == '-', c == '_', c == '*':
			dst = append(dst, c)
		default:
			dst = append(dst, '%', upperHex[c>>4], upperHex[c&15])
		}
	}
	return dst
}

// unescape is Unescape for bytes. The result may be text itself.
func unescape(text []byte) ([]byte, error) {
	if bytes.IndexByte(text, '%') >= 0 {
		s, err := url.PathUnescape(string(text))
		if err != nil {
			return nil, errors.New("% is not followed by two hex digits; write a percent sign as %25")
		}
		text = []byte(s)
	}
	if !utf8.Valid(text) {
		text = []byte(string(bytes.Runes(text)))
	}
	return text, nil
}

// Unescape decodes %XX, as in names and selectors, and leaves + alone. Each byte that is not UTF-8 becomes U+FFFD.
func Unescape(text string) (string, error) { return unescapeString([]byte(text)) }

func unescapeString(text []byte) (string, error) {
	text, err := unescape(text)
	return string(text), err
}

func unescapeLabel(rawKey, rawValue []byte) (Label, error) {
	if len(rawKey) == 0 {
		return Label{}, errors.New("the key is empty")
	}
	key, err := unescapeString(rawKey)
	if err != nil {
		return Label{}, err
	}
	value, err := unescapeString(rawValue)
	if err != nil {
		return Label{}, err
	}
	return Label{Key: key, Value: value}, nil
}

// trim drops spaces and control characters from both ends.
func trim[T string | []byte](text T) T {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// Excerpt returns the start of a user's text, short enough for an error message.
func Excerpt[T string | []byte](text T) string {
	const most = 300
	if len(text) <= most {
		return strings.ToValidUTF8(string(text), "\uFFFD")
	}
	return strings.ToValidUTF8(string(text[:most]), "") + "..."
}
