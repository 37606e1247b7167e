package api

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAFieldThatIsReadWasGivenOnce(f *testing.F) {
	f.Add(`{"start":1,"other":{"start":2}}`)
	f.Add(`{"start":1,"Start":2}`)
	f.Add(`{"start":1,"ſtart":2}`)
	f.Fuzz(func(t *testing.T, text string) {
		var request struct {
			Start counted
			Other json.RawMessage
		}
		if DecodeStrictly([]byte(text), &request) == nil {
			require.LessOrEqual(t, request.Start, counted(1))
		}
	})
}

// counted is how often a field was decoded.
type counted int

func (c *counted) UnmarshalJSON([]byte) error {
	*c++
	return nil
}
