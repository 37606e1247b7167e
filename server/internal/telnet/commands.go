package telnet

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

const authFailed = "AUTH_FAIL\r"

// answer is a reply of the server's handler.
type answer struct{ api.Recorder }

// problem returns the message of an error.
func (a *answer) problem() string {
	var body struct{ Error struct{ Message string } }
	if json.Unmarshal(a.Body.Bytes(), &body) != nil {
		return strings.TrimSpace(a.Body.String())
	}
	return body.Error.Message
}

// call asks the server's handler, again and again while it says to come back later, and decodes what a 200 holds into v.
func (s *session) call(token, path string, body []byte, v any) *answer {
	for backoff := new(wait.Backoff); ; {
		a := s.attempt(token, path, body)
		if a.Status == http.StatusOK && json.Unmarshal(a.Body.Bytes(), v) != nil {
			a.Status = http.StatusBadGateway
		}
		if (a.Status < http.StatusInternalServerError && a.Status != http.StatusTooManyRequests) || !backoff.Sleep(s.serving) {
			return a
		}
	}
}

func (s *session) attempt(token, path string, body []byte) (a *answer) {
	a = &answer{api.Recorder{Status: http.StatusOK}}
	defer func() { // as net/http does for a handler that gives up a reply
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // that very value is what is thrown
			a.Status = http.StatusBadGateway
		} else if cause != nil {
			panic(cause)
		}
	}()
	r, _ := http.NewRequestWithContext(s.serving, http.MethodPost, path, bytes.NewReader(body)) // the paths are constants
	r.Header.Set("X-Warp10-Token", token)
	s.handler.ServeHTTP(a, r)
	return a
}

// store returns once the batch is durable, or can never be.
func (s *session) store() {
	if len(s.puts) == 0 {
		return
	}
	var outcome opentsdb.LinesReply
	switch a := s.call(s.token, opentsdb.LinesPath, s.puts, &outcome); a.Status {
	case http.StatusOK:
		for _, bad := range outcome.Errors {
			s.reply("put: %s", bad.Error)
		}
		if outcome.OverLimit != "" {
			s.reply("put: over limit: %s", outcome.OverLimit)
		}
	default:
		s.Dropped.Add(int64(bytes.Count(s.puts, []byte("\n"))))
		s.refused("put", a)
	}
	if s.puts = s.puts[:0]; cap(s.puts) > firstBuffer {
		s.puts = nil
	}
}

func (s *session) refused(command string, a *answer) {
	if a.Status == http.StatusForbidden {
		s.reply(authFailed)
	}
	s.reply("%s: %s", command, a.problem())
}

// command answers any line but a put that may be stored.
func (s *session) command(name, rest string) {
	var version map[string]string
	var stats []opentsdb.Stat
	switch {
	case name == "exit":
		s.closing = true
	case strings.HasSuffix(rest, " HTTP/1.1"):
		// A web page can pick a method that is not in upper case. The lines of its body must not run with the port's token.
		s.unknown(name)
		s.closing = true
	case name == "auth": // auth TOKEN, or auth USER TOKEN
		token := rest[strings.LastIndexAny(rest, " \t")+1:]
		if s.call(token, "/api/version", nil, &version).Status != http.StatusOK {
			s.reply(authFailed)
		} else {
			s.token = token
			s.reply("AUTH_SUCCESS\r")
		}
	case s.token == "":
		s.reply(authFailed)
	case name == "help":
		s.reply("available commands: auth exit help put stats version")
	case name == "version":
		if a := s.call(s.token, "/api/version", nil, &version); a.Status != http.StatusOK {
			s.refused(name, a)
		} else {
			s.reply("weft %s built at revision %s (%s)\nBuilt on %s", version["version"], version["short_revision"], version["repo_status"], version["timestamp"])
		}
	case name == "stats":
		if a := s.call(s.token, "/api/stats", nil, &stats); a.Status != http.StatusOK {
			s.refused(name, a)
		}
		for _, stat := range stats {
			var tags []string
			for _, key := range slices.Sorted(maps.Keys(stat.Tags)) {
				tags = append(tags, key+"="+stat.Tags[key])
			}
			s.reply("%s %d %s %s", stat.Metric, stat.Timestamp, stat.Value, strings.Join(tags, " "))
		}
	default:
		s.unknown(name)
	}
}
