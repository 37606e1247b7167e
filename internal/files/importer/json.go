package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/weftdb/weft/pkg/gts"
)

const (
	// maxJSONKeys is the limit on the different keys in one file, each of which is a column.
	maxJSONKeys = 10_000
	// flattenedDepth is how deep objects give columns. What lies deeper is stored as its text.
	flattenedDepth = 8
)

var jsonStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\[\s*)?\{\s*"`) })

// isJSON reports whether text starts with an object, or with an array of them.
func isJSON(start []byte) bool { return jsonStart().Match(start) }

var stringOrNonFinite = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`) })

// parseObject reports whether text is an object. It takes NaN and Infinity, which Python writes, for strings.
func parseObject(text []byte) (object gjson.Result, ok bool) {
	ok = gjson.ValidBytes(text)
	if !ok {
		text = stringOrNonFinite().ReplaceAllFunc(text, func(token []byte) []byte {
			if token[0] == '"' {
				return token
			}
			return fmt.Appendf(nil, "%q", token)
		})
		ok = gjson.ValidBytes(text)
	}
	object = gjson.ParseBytes(text)
	return object, ok && object.IsObject()
}

var errNoObject = errors.New("it is not a JSON object on one line")

// readJSON reads objects as the rows of a table. Its columns are all of their keys, with those of inner objects after a dot.
func (p *pass) readJSON() error {
	if p.layout == nil {
		if err := p.findKeys(); err != nil {
			return err
		}
	}
	columns := map[string]int{}
	for i, name := range p.layout.names {
		columns[name] = i
	}
	if len(columns) == 0 {
		return nil
	}
	return p.readTable(func(visit func(*row) error) error {
		r := &row{cells: make([]string, len(columns)), typed: make([]typed, len(columns))}
		return p.eachObject(func(line int, text []byte) error {
			r.line, r.raw = line, text
			r.broken = r.setObject(text, columns)
			return visit(r)
		})
	})
}

// findKeys reads the file for its layout.
func (p *pass) findKeys() error {
	head, err := p.source.head(p.ctx, headBytes)
	if err != nil {
		return err
	}
	l := &layout{jsonArray: bytes.HasPrefix(bytes.TrimSpace(head), []byte("["))}
	p.layout = l
	known := map[string]bool{}
	objects := 0
	hasList := false
	err = p.eachObject(func(line int, text []byte) error {
		object, ok := parseObject(text)
		if !ok {
			return nil
		}
		objects++
		flatten(object, "", 0, func(key string, value gjson.Result) {
			hasList = hasList || value.IsArray()
			if !known[key] {
				known[strings.Clone(key)] = true
				l.names = append(l.names, strings.Clone(key))
			}
		})
		if len(known) > maxJSONKeys {
			return fmt.Errorf("%s: the objects have more keys than the limit of %d", p.place(line), maxJSONKeys)
		}
		return nil
	})
	isDocument := objects == 1 && hasList && !l.jsonArray // whose rows are somewhere inside it
	if err == nil && (isDocument || (objects == 0 && len(bytes.TrimSpace(head)) > 0)) {
		return errors.New("JSON must have an object on each line, or be one array of objects")
	}
	return err
}

// eachObject calls visit with each line, or with each element of an array.
func (p *pass) eachObject(visit func(line int, text []byte) error) error {
	return p.source.text(p.ctx, func(in io.Reader) error {
		if p.layout.jsonArray {
			return eachElement(in, visit)
		}
		lines := gts.NewLines(in, -1)
		for lines.Next() {
			if err := visit(lines.Number(), lines.Text()); err != nil {
				return err
			}
		}
		return lines.Err()
	})
}

func eachElement(in io.Reader, visit func(number int, text []byte) error) error {
	bounded := &recorder{in: in}
	decoder := json.NewDecoder(bounded)
	if _, err := decoder.Token(); err != nil {
		return err
	}
	var element json.RawMessage
	for number := 1; decoder.More(); number++ {
		if err := decoder.Decode(&element); err != nil {
			return fmt.Errorf("row %d: %w", number, err)
		}
		bounded.take(decoder.InputOffset())
		if err := visit(number, element); err != nil {
			return err
		}
	}
	if _, err := decoder.Token(); err != nil {
		return fmt.Errorf("the array is not closed: %v", err) //nolint:errorlint // io.EOF must not pass for the end of the rows
	}
	if decoder.More() {
		return errors.New("more follows the array")
	}
	return nil
}

// flatten calls visit with the name and the value of each member that is no object. Those of labels, tags and attributes are named for that role.
func flatten(object gjson.Result, prefix string, depth int, visit func(name string, value gjson.Result)) {
	object.ForEach(func(key, value gjson.Result) bool {
		name := prefix + key.Str
		switch {
		case !value.IsObject() || depth == flattenedDepth:
			visit(name, value)
		case name == "labels" || name == "tags":
			flatten(value, string(Label)+":", depth+1, visit)
		case name == "attributes" && object.Get("labels").Exists():
			flatten(value, string(Attribute)+":", depth+1, visit)
		default:
			flatten(value, name+".", depth+1, visit)
		}
		return true
	})
}

// setObject fills the row from an object. Strings are read as the cells of CSV are, since devices often put numbers in them.
func (r *row) setObject(text []byte, columns map[string]int) (err error) {
	clear(r.cells)
	clear(r.typed)
	object, ok := parseObject(text)
	if !ok {
		return errNoObject
	}
	flatten(object, "", 0, func(name string, value gjson.Result) {
		i, known := columns[name]
		switch {
		case !known || r.cells[i] != "":
			err = fmt.Errorf("it has the key %q twice, or the file has changed", gts.Excerpt(name))
		case value.Type == gjson.String:
			r.cells[i] = strings.TrimSpace(value.Str)
		case value.Type == gjson.Number:
			r.cells[i] = value.Raw
			r.typed[i] = typedNumber(value.Raw)
		case value.Type != gjson.Null:
			r.cells[i] = value.Raw
		}
	})
	return err
}
