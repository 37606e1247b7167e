package server_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/gts"
)

// capable returns a user of the app "app" whose token has one capability.
func capable(t *testing.T, l *suite.Local, name, value string) suite.User {
	grant, err := auth.NewGrant("app", []auth.Scope{auth.Read}, nil, 0)
	require.NoError(t, err)
	grant.Capabilities = gts.Labels{{Key: name, Value: value}}
	return l.User(t, "app").With(grant.Token(l.Ring))
}

const answering = "#!/bin/sh\necho 1\nwhile read -r line; do echo ok; done\n"

func TestCallAndRexecNeedACapability(t *testing.T) {
	t.Parallel()
	programs, macros := t.TempDir(), t.TempDir()
	writeFile(t, programs, "model", answering)
	writeFile(t, macros, "early.mc2", "'' 'model' CALL 'answer' STORE <% !$answer %>")
	far := suite.Standalone(t)
	l := suite.Standalone(t, "--call-dir", programs, "--macro-dir", macros, "--rexec-hosts", far.Address())
	device := l.User(t, "app").With(l.Token(t, "other", "write"))

	for _, c := range []struct{ script, capability, target, other string }{
		{"'' 'model' CALL", "call", "model", "rexec"},
		{"@early", "call", "model", "rexec"},
		{`'"ok"' '` + far.URL() + "/api/v0/exec' REXEC", "rexec", far.Address(), "call"},
		{`'"ok"' '` + far.URL() + "/api/v0/exec' REXECZ", "rexec", far.Address(), "call"},
	} {
		script := "$token CAPADD " + c.script
		device.ExecFails(script, "needs the capability "+c.capability)
		capable(t, l, c.other, "").ExecFails(script, "needs the capability "+c.capability)
		capable(t, l, c.capability, "unrelated").ExecFails(script, "does not list")
		assert.Equal(t, `["ok"]`, capable(t, l, c.capability, "").Exec(script))
		assert.Equal(t, `["ok"]`, capable(t, l, c.capability, "unrelated,"+c.target).Exec(script))
	}
}

func TestAScheduledScriptMayCall(t *testing.T) {
	t.Parallel()
	programs, schedule := t.TempDir(), t.TempDir()
	writeFile(t, programs, "model", answering)
	u := suite.Standalone(t, "--call-dir", programs, "--schedule-dir", schedule).User(t, "app")
	writeFile(t, schedule, "a/100ms/job.mc2", "NEWGTS 'c' RENAME 1 NaN NaN NaN '' 'model' CALL ADDVALUE '"+u.Token+"' UPDATE")
	suite.Eventually(t, func() bool { return u.Fetch("c{}") == "1// c{.app=app} 'ok'\n" })
}

func TestAFailingScheduledScriptLogsNoData(t *testing.T) {
	t.Parallel()
	schedule := t.TempDir()
	l := suite.Standalone(t, "--schedule-dir", schedule)
	u := l.User(t, "app")
	u.Write("1// c{user=Alice} 1")
	label := "[ '" + u.Token + "' 'c' {} ] FIND 0 GET LABELS 'user' GET "
	scripts := map[string]string{
		"token":   "\n'" + u.Token + "' SQRT",
		"message": label + "MSGFAIL",
		"section": label + "SECTION FAIL",
		"eval":    label + "EVAL",
		"refused": "[ 'weft_forged' 'c' {} ] FIND",
	}
	for name, script := range scripts {
		writeFile(t, schedule, "a/100ms/"+name+".mc2", script)
	}
	for name := range scripts {
		suite.Eventually(t, func() bool { return strings.Contains(l.Logs(), "script=a/100ms/"+name+".mc2") })
	}
	assert.NotContains(t, l.Logs(), "Alice")
	assert.NotContains(t, l.Logs(), u.Token[:20])
	assert.Regexp(t, `token.mc2 line=2 position=\d+ function=SQRT`, l.Logs())
	assert.Regexp(t, `refused.mc2 .* cause=forbidden`, l.Logs())
}

func TestThePortLendsItsTokenToNoWebPage(t *testing.T) {
	t.Parallel()
	l, u, _ := openPort(t)
	port := "http://" + l.OpenTSDB[0]
	rebound := map[string]string{"Host": "page.example:4242", "Connection": "keep-alive"}
	assert.Equal(t, http.StatusForbidden, suite.StatusOf(t, http.MethodGet, port+"/api/suggest?type=metrics", "", rebound))
	const point = `{"metric":"m","timestamp":1,"value":1,"tags":{"k":"v"}}`
	assert.Equal(t, http.StatusNoContent, suite.StatusOf(t, http.MethodPost, port+"/api/put", point, rebound),
		"a collector may use any name, as a browser's POST has an Origin")

	// A method in lower case makes a request look like telnet.
	conn := dialPort(t, l)
	_, err := io.WriteString(conn, "x / HTTP/1.1\r\nHost: page.example\r\n\r\nput page 1 1 k=v\nexit\n")
	require.NoError(t, err)
	_, err = io.ReadAll(conn)
	require.NoError(t, err)
	assert.Empty(t, u.Find("page{}"))
}
