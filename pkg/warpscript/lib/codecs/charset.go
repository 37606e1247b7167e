package codecs

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func charsetFunctions() []function {
	return []function{
		{
			Name: "->BYTES", Signature: "STRING charset:STRING → BYTES", Help: "Encodes a text in a character set. A character that the set lacks becomes a question mark.",
			Example: "'né' 'ISO-8859-1' ->BYTES ->HEX", Gives: `["6ee9"]`, Run: func(s *stack) {
				set, text := charset(s), s.Text("a text")
				if s.Alloc(len(text), 1); set == unicode.UTF8 || text == "" {
					s.Push([]byte(text))
					return
				}
				s.Alloc(len(text), 3)
				data, err := set.NewEncoder().Bytes([]byte(text))
				if err != nil {
					data, err = set.NewEncoder().Bytes([]byte(encodable(s, set, text)))
				}
				s.Must(err)
				s.Push(data)
			},
		},
		{
			Name: "BYTES->", Signature: "BYTES charset:STRING → STRING", Help: "Decodes bytes in a character set. Those that make no character become U+FFFD.",
			Example: "'6ec3a9' HEX-> 'UTF-8' BYTES->", Gives: `["né"]`, Run: func(s *stack) {
				set, data := charset(s), s.Bytes("bytes")
				if s.Alloc(len(data), 1); set != unicode.UTF8 || !utf8.Valid(data) {
					s.Alloc(len(data), 3)
					var err error
					data, err = set.NewDecoder().Bytes(data)
					s.Must(err)
				}
				s.Push(string(data))
			},
		},
	}
}

// charset pops the name of a character set, as IANA or Java has it.
func charset(s *stack) encoding.Encoding {
	given := s.Text("the name of a character set")
	name := strings.ToUpper(given)
	switch name {
	case "UTF-8", "UTF8":
		return unicode.UTF8
	case "UTF-32", "UTF-32BE", "UTF_32", "UTF32":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case "UTF-32LE":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	}
	java := func() string {
		return strings.NewReplacer("ASCII", "US-ASCII", "CP125", "WINDOWS-125", "ISO8859", "ISO-8859", "UTF16", "UTF-16", "SJIS", "SHIFT_JIS", "_", "-").Replace(name)
	}
	set, _ := ianaindex.IANA.Encoding(name)
	if set == nil && len(name) < 64 {
		set, _ = ianaindex.IANA.Encoding(java())
	}
	if set == nil {
		s.Expect("the name of a character set, such as UTF-8", given)
	}
	return set
}

func encodable(s *stack, set encoding.Encoding, text string) string {
	known, encoder := map[rune]rune{}, set.NewEncoder()
	return strings.Map(func(r rune) rune {
		if s.Tick(); known[r] == 0 {
			known[r] = r
			if _, err := encoder.String(string(r)); err != nil {
				known[r] = '?'
			}
		}
		return known[r]
	}, text)
}
