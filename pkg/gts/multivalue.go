package gts

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/weftdb/weft/internal/base/warpenc"
)

// multivalue reads [ item item ] from the start of text, as one binary value, and returns what follows.
// That value is a wrapper without a name. With [! it is not compressed.
func (p *Parser) multivalue(text []byte, depth int) (Value, []byte, error) {
	if depth == MaxNesting {
		return Value{}, nil, fmt.Errorf("multivalues nest deeper than the limit of %d", MaxNesting)
	}
	rest, uncompressed := bytes.CutPrefix(text[1:], []byte("!"))
	items := WrapperEncoder{absolute: true}
	for {
		rest = skipSpaces(rest)
		if len(rest) == 0 {
			return Value{}, nil, errors.New("the multivalue's closing bracket is missing")
		}
		if rest[0] == ']' {
			return Binary(p.wrap(&items, !uncompressed)), rest[1:], nil
		}
		var item Point
		after, err := p.item(rest, depth+1, &item)
		if err != nil {
			return Value{}, nil, err
		}
		items.Add(&item)
		rest = after
	}
}

// wrap returns the wrapper of a multivalue's items.
func (p *Parser) wrap(items *WrapperEncoder, compress bool) []byte {
	const (
		worthCompressing = 128
		unknownSystem    = 255
		fieldBytes       = 16 // room for all but the points
	)
	points := warpenc.Points{Encoded: items.Bytes(), Count: items.Count()}
	if compress && len(points.Encoded) >= worthCompressing {
		compressed := p.gzip.Compress(points.Encoded, unknownSystem)
		if len(compressed) < len(points.Encoded) {
			points.Encoded = compressed
			points.Passes = 1
		}
	}
	wrapper := warpenc.NewStruct(make([]byte, 0, len(points.Encoded)+fieldBytes))
	wrapper.Points(points)
	return wrapper.End()
}

// item reads V, TS/V, TS/place/V or TS/place/ELEV/V from the start of text and returns what follows.
func (p *Parser) item(text []byte, depth int, item *Point) (rest []byte, err error) {
	text, err = item.parseItemPrefix(text)
	if err != nil {
		return nil, err
	}
	if len(text) > 0 && text[0] == '[' {
		item.Value, rest, err = p.multivalue(text, depth)
		return rest, err
	}
	end := itemValueEnd(text)
	item.Value, err = p.value(text[:end], depth)
	if item.Kind == KindHistogram {
		return nil, errors.New("a multivalue cannot hold a histogram")
	}
	return text[end:], err
}

// parseItemPrefix reads the time, position and elevation of an item, as far as it has them, and returns what follows.
func (p *Point) parseItemPrefix(text []byte) (rest []byte, err error) {
	for field := range 3 {
		n := bytes.IndexAny(text, `/ []'"b`) // the others start or end a value, which may hold a slash
		if n < 0 || text[n] != '/' {
			break
		}
		switch field {
		case 0:
			p.Time, err = parseLong(text[:n])
			if err != nil {
				err = fmt.Errorf("timestamp in a multivalue: %w", err)
			}
		case 1:
			err = p.parsePosition(text[:n])
		default:
			err = p.parseElevation(text[:n])
		}
		if err != nil {
			return nil, err
		}
		text = text[n+1:]
	}
	return text, nil
}

// itemValueEnd returns the length of the value at the start of text.
func itemValueEnd(text []byte) int {
	from := 0
	if len(text) > 0 && (text[0] == '\'' || text[0] == '"') { // a bracket between the quotes is text
		from = bytes.IndexByte(text[1:], text[0]) + 1
	}
	if n := bytes.IndexAny(text[from:], " ]"); n >= 0 {
		return from + n
	}
	return len(text)
}
