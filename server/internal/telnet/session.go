package telnet

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	authFailed    = "AUTH_FAIL\r"
	authSucceeded = "AUTH_SUCCESS\r"
)

// session does the commands of one telnet connection. It is for one goroutine.
type session struct {
	// serving ends when it must give up.
	serving context.Context
	backend func() (Backend, error)
	dropped prometheus.Counter
	replies *replies

	token string
	// batch is the puts that have not been stored yet.
	batch   []byte
	closing bool
}

// takeAll does some whole lines, and returns once their puts are stored. It overwrites them.
func (s *session) takeAll(lines []byte) {
	s.batch = lines[:0] // a put is shorter in a batch than as it came, so the batch never overtakes the lines to come
	for line := range bytes.Lines(lines) {
		s.take(trimEnd(line))
	}
	s.storeBatch()
	s.batch = nil
}

// trimEnd drops the blanks and the line end that a line ends with.
func trimEnd(line []byte) []byte {
	if n := len(line); n > 1 && line[n-1] == '\n' && line[n-2] > ' ' { // as nearly all do
		return line[:n-1]
	}
	return bytes.TrimRight(line, " \t\r\n")
}

// take does a line. A put only joins the batch; anything else has the batch stored first.
func (s *session) take(line []byte) {
	command, rest := opentsdb.Word(line)
	if len(command) == 0 || s.closing {
		return
	}
	if string(command) == "put" && s.token != "" {
		s.put(rest)
		return
	}
	s.storeBatch()
	s.do(string(command), string(rest))
	s.replies.release()
}

func (s *session) put(point []byte) {
	if len(point) == 0 || point[0] == '#' { // which a batch would pass over
		s.storeBatch()
		s.replies.add("put: illegal argument: want metric, timestamp, value and at least one tag")
		return
	}
	s.batch = append(s.batch, point...)
	s.batch = append(s.batch, '\n')
}

// storeBatch returns once the batch is durable, or can never be.
func (s *session) storeBatch() {
	if len(s.batch) == 0 {
		return
	}
	var outcome service.PutOutcome
	err := s.retry(func(b Backend) (err error) {
		outcome, err = b.Ingress.PutLines(s.serving, s.token, s.batch)
		return err
	})
	if err != nil {
		s.dropped.Add(float64(bytes.Count(s.batch, []byte("\n"))))
		s.refused("put", err)
	}
	for _, refusal := range outcome.Refusals {
		s.replies.add("put: %s", refusal)
	}
	if outcome.OverLimit != "" {
		s.replies.add("put: over limit: %s", outcome.OverLimit)
	}

	s.batch = s.batch[:0]
}

// retry calls the backend until it succeeds, fails through the client's own fault, or the port stops serving.
// Telnet has no way to tell a client to send again.
func (s *session) retry(call func(Backend) error) error {
	var backoff wait.Backoff
	for {
		err := s.attempt(call)
		if err == nil || isClientsFault(err) || !backoff.Sleep(s.serving) {
			return err
		}
	}
}

func (s *session) attempt(call func(Backend) error) error {
	b, err := s.backend()
	if err != nil {
		return fault.Unavailable.Errorf("%w", err)
	}
	return call(b)
}

func isClientsFault(err error) bool {
	var kind fault.Kind
	errors.As(err, &kind)
	return kind == fault.Invalid || kind == fault.Forbidden || kind == fault.TooLarge
}

func (s *session) refused(command string, err error) {
	if errors.Is(err, fault.Forbidden) {
		s.replies.add(authFailed)
	}
	s.replies.add("%s: %s", command, err)
}

// do answers any line but a put that may be stored.
func (s *session) do(command, rest string) {
	switch {
	case command == "exit":
		s.closing = true
	case strings.HasSuffix(rest, " HTTP/1.1"):
		// A web page can pick a method that is not in upper case. The lines of its body must not run with the port's token.
		s.unknown(command)
		s.closing = true
	case command == "auth":
		s.auth(rest)
	case s.token == "":
		s.replies.add(authFailed)
	case command == "help":
		s.replies.add("available commands: auth exit help put stats version")
	case command == "version":
		s.version()
	case command == "stats":
		s.stats()
	default:
		s.unknown(command)
	}
}

func (s *session) unknown(command string) {
	s.replies.add("unknown command: %s.  Try `help'.", gts.Excerpt(command))
}

// admit checks that a token is good for anything.
func (s *session) admit(b Backend, token string) error {
	_, err := b.Guard.Admit(s.serving, token, auth.AnyScope)
	return err
}

// auth takes TOKEN or USER TOKEN.
func (s *session) auth(arguments string) {
	token := arguments[strings.LastIndexAny(arguments, " \t")+1:]
	if err := s.retry(func(b Backend) error { return s.admit(b, token) }); err != nil {
		s.replies.add(authFailed)
		return
	}
	s.token = token
	s.replies.add(authSucceeded)
}

func (s *session) version() {
	if err := s.retry(func(b Backend) error { return s.admit(b, s.token) }); err != nil {
		s.refused("version", err)
		return
	}
	v := opentsdb.Version()
	s.replies.add("weft %s built at revision %s (%s)\nBuilt on %s", v["version"], v["short_revision"], v["repo_status"], v["timestamp"])
}

func (s *session) stats() {
	var stats []opentsdb.Stat
	err := s.retry(func(b Backend) error {
		err := s.admit(b, s.token)
		if err != nil {
			return err
		}
		stats, err = opentsdb.Stats(b.Metrics)
		return err
	})
	if err != nil {
		s.refused("stats", err)
		return
	}
	for _, stat := range stats {
		var tags []string
		for _, key := range slices.Sorted(maps.Keys(stat.Tags)) {
			tags = append(tags, key+"="+stat.Tags[key])
		}
		s.replies.add("%s %d %s %s", stat.Metric, stat.Timestamp, stat.Value, strings.Join(tags, " "))
	}
}
