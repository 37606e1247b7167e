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

type goldenStep struct {
	Request string
	Headers map[string]string
	Body    string
	Body64  []byte
	Gzip    bool

	Status          int
	Compare, Reply  string
	Contains, Lacks string
	ReplyHeaders    map[string]string `json:"reply_headers"`
	Unordered       bool
	Ignore          []string
}

// Golden replays every recorded case.
func Golden(t *testing.T, d *Target) {
	tokens := strings.NewReplacer("$READ_TOKEN", d.Token(t, "weft", "read"), "$WRITE_TOKEN", d.Token(t, "weft", "write,delete"))
	transport := &http.Transport{DisableCompression: true}
	defer transport.CloseIdleConnections()
	count := 0
	for line := range strings.Lines(recorded) {
		var c struct {
			Name, Differs string
			Steps         []goldenStep
		}
		decoder := json.NewDecoder(strings.NewReader(line))
		decoder.DisallowUnknownFields() // a check that we do not know must not pass unmade
		require.NoError(t, decoder.Decode(&c))
		for i, step := range c.Steps {
			response, err := transport.RoundTrip(step.request(t, d.Readers[(count+i)%len(d.Readers)], tokens))
			require.NoError(t, err, c.Name)
			body, err := io.ReadAll(response.Body)
			require.NoError(t, err, c.Name)
			require.NoError(t, response.Body.Close())
			if problem := step.problem(response, string(body)); problem != "" {
				t.Errorf("%s, step %d: %s; the reply is %.500q", c.Name, i+1, problem, body)
				break
			}
		}
		count++
	}
	require.Equal(t, 309, count)
}

func (s *goldenStep) request(t *testing.T, address string, tokens *strings.Replacer) *http.Request {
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

func (s *goldenStep) problem(response *http.Response, body string) string {
	for name, want := range s.ReplyHeaders {
		if got := response.Header.Values(name); got == nil || !strings.Contains(strings.Join(got, ","), want) {
			return fmt.Sprintf("header %s is %q, want %q", name, got, want)
		}
	}
	canonical := map[string]func(string) string{
		"": func(string) string { return "" }, "status": func(string) string { return "" },
		"text": func(text string) string { return text }, "series": canonicalSeries, "json": s.canonicalJSON,
	}[s.Compare]
	switch {
	case response.StatusCode != s.Status:
		return fmt.Sprintf("status %d, want %d", response.StatusCode, s.Status)
	case !strings.Contains(body, s.Contains) || (s.Lacks != "" && strings.Contains(body, s.Lacks)):
		return fmt.Sprintf("want it to hold %q and not %q", s.Contains, s.Lacks)
	case canonical(body) != canonical(s.Reply):
		return fmt.Sprintf("want %.500q", s.Reply)
	}
	return ""
}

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
func (s *goldenStep) canonicalJSON(text string) string {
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
