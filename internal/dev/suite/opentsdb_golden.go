package suite

import (
	"bufio"
	_ "embed" // for the cases
	"encoding/json"
	"fmt"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// recordedFromOpenTSDB holds model-written requests with the answers that OpenTSDB 2.4.1 gave, and foundAgainstOpenTSDB
// those of make opentsdb that Weft once answered otherwise.
var (
	//go:embed testdata/opentsdb.jsonl
	recordedFromOpenTSDB string
	//go:embed testdata/opentsdb-found.jsonl
	foundAgainstOpenTSDB string
)

// OpenTSDBGolden replays every case recorded from OpenTSDB, on its port and on the main one in turn.
func OpenTSDBGolden(t *testing.T, d *Target) {
	token := d.Token(t, "opentsdb", "read,write,delete")
	transport := &http.Transport{DisableCompression: true}
	defer transport.CloseIdleConnections()
	addresses := slices.Clone(d.Readers)
	for _, address := range d.OpenTSDB {
		addresses = append(addresses, "http://"+address)
	}
	check := func(number int, s *Step) (string, string) {
		var head Head
		var body string
		if s.Telnet != "" {
			body = strings.TrimPrefix(Telnet(t, d.OpenTSDB[number%len(d.OpenTSDB)], "auth "+token+"\n"+s.Telnet), "AUTH_SUCCESS\r\n")
		} else {
			r := s.request(t, addresses[number%len(addresses)], strings.NewReplacer())
			r.SetBasicAuth("grafana", token)
			head, body = Exchange(t, transport, r)
		}
		return s.problem(head, body, s.CloseJSON), body
	}
	require.Equal(t, 490, replay(t, recordedFromOpenTSDB, check))
	require.Positive(t, replay(t, foundAgainstOpenTSDB, check))
}

// Telnet sends lines and then version, and returns the replies before the one to that.
func Telnet(tb testing.TB, address, lines string) (replies string) {
	tb.Helper()
	conn, err := net.Dial("tcp", address)
	require.NoError(tb, err)
	defer conn.Close()
	require.NoError(tb, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = conn.Write([]byte(lines + "version\nexit\n"))
	require.NoError(tb, err)
	for in := bufio.NewReader(conn); ; {
		line, err := in.ReadString('\n')
		if err != nil || strings.Contains(line, "built at revision") {
			return replies
		}
		replies += line
	}
}

// CloseJSON tells longs from doubles, and lets doubles differ by the order in which they were added up.
func (s *Step) CloseJSON(want, got string) bool {
	var values [2]any
	for i, text := range []string{want, got} {
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.UseNumber(); decoder.Decode(&values[i]) != nil || decoder.More() {
			return false
		}
		if list, ok := values[i].([]any); ok && s.Unordered {
			slices.SortStableFunc(list, func(a, b any) int { return strings.Compare(identity(a), identity(b)) })
		}
	}
	return s.close(values[0], values[1])
}

func identity(item any) string {
	if result, ok := item.(map[string]any); ok {
		return fmt.Sprint(result["metric"], result["tags"])
	}
	return fmt.Sprint(item)
}

func (s *Step) close(want, got any) bool {
	switch want := want.(type) {
	case json.Number:
		got, ok := got.(json.Number)
		a, _ := want.Float64()
		b, _ := got.Float64()
		doubles := strings.ContainsAny(string(want), ".eE") && strings.ContainsAny(string(got), ".eE")
		return ok && (want == got || (doubles && math.Abs(a-b) <= max(1e-12, 1e-9*math.Abs(a))))
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(want, got, s.close)
	case map[string]any:
		got, ok := got.(map[string]any)
		for _, key := range s.Ignore {
			delete(want, key)
			delete(got, key)
		}
		for key, value := range want {
			other, found := got[key]
			ok = ok && found && s.close(value, other)
		}
		return ok && len(want) == len(got)
	}
	return want == got
}
