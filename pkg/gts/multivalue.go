package gts

import (
	"bytes"
	"errors"
	"fmt"
)

// multivalue reads [ item item ] from the start of text, as one binary value, and returns what follows.
func (p *Parser) multivalue(text []byte, depth int) (Value, []byte, error) {
	if depth == MaxNesting {
		return Value{}, nil, fmt.Errorf("multivalues nest deeper than the limit of %d", MaxNesting)
	}
	rest, plain := bytes.CutPrefix(text[1:], []byte("!"))
	var encoded []byte
	for count := 0; ; count++ {
		rest = skipSpaces(rest)
		if len(rest) == 0 {
			return Value{}, nil, errors.New("the multivalue's closing bracket is missing")
		}
		if rest[0] == ']' {
			return Binary(p.wrapper.wrap(encoded, count, !plain)), rest[1:], nil
		}
		var item Point
		var err error
		if rest, err = p.item(rest, depth+1, &item); err != nil {
			return Value{}, nil, err
		}
		encoded = appendWarpPoint(encoded, &item)
	}
}

// item reads V, TS/V, TS/place/V or TS/place/ELEV/V from the start of text and returns what follows.
func (p *Parser) item(text []byte, depth int, item *Point) (rest []byte, err error) {
	for field := range 3 {
		n := bytes.IndexAny(text, `/ []'"b`)
		if n < 0 || text[n] != '/' {
			break
		}
		switch field {
		case 0:
			if item.Time, err = parseLong(text[:n]); err != nil {
				err = fmt.Errorf("timestamp in a multivalue: %w", err)
			}
		case 1:
			err = item.parsePosition(text[:n])
		default:
			err = item.parseElevation(text[:n])
		}
		if err != nil {
			return nil, err
		}
		text = text[n+1:]
	}
	if len(text) > 0 && text[0] == '[' {
		item.Value, rest, err = p.multivalue(text, depth)
		return rest, err
	}
	from := 0
	if len(text) > 0 && (text[0] == '\'' || text[0] == '"') { // a bracket between the quotes is text
		from = bytes.IndexByte(text[1:], text[0]) + 1
	}
	end := len(text)
	if n := bytes.IndexAny(text[from:], " ]"); n >= 0 {
		end = from + n
	}
	item.Value, err = p.value(text[:end], depth)
	return text[end:], err
}
