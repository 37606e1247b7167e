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

// unescape decodes %XX and leaves + alone. Each byte that is not UTF-8 becomes U+FFFD.
// The result may be text itself.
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

func unescapeString(text []byte) (string, error) {
	text, err := unescape(text)
	return string(text), err
}

func unescapePair(rawKey, rawValue []byte) (key, value string, err error) {
	if len(rawKey) == 0 {
		return "", "", errors.New("the key is empty")
	}
	if key, err = unescapeString(rawKey); err == nil {
		value, err = unescapeString(rawValue)
	}
	return key, value, err
}

// trim drops spaces and control characters from both ends.
func trim(text []byte) []byte {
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
