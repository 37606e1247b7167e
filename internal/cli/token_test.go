package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/client"
)

func TestManagingTokens(t *testing.T) {
	t.Parallel()
	s, _ := served(t)
	// The name of a cluster's topics must not pass for that of a token.
	require.NoError(t, os.WriteFile(filepath.Join(s.env["WEFT_DIR"], settingsFile), []byte(`name = "weft"`), 0o600))
	create := func(args ...string) string {
		return strings.TrimSpace(s.run(append([]string{"token", "create", "--scope=read"}, args...)...))
	}
	offline := create("--app=other")
	require.Empty(t, s.describe("token", "inspect", offline).Name)
	made := create("--app=app", "--name=kiosk", "--label=site=a", "--dir", t.TempDir())
	s.fails("of another app", "token", "create", "--scope=read", "--app=other", "--url", s.env["WEFT_URL"])

	require.Equal(t, 2, strings.Count(s.run("token", "list"), "\n"), "the caller's own, and the one that the server made")
	var listed client.ListedToken
	require.NoError(t, json.Unmarshal([]byte(s.run("token", "list", "--label=site=a")), &listed))
	require.Equal(t, "kiosk", listed.Name)
	require.Nil(t, listed.LastUsed)

	s.fails("--name is empty", "token", "revoke", "--name=", "--label=site=a")
	s.fails("lacks a key or a value", "token", "revoke", "--label=site=")
	s.fails("either a token", "token", "revoke", made, "--name=kiosk")
	require.Empty(t, s.run("find", "--token", made))
	require.Contains(t, s.run("token", "revoke", "--name=kiosk"), "among them 1 listed token.")
	s.fails("Token revoked", "find", "--token", made)
}
