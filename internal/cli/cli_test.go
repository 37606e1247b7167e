package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/keys"
)

// shell runs commands in an environment of its own.
type shell struct {
	*testing.T
	env   map[string]string
	stdin string
}

func (s shell) try(args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	p := Process{Stdin: strings.NewReader(s.stdin), Stdout: &out, Stderr: &errs, Getenv: func(name string) string { return s.env[name] }}
	status = p.Run(s.Context(), args)
	return out.String(), errs.String(), status
}

func (s shell) run(args ...string) string {
	s.Helper()
	out, errs, status := s.try(args...)
	require.Zero(s, status, errs)
	require.Empty(s, errs)
	return out
}

func (s shell) fails(phrase string, args ...string) {
	s.Helper()
	_, errs, status := s.try(args...)
	assert.Equal(s, 1, status, args)
	assert.Contains(s, errs, phrase)
}

func (s shell) describe(args ...string) (d client.Grant) {
	require.NoError(s, json.Unmarshal([]byte(s.run(args...)), &d))
	return d
}

// served returns a shell that has a server's address, its directory and a token for everything.
func served(t *testing.T, flags ...string) (shell, suite.User) {
	l := suite.Standalone(t, flags...)
	u := l.User(t, "app")
	return shell{T: t, env: map[string]string{"WEFT_URL": l.URL(), "WEFT_TOKEN": u.Token, "WEFT_DIR": l.Config.Dir}}, u
}

func TestReadingAndUpkeep(t *testing.T) {
	s, u := served(t)
	u.Write("-1// temp{room=a%20b}{unit=C} 20.5\n2// temp{room=a%20b} 21\n// door{} T")
	require.Equal(t, "2// temp{.app=app,room=a%20b} 21\n=-1// 20.5\n", s.run("fetch", "temp{room=a b}"))
	require.Equal(t, "2// temp{.app=app,room=a%20b} 21\n", s.run("fetch", "temp", "--count=1"))
	require.Equal(t, "-1// temp{.app=app,room=a%20b} 20.5\n", s.run("fetch", "temp", "--start=0", "--end=1", "--boundary-pre=1"))
	require.Regexp(t, `^\d+// door\{.app=app\} T\n$`, s.run("fetch", "temp", "door", "--timespan=PT1H"))
	require.Equal(t, "temp{.app=app,room=a%20b}{unit=C}\n", s.run("find", "~t.*", "--showattr"))
	require.Equal(t, 2, strings.Count(s.run("find"), "\n"))
	require.Empty(t, s.run("compact"))
	require.Regexp(t, `standalone +http\S+ +ready +\d+ +\d+ +4 +0 +0 +0 B +0 +encryption 0 of 0-0, token 0 of 0-0\n\n2 series in 4 partitions`, s.run("status"))

	s.fails("Invalid parameter start='yesterday'", "fetch", "temp", "--start=yesterday")
	s.fails("lacks the admin scope. (403 Forbidden)", "compact", "--token", u.Target.Token(t, "app", "read"))
	s.fails("no token", "status", "--token=")
	s.fails("see weft fetch --help", "fetch", "--nope")
	s.fails("unknown command", "token", "craete")
}

func TestTokens(t *testing.T) {
	s, u := served(t)
	token := s.run("token", "create", "--app=fleet", "--scope=read,write", "--label=site=a,b", "--label", "k=v", "--ttl=90d")
	require.Regexp(t, `^weft_[\w-]+\n$`, token)
	token = strings.TrimSpace(token)
	local := shell{T: t, env: map[string]string{"WEFT_DIR": s.env["WEFT_DIR"]}, stdin: token + "\n"}
	d := local.describe("token", "inspect")
	require.Equal(t, map[string]string{"site": "a,b", "k": "v"}, d.Labels)
	require.Equal(t, 90*24.0, d.Expires.Sub(d.Issued).Hours())
	require.Nil(t, d.Revoked)

	require.Equal(t, "Token "+d.ID+" is revoked.\n", s.run("token", "revoke", d.ID))
	require.True(t, *s.describe("token", "inspect", token).Revoked)
	s.fails("Token revoked", "find", "--token", token)
	s.fails("neither a token", "token", "revoke", "mistyped")

	s.env["WEFT_TOKEN"] = u.Target.Token(t, "ops", "admin")
	adopted := s.describe("token", "adopt", "old-warp-token", "--app=fleet", "--scope=read", "--ttl=1h")
	require.Equal(t, []string{"read"}, adopted.Scopes)
	require.NotNil(t, adopted.Expires)
	require.Empty(t, s.run("find", "--token=old-warp-token"))
	s.fails("grants no data", "token", "adopt", "other", "--app=fleet", "--scope=read", "--dir", t.TempDir())

	local.fails("give --app and --scope", "token", "create", "--app=a")
	local.fails("want one or more of read", "token", "create", "--app=a", "--scope=all")
	local.fails("is --dir right?", "token", "create", "--app=a", "--scope=read", "--dir", t.TempDir())
}

func TestAClientOverTLS(t *testing.T) {
	pem, err := suite.Certificate(t.TempDir())
	require.NoError(t, err)
	s, _ := served(t, "--tls-cert", pem, "--tls-key", pem)
	require.Contains(t, s.run("status", "--tls-ca", pem), "https://")
	s.fails("certificate", "status")
}

func TestSettings(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, keys.NewRing().Save(dir))
	s := shell{T: t, env: map[string]string{"WEFT_DIR": dir}}
	file := func(text string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, settingsFile), []byte(text), 0o600))
	}
	app := func(flags ...string) string {
		return s.describe("token", "inspect", strings.TrimSpace(s.run(append([]string{"token", "create"}, flags...)...))).App
	}
	const common = "\uFEFFapp = 'file'\r\nscope = ['read', 'write']\r\npack-deltas = 8\r\n[store]\r\nflush-age = '1m'\r\n"
	file(common)
	require.Equal(t, "file", app())
	file(common + "[token.create]\napp = 'table'")
	require.Equal(t, "table", app())
	s.env["WEFT_APP"] = "variable"
	require.Equal(t, "variable", app())
	require.Equal(t, "flag", app("--app=flag"))

	for text, phrase := range map[string]string{
		"flush_age = '1m'": `unknown key "flush_age"`, "[egress]\nflush-age = '1m'": `unknown key "egress.flush-age"`, "[stores]": "unknown table [stores]",
		"\nlisten = 127.0.0.1": "weft.toml, line 2", "flush-age = 10": `weft.toml: invalid argument "10" for "--flush-age"`,
		"pack-deltas = 1": "--pack-deltas 2 or more", "dir = 'x'": "dir cannot be set here",
	} {
		file(text)
		s.fails(phrase, "standalone", "--listen=127.0.0.1:0")
	}
	file("")
	s.fails("weft init records it", "store")
	s.env["WEFT_DEADLINE"] = "soon"
	s.fails("WEFT_DEADLINE", "standalone")
}

func TestEveryCommandHasHelp(t *testing.T) {
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		require.Contains(t, shell{T: t}.run(append(strings.Fields(cmd.CommandPath())[1:], "--help")...), cmd.CommandPath())
		require.NotEmpty(t, cmd.Short)
		cmd.Flags().VisitAll(func(f *pflag.Flag) { require.NotEmpty(t, f.Usage, f.Name) })
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(new(app).root())
	require.Regexp(t, `^weft \S+ go`, shell{T: t}.run("version"))
}
