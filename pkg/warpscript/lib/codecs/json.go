package codecs

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/warpscript"
)

func jsonFunctions() []function {
	return []function{
		{
			Name: "->JSON", Signature: "ANY → STRING", Help: "Writes a value in JSON, as the reply to a script is written.",
			Example: "{ 'a' [ 1 2.0 ] } ->JSON", Gives: `["{\"a\":[1,2.0]}"]`, Run: func(s *stack) { s.Push(s.ToJSON(s.Pop(), s.JSON)) },
		},
		{
			Name: "JSON->", Signature: "STRING → ANY", Help: "Reads the first value of a text in JSON. Maps keep their order, and NaN and Infinity are numbers.",
			Example: `'{"a":[1,2.0,NaN]}' JSON->`, Gives: `[{"a":[1,2.0,NaN]}]`, Run: func(s *stack) {
				r := jsonReader{stack: s, text: s.Text("a text in JSON")}
				s.Push(r.value(0))
			},
		},
	}
}

// jsonReader reads Warp 10's dialect, which encoding/json refuses: bare NaN and Infinity, and gaps in an array for null.
type jsonReader struct {
	*stack
	text string
	at   int
}

func (r *jsonReader) want(what string) {
	if r.at >= len(r.text) {
		r.Failf("expects %s, and the JSON ends", what)
	}
	r.Failf("expects %s at byte %d of the JSON, and finds %q", what, r.at, r.text[r.at:min(r.at+20, len(r.text))])
}

// peek passes over blanks, and returns the next byte, or 0 at the end.
func (r *jsonReader) peek() byte {
	for ; r.at < len(r.text); r.at++ {
		if c := r.text[r.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (r *jsonReader) take(c byte) bool {
	found := r.peek() == c
	if found {
		r.at++
	}
	return found
}

// items calls read for each item up to the closing bracket.
func (r *jsonReader) items(closing byte, read func()) {
	if r.take(closing) {
		return
	}
	for read(); r.take(','); {
		read()
	}
	if !r.take(closing) {
		r.want("a comma or " + string(closing))
	}
}

func (r *jsonReader) value(depth int) any {
	r.Nest(depth)
	switch {
	case r.take('['):
		r.Alloc(1, 48)
		list := warpscript.NewList()
		r.items(']', func() {
			var item any
			if r.Alloc(1, 24); r.peek() != ',' && r.peek() != ']' {
				item = r.value(depth + 1)
			}
			list.Items = append(list.Items, item)
		})
		return list
	case r.take('{'):
		r.Alloc(1, 300)
		m := warpscript.NewMap()
		r.items('}', func() {
			key := r.quoted()
			if r.Alloc(1, 80); !r.take(':') {
				r.want("a colon")
			}
			m.Put(key, r.value(depth+1))
		})
		return m
	case r.peek() == '"':
		return r.quoted()
	}
	return r.word()
}

func (r *jsonReader) quoted() (text string) {
	if r.peek() != '"' {
		r.want("a string")
	}
	end, escaped := r.at+1, false
	for ; end < len(r.text) && r.text[end] != '"' && r.text[end] >= ' '; end++ {
		if r.text[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	if end >= len(r.text) || r.text[end] != '"' {
		r.at = end
		r.want("a closing quote")
	}
	if r.Alloc(1, 16+end-r.at); !escaped {
		text = strings.Clone(r.text[r.at+1 : end]) // so that a short string does not keep a long text alive
	} else if json.Unmarshal([]byte(r.text[r.at:end+1]), &text) != nil {
		r.want("a string with valid escapes")
	}
	r.at = end + 1
	return text
}

func (r *jsonReader) word() any {
	word := r.text[r.at:]
	if n := strings.IndexAny(word, " \t\r\n,:[]{}\""); n >= 0 {
		word = word[:n]
	}
	r.at += len(word)
	switch word {
	case "null":
		return nil
	case "true", "false":
		return word == "true"
	case "NaN":
		return math.Float64frombits(0x7ff8 << 48)
	case "Infinity", "+Infinity", "+INF":
		return math.Inf(1)
	case "-Infinity", "-INF":
		return math.Inf(-1)
	}
	if !json.Valid([]byte(word)) {
		r.at -= len(word)
		r.want("a value")
	}
	if !strings.ContainsAny(word, ".eE") {
		if long, err := strconv.ParseInt(word, 10, 64); err == nil {
			return long
		}
	}
	double, _ := strconv.ParseFloat(word, 64) // out of range is an infinity
	return double
}
