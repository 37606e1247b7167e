package api

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/weftdb/weft/pkg/fault"
)

// ReadJSON reads a request's body into v. A field that v lacks is an error, so that a misspelt one does no harm.
func ReadJSON(r *http.Request, v any) error {
	body, err := Body(r, MaxFormBytes)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(v); err == nil {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = errors.New("more follows the object")
		}
	}
	if errors.As(err, new(fault.Kind)) {
		return err
	}
	return fault.Invalid.Errorf("the body is not the JSON object expected: %w", err)
}
