package opentsdb

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABodyOfUnknownLengthMayBeEmpty(t *testing.T) {
	for _, body := range []string{"", "{}"} {
		r := Request{Request: httptest.NewRequest(http.MethodPost, "/", io.MultiReader(strings.NewReader(body)))}
		require.EqualValues(t, -1, r.ContentLength)
		require.Equal(t, body != "", r.HasBody())
		rest, err := io.ReadAll(r.Body)
		require.NoError(t, err)
		require.Equal(t, body, string(rest))
	}
}
