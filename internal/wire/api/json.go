package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// ReadJSON reads a request's body into v. A field that v lacks, or that is given twice, is an error, so that a slip does no harm.
func ReadJSON(r *http.Request, v any) error {
	body, err := Body(r, MaxFormBytes)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(body)
	if err == nil {
		err = DecodeStrictly(text, v)
	}
	if err == nil || errors.As(err, new(fault.Kind)) {
		return err
	}
	return fault.Invalid.Errorf("the body is not the JSON object expected: %w", err)
}

// DecodeStrictly is ReadJSON for a text.
func DecodeStrictly(text []byte, v any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the object")
	}
	return checkFieldsDiffer(text)
}

// checkFieldsDiffer fails if an object, which is valid JSON, has two fields that encoding/json would take for one.
// It looks into the objects in a field's list too, but not into a field's own object, which may be a map.
func checkFieldsDiffer(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return err
	}
	seen := map[string]bool{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		name := strings.ToLower(strings.ToUpper(fmt.Sprint(token))) // as encoding/json folds it
		if seen[name] {
			return fmt.Errorf("the field '%s' is given twice", gts.Excerpt(name))
		}
		seen[name] = true
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		if err := checkItems(value); err != nil {
			return err
		}
	}
	return nil
}

// checkItems is checkFieldsDiffer for each item of a value that is a list.
func checkItems(value json.RawMessage) error {
	if value[0] != '[' {
		return nil
	}
	var items []json.RawMessage
	if err := json.Unmarshal(value, &items); err != nil {
		return err
	}
	for _, item := range items {
		if err := checkFieldsDiffer(item); err != nil {
			return err
		}
	}
	return nil
}
