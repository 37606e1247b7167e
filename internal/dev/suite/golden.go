package suite

import (
	"bytes"
	"compress/gzip"
	_ "embed" // for the cases
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httputil"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// recorded holds model-written requests with the answers that Warp 10 3.5.0 gave, a case a line.
// Where a case says "differs", Weft departs from it on purpose and the answer is Weft's own.
//
//go:embed testdata/warp10-http.jsonl
var recorded string

// Case is some requests, each with the answer wanted.
type Case struct {
	Name    string `json:"name"`
	Differs string `json:"differs,omitempty"`
	Steps   []Step `json:"steps"`
}

// Step is an HTTP request, or lines for OpenTSDB's telnet.
type Step struct {
	Request string            `json:"request,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	Body64  []byte            `json:"body64,omitempty"`
	Gzip    bool              `json:"gzip,omitempty"`
	Telnet  string            `json:"telnet,omitempty"`

	Status       int               `json:"status,omitempty"`
	Compare      string            `json:"compare,omitempty"`
	Reply        string            `json:"reply,omitempty"`
	Contains     string            `json:"contains,omitempty"`
	Lacks        string            `json:"lacks,omitempty"`
	ReplyHeaders map[string]string `json:"reply_headers,omitempty"`
	Unordered    bool              `json:"unordered,omitempty"`
	Ignore       []string          `json:"ignore,omitempty"`
}

// replay returns how many cases there were. check returns what is wrong with the answer to a step, whose number varies.
func replay(t *testing.T, cases string, check func(number int, s *Step) (problem, reply string)) (count int) {
	for line := range strings.Lines(cases) {
		var c Case
		decoder := json.NewDecoder(strings.NewReader(line))
		decoder.DisallowUnknownFields() // a check that we do not know must not pass unmade
		require.NoError(t, decoder.Decode(&c))
		for i, step := range c.Steps {
			if problem, reply := check(count+i, &step); problem != "" {
				t.Errorf("%s, step %d: %s; the reply is %.500q", c.Name, i+1, problem, reply)
				break
			}
		}
		count++
	}
	return count
}

// Golden replays every case recorded from Warp 10.
func Golden(t *testing.T, d *Target) {
	tokens := strings.NewReplacer("$READ_TOKEN", d.Token(t, "weft", "read"), "$WRITE_TOKEN", d.Token(t, "weft", "write,delete"))
	transport := &http.Transport{DisableCompression: true}
	defer transport.CloseIdleConnections()
	require.Equal(t, 309, replay(t, recorded, func(number int, s *Step) (string, string) {
		head, body := Exchange(t, transport, s.request(t, d.Readers[number%len(d.Readers)], tokens))
		return s.problem(head, body, s.sameJSON), body
	}))
}

// Head is what a reply has beside its body.
type Head struct {
	Status int
	Header http.Header
}

// Exchange sends a request and reads its reply whole.
func Exchange(tb testing.TB, transport http.RoundTripper, r *http.Request) (Head, string) {
	tb.Helper()
	response, err := transport.RoundTrip(r)
	require.NoError(tb, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(tb, err)
	return Head{response.StatusCode, response.Header}, string(body)
}

func (s *Step) request(t testing.TB, address string, tokens *strings.Replacer) *http.Request {
	body := append([]byte(tokens.Replace(s.Body)), s.Body64...)
	if s.Gzip {
		body = Gzip(t, body)
	}
	method, path, _ := strings.Cut(tokens.Replace(s.Request), " ")
	r, err := http.NewRequestWithContext(t.Context(), method, address+path, bytes.NewReader(body))
	require.NoError(t, err)
	for name, value := range s.Headers {
		r.Header.Set(name, tokens.Replace(value))
	}
	if r.Header.Get("Transfer-Encoding") == "chunked" { // it is recorded with its frames, and net/http adds its own
		r.Body, r.ContentLength, r.GetBody = io.NopCloser(httputil.NewChunkedReader(bytes.NewReader(body))), -1, nil
	}
	return r
}

// Gzip compresses data.
func Gzip(tb testing.TB, data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	require.NoError(tb, err)
	require.NoError(tb, w.Close())
	return out.Bytes()
}

func (s *Step) problem(head Head, body string, sameJSON func(want, got string) bool) string {
	for name, want := range s.ReplyHeaders {
		if got := head.Header.Values(name); got == nil || !strings.Contains(strings.Join(got, ","), want) {
			return fmt.Sprintf("header %s is %q, want %q", name, got, want)
		}
	}
	anything, equal := func(_, _ string) bool { return true }, func(want, got string) bool { return want == got }
	same := map[string]func(want, got string) bool{
		"": anything, "status": anything, "json": sameJSON, "exact": equal, "text": equal,
		"series": func(want, got string) bool { return canonicalSeries(want) == canonicalSeries(got) },
	}[s.Compare]
	switch {
	case head.Status != s.Status:
		return fmt.Sprintf("status %d, want %d", head.Status, s.Status)
	case !strings.Contains(body, s.Contains) || (s.Lacks != "" && strings.Contains(body, s.Lacks)):
		return fmt.Sprintf("want it to hold %q and not %q", s.Contains, s.Lacks)
	case !same(s.Reply, body):
		return fmt.Sprintf("want %.500q", s.Reply)
	}
	return ""
}

func (s *Step) sameJSON(want, got string) bool { return s.canonicalJSON(want) == s.canonicalJSON(got) }

var (
	braces     = regexp.MustCompile(`\{[^{}]*\}`)
	seriesName = regexp.MustCompile(`\S*\{\S*\}`)
	// jsonScalar matches strings too, so that what lies inside them is left alone.
	jsonScalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity|-?\d[\d.eE+-]*`)
)

// canonicalSeries sorts the keys in each pair of braces, and the series, whose order is free.
func canonicalSeries(text string) string {
	text = braces.ReplaceAllStringFunc(text, func(group string) string {
		return "{" + strings.Join(slices.Sorted(strings.SplitSeq(group[1:len(group)-1], ",")), ",") + "}"
	})
	blocks, current := []string{""}, ""
	for line := range strings.Lines(text) {
		if name := seriesName.FindString(line); name != "" && name != current {
			blocks, current = append(blocks, ""), name
		}
		blocks[len(blocks)-1] += line
	}
	slices.Sort(blocks)
	return strings.Join(blocks, "")
}

// canonicalJSON tells longs from doubles, compares doubles by their bits, and leaves the order of keys free.
func (s *Step) canonicalJSON(text string) string {
	var value any
	if err := json.Unmarshal([]byte(jsonScalar.ReplaceAllStringFunc(text, func(scalar string) string {
		var double float64
		if scalar[0] == '"' {
			return scalar
		} else if _, err := fmt.Sscan(scalar, &double); err == nil && strings.ContainsAny(scalar, ".eE") {
			return fmt.Sprintf(`{"double":"%x"}`, math.Float64bits(double))
		}
		return `{"number":"` + scalar + `"}`
	})), &value); err != nil {
		return "not JSON: " + text
	}
	items, ok := value.([]any)
	if !ok {
		return fmt.Sprintf("%#v", value)
	}
	var texts []string
	for _, item := range items {
		if series, ok := item.(map[string]any); ok {
			for _, key := range append(s.Ignore, "la") {
				delete(series, key)
			}
		}
		texts = append(texts, fmt.Sprintf("%#v", item))
	}
	if s.Unordered {
		slices.Sort(texts)
	}
	return fmt.Sprint(texts)
}
