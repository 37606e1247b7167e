package client

import (
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// answer is a reply, or with err the failure to get one.
type answer struct {
	status int
	text   string
	err    error
}

// script is a transport that gives its answers in turn, and the last again and again.
type script struct {
	answers []answer
	asked   int
}

func (s *script) RoundTrip(*http.Request) (*http.Response, error) {
	a := s.answers[min(s.asked, len(s.answers)-1)]
	s.asked++
	if a.err != nil {
		return nil, a.err
	}
	return &http.Response{StatusCode: a.status, Body: io.NopCloser(strings.NewReader(a.text))}, nil
}

func answering(answers ...answer) (*Client, *script) {
	s := &script{answers: answers}
	return &Client{URL: "http://weft.invalid", HTTP: &http.Client{Transport: s}}, s
}

func TestWhichFailuresEachWriteWaitsOut(t *testing.T) {
	busy := answer{status: http.StatusServiceUnavailable}
	full := answer{status: http.StatusTooManyRequests, text: "Monthly Active Data Streams"}
	refused := answer{err: syscall.ECONNREFUSED}
	for name, c := range map[string]struct {
		failures         []answer
		update, putLines bool
	}{
		"busy":               {failures: []answer{busy}, update: true, putLines: true},
		"over the rate":      {failures: []answer{{status: http.StatusTooManyRequests}}, update: true, putLines: true},
		"too many series":    {failures: []answer{full}, putLines: true},
		"a proxy's failure":  {failures: []answer{{status: http.StatusBadGateway}}, update: true},
		"dropped":            {failures: []answer{{err: syscall.ECONNRESET}}, update: true},
		"restarting":         {failures: []answer{busy, refused}, update: true},
		"the wrong address":  {failures: []answer{refused}},
		"the caller's fault": {failures: []answer{{status: http.StatusBadRequest}}},
	} {
		synctest.Test(t, func(t *testing.T) {
			answers := append(c.failures, answer{status: http.StatusOK, text: "{}"})
			client, _ := answering(answers...)
			require.Equal(t, c.update, client.UpdatePatiently(t.Context(), nil) == nil, name)
			client, _ = answering(answers...)
			_, err := client.PutLines(t.Context(), nil)
			require.Equal(t, c.putLines, err == nil, name)
		})
	}
}

func TestPatienceEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := answering(answer{status: http.StatusServiceUnavailable})
		began := time.Now()
		require.Equal(t, http.StatusServiceUnavailable, statusOf(client.UpdatePatiently(t.Context(), nil)))
		require.WithinDuration(t, began.Add(outagePatience), time.Now(), 5*time.Second)
	})
}

func TestAnErasureWithoutAnAnswerIsSettled(t *testing.T) {
	lost := answer{err: io.EOF}
	for name, c := range map[string]struct {
		answers  []answer
		outcome  string
		recorded bool
	}{
		"never sent": {answers: []answer{{err: &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}}}, outcome: "nothing was erased"},
		"withdrawn":  {answers: []answer{lost, {status: http.StatusOK, text: "{}"}}, outcome: "nothing was erased"},
		"recorded":   {answers: []answer{lost, {status: http.StatusConflict}, lost}, outcome: "is recorded", recorded: true},
		"still down": {answers: []answer{lost, lost}, outcome: "it is not known"},
	} {
		client, s := answering(c.answers...)
		r, err := client.Erase(t.Context(), ErasureRequest{Selector: "c{}"})
		var unanswered *Unanswered
		require.ErrorAs(t, err, &unanswered, name)
		require.Contains(t, unanswered.Outcome, c.outcome, name)
		require.Equal(t, c.recorded, r.ID != "", name)
		require.Equal(t, len(c.answers), s.asked, name)
	}
}

func TestAwaitPurgedWaitsOutAnOutageAndShowsEachStateOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := func(state State) answer {
			return answer{status: http.StatusOK, text: `{"state":"` + string(state) + `"}`}
		}
		client, _ := answering(in(Hidden), answer{status: http.StatusServiceUnavailable}, in(Removed), in(Removed), in(Purged))
		var shown []State
		_, err := client.AwaitPurged(t.Context(), Receipt{State: Hidden}, func(r Receipt) { shown = append(shown, r.State) })
		require.NoError(t, err)
		require.Equal(t, []State{Hidden, Removed, Purged}, shown)
	})
}
