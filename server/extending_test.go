package server_test

import (
	"encoding/base64"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
)

func writeFile(t *testing.T, dir, name, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
}

func TestMacroFiles(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	dir := filepath.Join(root, "macros")
	writeFile(t, root, "outside.mc2", "<% 1 %>")
	for name, text := range map[string]string{
		"units/double": "\uFEFF<% 2 * %>\r\n", "four": "<% @units/double @units/double %>", "secret": "<% <% 'hush' %> %>", "two": "<% %> 1", "self": "@self <% %>",
		"set": "<% 'k' MACROCONFIG %>", "shared": "[] 'seen' STORE <% !$seen 1 +! SIZE %>",
	} {
		writeFile(t, dir, name+".mc2", text)
	}
	repository := httptest.NewServer(http.FileServerFS(fstest.MapFS{"m/far.mc2": {Data: []byte("<% 'far' %>")}}))
	defer repository.Close()
	l := suite.Standalone(t, "--macro-dir", dir, "--macro-config=k@set=a=b", "--macro-repositories", repository.URL+"/m")
	u := l.User(t, "app")
	require.Equal(t, "[12]", u.Exec("3 @four"))
	writeFile(t, dir, "units/double.mc2", "<% 3 * %>")
	require.Equal(t, "[27]", u.Exec("3 @four"))
	require.NotContains(t, u.Exec("@secret"), "hush")
	require.Equal(t, []string{"[2,1]", "[1]"}, []string{u.Exec("@shared @shared"), u.Exec("@shared")})
	require.Equal(t, `["a=b"]`, u.Exec("@set"))
	u.ExecFails("@two", "one macro and nothing else")
	u.ExecFails("@self", "needs itself")
	u.ExecFails("@../outside", "../outside")

	require.Equal(t, `["far"]`, u.Exec("@far"))
	u.ExecFails("WFOFF @far", "far")
	u.With("").ExecFails("@far", "needs a valid token")
}

func TestCall(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	dir := filepath.Join(root, "programs")
	const echo = "#!/bin/sh\necho 2\nn=0\nwhile read -r line; do n=$((n+1)); case $line in hang) read -r line;; quit) exit;; bad) echo ' no%20good';; *) echo \"$n+$line\";; esac; done\n"
	writeFile(t, dir, "echo", echo)
	writeFile(t, dir, "mute", "#!/bin/sh\necho no module >&2\necho hello\n")
	writeFile(t, root, "outside", echo)
	suite.Standalone(t).User(t, "app").ExecFails("'' 'echo' CALL", "--call-dir")
	u := capable(t, suite.Standalone(t, "--call-dir", dir), "call", "")
	require.Equal(t, `["1 $(id) +\u00E9\n"]`, u.Exec("$token CAPADD '$(id) +é%0A' 'echo' CALL"))
	require.Equal(t, `["2 b","1 a"]`, u.Exec("$token CAPADD 'a' 'echo' CALL 'b' 'echo' CALL"), "two processes take turns, and last")
	u.ExecFails("$token CAPADD 'bad' 'echo' CALL", "no good")
	u.ExecFails("$token CAPADD 'quit' 'echo' CALL", "without an answer")
	u.ExecFails("$token CAPADD <% 'hang' 'echo' CALL %> 50 ms TIMEBOX", "time box")
	require.Equal(t, `["1 b","1 a"]`, u.Exec("$token CAPADD 'a' 'echo' CALL 'b' 'echo' CALL"), "both were replaced")
	u.ExecFails("$token CAPADD '' 'mute' CALL", `how many copies of it may run, such as 1; its standard error is "no module\n"`)
	u.ExecFails("$token CAPADD '' '../outside' CALL", "no program")
	u.With("").ExecFails("'' 'echo' CALL", "needs the capability")

	writeFile(t, root, "new", "#!/bin/sh\necho 1\nwhile read -r line; do echo new; done\n")
	require.NoError(t, os.Chtimes(filepath.Join(root, "new"), time.Time{}, time.Now().Add(time.Hour)))
	require.NoError(t, os.Rename(filepath.Join(root, "new"), filepath.Join(dir, "echo")))
	require.Equal(t, `["new"]`, u.Exec("$token CAPADD '' 'echo' CALL"))
}

func TestRexec(t *testing.T) {
	t.Parallel()
	far := suite.Standalone(t)
	redirect := httptest.NewServer(http.RedirectHandler(far.URL()+"/api/v0/exec", http.StatusTemporaryRedirect))
	defer redirect.Close()
	near := suite.Standalone(t, "--rexec-hosts", far.Address()+","+redirect.Listener.Addr().String())
	u, address := capable(t, near, "rexec", ""), " '"+far.URL()+"/api/v0/exec' "
	require.Equal(t, `[{"k":[1.0]},3,0]`, u.Exec("$token CAPADD 0 '1 2 + { %27k%27 [ 1.0 ] }'"+address+"REXEC"))
	require.Equal(t, "[[7]]", u.Exec("$token CAPADD <% NEWGTS 1 NaN NaN NaN 7 ADDVALUE %>"+address+"REXECZ VALUES"))
	u.ExecFails("$token CAPADD '1 0 /'"+address+"REXEC", "failed on the other server")
	u.ExecFails("$token CAPADD '1' '"+near.URL()+"/api/v0/exec' REXEC", "--rexec-hosts")
	u.ExecFails("$token CAPADD '1' '"+redirect.URL+"' REXEC", "307")
	u.With("").ExecFails("'1'"+address+"REXEC", "needs the capability")
}

func TestScheduledScripts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "test/daily/lost.mc2", "1")
	writeFile(t, dir, "test/100ms/once.mc2", "1 h RUNNERIN $runner.nonce RUNNERNONCE NOW <= ASSERT $runner.execution.count 0 == ASSERT FAIL")
	l := suite.Standalone(t, "--schedule-dir", dir)
	suite.Schedule(l.User(t, "app"), dir)()
	require.Contains(t, l.Logs(), "named for a period")
	require.Contains(t, l.Logs(), "function=FAIL")
	require.Equal(t, 1, strings.Count(l.Logs(), "once.mc2"))
}

func example(t *testing.T, name string) string {
	text, err := os.ReadFile("../examples/" + name)
	require.NoError(t, err)
	return string(text)
}

func TestTheHeatMapExample(t *testing.T) {
	t.Parallel()
	u := suite.Standalone(t).User(t, "app")
	u.Exec(example(t, "heatmap/flights.mc2"))
	_, data, _ := strings.Cut(strings.Trim(u.Exec(example(t, "heatmap/heatmap.mc2")), `[]"`), ",")
	picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	require.NoError(t, err)
	red := func(lat, lon float64) uint32 {
		r, _, _, _ := picture.At(int((lon+6)*4)*8+4, int((54.5-lat)*5)*8+4).RGBA()
		return r >> 8
	}
	require.Equal(t, []uint32{255, 0x10}, []uint32{red(49, 2.5), red(54, -5)}, "Paris is hot, and nothing flies over the Irish Sea")
}

func TestThePythonExample(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") == "" {
		t.Skip("python3 is not installed")
	}
	u := capable(t, suite.Standalone(t, "--call-dir=../examples/call"), "call", "")
	require.Equal(t, "[585]", u.Exec(example(t, "call/forecast.mc2")+" 10 * ROUND"))
	u.ExecFails("$token CAPADD '{}' 'trend.py' CALL", "required")
}
