package gts

import (
	"strconv"
	"unicode/utf16"
)

// Warp 10's JSON is ASCII only, writes binary as Latin-1 text, and leaves NaN and Infinity bare.
// encoding/json does none of these.

// AppendJSON appends [time,(lat,lon,)(elevation,)value].
func (p *Point) AppendJSON(dst []byte) []byte {
	dst = append(dst, '[')
	dst = append(AppendLong(dst, p.Time), ',')
	if p.HasPosition {
		dst = append(p.Position.AppendText(dst, ','), ',')
	}
	if p.HasElevation {
		dst = append(strconv.AppendInt(dst, p.Elevation, 10), ',')
	}
	switch p.Kind {
	case KindLong, KindDouble:
		dst = p.Value.AppendText(dst)
	case KindBool:
		dst = strconv.AppendBool(dst, p.Bits != 0)
	case KindString:
		dst = AppendJSONString(dst, string(p.Bytes))
	case KindHistogram:
		dst = append(p.Value.AppendText(append(dst, `{"histogram":"`...)), `"}`...)
	case KindBinary:
		dst = append(dst, '"')
		for _, b := range p.Bytes {
			dst = appendJSONRune(dst, rune(b))
		}
		dst = append(dst, '"')
	}
	return append(dst, ']')
}

// AppendJSONFields appends the fields c, l, a and la, without braces around them.
func (s *Series) AppendJSONFields(dst []byte) []byte {
	dst = AppendJSONString(append(dst, `"c":`...), s.Class)
	dst = s.ShownLabels().AppendJSON(append(dst, `,"l":`...))
	dst = s.Attributes.AppendJSON(append(dst, `,"a":`...))
	return strconv.AppendInt(append(dst, `,"la":`...), s.LastActivity, 10)
}

// AppendJSON appends them as an object.
func (ls Labels) AppendJSON(dst []byte) []byte {
	dst = append(dst, '{')
	for i, l := range ls {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendJSONString(dst, l.Key)
		dst = append(dst, ':')
		dst = AppendJSONString(dst, l.Value)
	}
	return append(dst, '}')
}

// AppendJSONString appends s in quotes, in ASCII.
func AppendJSONString(dst []byte, s string) []byte {
	plain := 0
	for plain < len(s) && standsInJSON(rune(s[plain])) {
		plain++
	}
	dst = append(dst, '"')
	dst = append(dst, s[:plain]...)
	for _, r := range s[plain:] {
		dst = appendJSONRune(dst, r)
	}
	return append(dst, '"')
}

func standsInJSON(r rune) bool { return r >= ' ' && r < 0x80 && r != '"' && r != '\\' }

func appendJSONRune(dst []byte, r rune) []byte {
	switch {
	case r == '"' || r == '\\':
		return append(dst, '\\', byte(r))
	case r >= ' ' && r < 0x80:
		return append(dst, byte(r))
	case r >= '\b' && r <= '\r' && r != '\v':
		return append(dst, '\\', "btn_fr"[r-'\b'])
	case r > 0xffff:
		high, low := utf16.EncodeRune(r)
		return appendJSONRune(appendJSONRune(dst, high), low)
	default:
		return append(dst, '\\', 'u', upperHex[r>>12], upperHex[r>>8&15], upperHex[r>>4&15], upperHex[r&15])
	}
}
