package server

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// namedProblems bounds the problems that one part of a server can have named, since they travel in every heartbeat.
const namedProblems = 20

// severity is what a problem does to /ready. No problem keeps a server from starting, or the other daemons from calling it.
type severity int

const (
	// major is for storage that fails some requests: /ready answers 503.
	major severity = iota
	// minor is for what leaves requests unharmed: /ready names it, and answers 200.
	minor
)

// problemSource is a part of a server that can have something wrong while the server goes on serving.
type problemSource struct {
	severity severity
	list     func() []error
}

// report has /ready and the status name what list returns. It is called often and from many goroutines, so it must answer
// from memory. Its errors must hold no name of an app or a series, since /ready needs no token.
func (r *roles) report(s severity, list func() []error) {
	r.sources = append(r.sources, problemSource{severity: s, list: list})
}

// problemsOf returns the problems of one severity, each once and on one line.
func (r *roles) problemsOf(s severity) []string {
	var lines []string
	for _, source := range r.sources {
		if source.severity != s {
			continue
		}
		for _, line := range describeProblems(source.list()) {
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// problems returns all that is wrong, the worst first.
func (r *roles) problems() []string { return slices.Concat(r.problemsOf(major), r.problemsOf(minor)) }

func describeProblems(problems []error) []string {
	var lines []string
	for _, problem := range problems[:min(len(problems), namedProblems)] {
		lines = append(lines, strings.ReplaceAll(problem.Error(), "\n", "; "))
	}
	if more := len(problems) - namedProblems; more > 0 {
		lines = append(lines, fmt.Sprintf("%d more problems like this one: %s", more, lines[0]))
	}
	return lines
}

// health is a server's state at one moment.
type health struct {
	// unable says why it cannot serve, or is nil.
	unable       error
	major, minor []string
}

func (s *Server) health() health {
	h := health{unable: s.ready()}
	if r := s.serving.Load(); r != nil {
		h.major = r.problemsOf(major)
		h.minor = r.problemsOf(minor)
	} else if s.disk != nil { // the table may wait for space to open
		h.major = describeProblems(s.disk.Problems())
	}
	return h
}

// sound reports whether the server can serve, and has no major problem.
func (h health) sound() bool { return h.unable == nil && len(h.major) == 0 }

// serveReady answers /ready. The first line is "ready" or the reason for a 503, and each other line is a problem.
// With the parameter "serving", only a server that cannot serve answers 503.
func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	h := s.health()
	lines := slices.Concat(h.major, h.minor)
	switch {
	case h.unable != nil:
		refuse(w, strings.Join(slices.Insert(lines, 0, h.unable.Error()), "\n"))
	case !h.sound() && !r.URL.Query().Has("serving"):
		refuse(w, strings.Join(lines, "\n"))
	default:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = fmt.Fprintln(w, strings.Join(slices.Insert(lines, 0, "ready"), "\n"))
	}
}

func refuse(w http.ResponseWriter, reason string) {
	w.Header().Set("Retry-After", "1")
	http.Error(w, reason, http.StatusServiceUnavailable)
}
