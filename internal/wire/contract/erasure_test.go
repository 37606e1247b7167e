package contract

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

func TestABoundIsMicrosecondsOrADate(t *testing.T) {
	for text, want := range map[string]gts.Span{
		`{}`:                                  gts.AllTime(),
		`{"start":-5,"end":"7"}`:              {First: -5, Last: 7},
		`{"end":"1970-01-01T01:00:01+01:00"}`: gts.AllTime().Before(1_000_001),
	} {
		request := ErasureRequest{Selector: "c{}"}
		require.NoError(t, json.Unmarshal([]byte(text), &request))
		parts, err := request.Parts("")
		require.NoError(t, err)
		require.Equal(t, want, parts[0].Span, text)
	}
	for _, text := range []string{`""`, `"soon"`, `true`} {
		require.Error(t, json.Unmarshal([]byte(text), new(Time)), text)
	}
}

func TestErasureIDs(t *testing.T) {
	id := NewErasureID()
	require.NoError(t, CheckErasureID(id))
	for _, bad := range []string{"", id[1:], id[:5] + "/" + id[6:], strings.Repeat("A", len(id))} {
		require.ErrorIs(t, CheckErasureID(bad), fault.Invalid, bad)
	}
}

func FuzzTimeSurvivesBeingSentOn(f *testing.F) {
	for _, seed := range []string{`-1`, `"now"`, `"2026-01-31T12:00:00Z"`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var first, second Time
		if json.Unmarshal(text, &first) != nil {
			return
		}
		sent, err := json.Marshal(first)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(sent, &second))
		require.Equal(t, first, second)
	})
}
