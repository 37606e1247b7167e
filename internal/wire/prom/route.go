package prom

import (
	"bufio"
	"io"
	"mime"
	"net/http"
)

// QueryPath is that of an instant query. It is also one of OpenTSDB's.
const QueryPath = "/api/v1/query"

// IsQuery reports whether a request is an instant query, and not OpenTSDB's: whether it has the parameter query in its address,
// or a form as its body. OpenTSDB's JSON may be sent under a form's type, so it looks at the first byte, and leaves that to be read.
func IsQuery(r *http.Request) bool {
	if r.URL.Path != QueryPath || (r.Method != http.MethodGet && r.Method != http.MethodPost) {
		return false
	}
	if r.URL.Query().Has("query") {
		return true
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if r.Method != http.MethodPost || mediaType != "application/x-www-form-urlencoded" {
		return false
	}
	body := bufio.NewReader(r.Body)
	r.Body = struct {
		io.Reader
		io.Closer
	}{body, r.Body}
	first, err := body.Peek(1)
	return err == nil && first[0] >= 'a' && first[0] <= 'z'
}
