package introspect

import (
	"net/textproto"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// What one script may add to its reply: that many headers, each of that many bytes.
const mostHeaders, mostHeaderBytes = 64, 4096

func reply() []ws.Function {
	return []ws.Function{
		{Name: "HEADER", Signature: "name:STRING value → | name:STRING NULL →",
			Help:    "Sets a header of the reply, or with NULL unsets it. Its name must start with X-, and not be one that the server or a proxy acts on.",
			Example: "'X-Rows' 12 HEADER", Gives: "[]", Run: setHeader},
		{Name: "JSONSTRICT", Signature: "→", Help: "Has NaN and the infinities written in JSON as strings.",
			Example: "JSONSTRICT NaN", Gives: `["NaN"]`, Run: func(s *ws.Stack) { s.JSON.Strict = true }},
		{Name: "JSONLOOSE", Signature: "→", Help: "Has NaN and the infinities written in JSON as bare words, as they are at first.",
			Example: "JSONSTRICT JSONLOOSE NaN", Gives: "[NaN]", Run: func(s *ws.Stack) { s.JSON.Strict = false }},
		{Name: "JSONPRETTY", Signature: "→", Help: "Has JSON written with a line for each key of a map.",
			Example: "JSONPRETTY [ 1 2 ]", Gives: "[[ 1, 2 ]]", Run: func(s *ws.Stack) { s.JSON.Pretty = true }},
		{Name: "JSONCOMPACT", Signature: "→", Help: "Has JSON written without spaces, as it is at first.",
			Example: "JSONPRETTY JSONCOMPACT [ 1 2 ]", Gives: "[[1,2]]", Run: func(s *ws.Stack) { s.JSON.Pretty = false }},
	}
}

func setHeader(s *ws.Stack) {
	v, name := s.Pop(), textproto.CanonicalMIMEHeaderKey(s.Text("a header's name"))
	if v == nil {
		delete(s.Headers, name)
		return
	}
	value := s.ToText(v)
	_, known := s.Headers[name]
	switch {
	case !strings.HasPrefix(name, "X-") || strings.ContainsFunc(name, outsideName):
		s.Failf("expects a name of letters, digits, dots, hyphens and underscores that starts with X-")
	case reserved(name):
		s.Failf("cannot set %.80s, which is reserved", name)
	case strings.ContainsFunc(value, func(r rune) bool {
		return (r < ' ' && r != '\t') || (r >= 0x7f && r < 0xa0) || r == '\u2028' || r == '\u2029'
	}):
		s.Failf("expects a value without line breaks or other control characters")
	case len(name)+len(value) > mostHeaderBytes || (!known && len(s.Headers) >= mostHeaders):
		s.Failf("is limited to %d headers of %d bytes each", mostHeaders, mostHeaderBytes)
	}
	s.Headers[name] = value
}

func outsideName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
}

// reserved reports whether a header is the server's own, would have a proxy serve something else, or guards a browser.
func reserved(name string) bool {
	name = strings.ToLower(strings.ReplaceAll(name, "_", "-"))
	for _, prefix := range []string{
		"x-warp10-", "x-accel-", "x-sendfile", "x-lighttpd-", "x-litespeed-", "x-reproxy-", "x-content-type-options", "x-frame-options", "x-xss-protection",
	} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
