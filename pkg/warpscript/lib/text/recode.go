package text

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func recodings() []ws.Function {
	return []ws.Function{
		{Name: "TOLOWER", Signature: "STRING → STRING", Help: "Puts a text in lower case.",
			Example: "'ÉTÉ' TOLOWER", Gives: `["été"]`, Run: func(s *ws.Stack) { s.Push(recase(s, s.Text("a text"), strings.ToLower, cases.Lower)) }},
		{Name: "TOUPPER", Signature: "STRING → STRING", Help: "Puts a text in upper case.",
			Example: "'Maß' TOUPPER", Gives: `["MASS"]`, Run: func(s *ws.Stack) { s.Push(upper(s, s.Text("a text"))) }},
		{Name: "URLENCODE", Signature: "STRING → STRING", Help: "Writes as %XX each byte of a text but letters, digits and - _ . *, with %20 for a space.",
			Example: "'a b/é' URLENCODE", Gives: `["a%20b%2F%C3%A9"]`, Run: func(s *ws.Stack) { s.Push(urlEncode(s, s.Text("a text"))) }},
		{Name: "URLDECODE", Signature: "STRING → STRING", Help: "Reads each %XX as a byte of UTF-8, and + as a space.",
			Example: "'a+b%252F' URLDECODE", Gives: `["a b/"]`, Run: func(s *ws.Stack) {
				text, err := url.QueryUnescape(s.Text("a text"))
				if s.Must(err); !utf8.ValidString(text) {
					s.Alloc(len(text), 7)
					text = string([]rune(text))
				}
				s.Push(text)
			}},
		{Name: "UUID", Signature: "→ STRING", Help: "Gives a random UUID, of version 4.",
			Example: "UUID 14 1 SUBSTRING", Gives: `["4"]`, Run: func(s *ws.Stack) {
				var id [16]byte
				_, _ = rand.Read(id[:]) // it cannot fail
				id[6], id[8] = 0x40|id[6]>>4, 0x80|id[8]>>2
				s.Push(fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
			}},
	}
}

func upper(s *ws.Stack, text string) string { return recase(s, text, strings.ToUpper, cases.Upper) }

// recase uses Unicode's full rules, by which ß becomes SS, unless the text is ASCII.
func recase(s *ws.Stack, text string, ascii func(string) string, full func(language.Tag, ...cases.Option) cases.Caser) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		s.Fit(len(text))
		return ascii(text)
	}
	s.Fit(3 * len(text))
	return full(language.Und).String(text)
}

func urlEncode(s *ws.Stack, text string) string {
	const digits = "0123456789ABCDEF"
	s.Alloc(len(text), 3)
	out := make([]byte, 0, len(text))
	for _, c := range []byte(text) {
		if isAlphanumeric(c) || strings.IndexByte("-_.*", c) >= 0 {
			out = append(out, c)
		} else {
			out = append(out, '%', digits[c>>4], digits[c&15])
		}
	}
	return string(out)
}

func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isAlphanumeric(c byte) bool { return isDigit(c) || (c|0x20 >= 'a' && c|0x20 <= 'z') }
