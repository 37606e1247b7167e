package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReadyNamesEveryProblem(t *testing.T) {
	t.Parallel()
	var unable error
	var storage, scripts []error
	r := &roles{checks: []func() error{func() error { return unable }}}
	r.report(minor, func() []error { return scripts })
	r.report(major, func() []error { return storage })
	r.report(major, func() []error { return storage })
	s := new(Server)
	s.serving.Store(r)
	answers := func(path string, status int, body string) {
		t.Helper()
		reply := httptest.NewRecorder()
		s.route(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), nil)
		require.Equal(t, body, reply.Body.String())
		require.Equal(t, status, reply.Code)
	}
	answers("/ready", http.StatusOK, "ready\n")

	scripts = []error{errors.New("a script fails")}
	answers("/ready", http.StatusOK, "ready\na script fails\n")

	storage = []error{errors.Join(errors.New("full"), errors.New("quite")), errors.New("damaged")}
	answers("/ready", http.StatusServiceUnavailable, "full; quite\ndamaged\na script fails\n")
	answers("/ready?serving", http.StatusOK, "ready\nfull; quite\ndamaged\na script fails\n")
	require.NoError(t, r.ready())

	unable = errors.New("loading")
	answers("/ready?serving", http.StatusServiceUnavailable, "loading\nfull; quite\ndamaged\na script fails\n")
}

func TestAFloodOfProblemsIsCounted(t *testing.T) {
	t.Parallel()
	var problems []error
	for i := range namedProblems + 5 {
		problems = append(problems, fmt.Errorf("problem %d", i))
	}
	lines := describeProblems(problems)
	require.Len(t, lines, namedProblems+1)
	require.Equal(t, "5 more problems like this one: problem 0", lines[namedProblems])
}
