package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExec(t *testing.T) {
	s, u := served(t)
	u.Write("1// c{} 5")
	file := filepath.Join(t.TempDir(), "a.mc2")
	require.NoError(t, os.WriteFile(file, []byte("\uFEFF[ $token 'c' {} 9 9 ] FETCH\r\n0 GET VALUES $n\r\n"), 0o600))
	require.Equal(t, "[\"a/b\",[5]]\n", s.run("exec", file, "--set", "n='a/b'"))
	s.fails("ERROR line #2", "exec", file)
	s.stdin = "1 3 <%\n  0 /\n%> FOR"
	s.fails("\nsee line 2, position 5 of the script", "exec")
	s.stdin = "$token CAPADD 'limits' CAPCHECK"
	require.Equal(t, "[true]\n", s.run("exec", "--token", s.run("token", "create", "--app=a", "--scope=read", "--capability=limits")))
	s.stdin, s.env["WEFT_TOKEN"] = "1 2 +", ""
	require.Equal(t, "[3]\n", s.run("exec"))
}

func TestThePromptKeepsItsStack(t *testing.T) {
	_, u := served(t)
	s := &session{client: u.Reader()}
	for _, step := range [][2]string{
		{"1 'a' // a comment", "2: 1\n1: \"a\"\n"}, {"'x' STORE <%", ""}, {"2 * %> 'twice' STORE", "1: 1\n"}, {"DROP DROP", "error"}, {"STOP", "error"},
		{"@twice $x", "2: 2\n1: \"a\"\n"}, {"CLEAR NEWGTS 1 NaN NaN NaN 7 ADDVALUE 'g' STORE", ""}, {"$g VALUES SYMBOLS SIZE", "2: [7]\n1: 4\n"},
	} {
		shown, err := s.turn(t.Context(), step[0])
		if err != nil {
			shown = "error"
		}
		require.Equal(t, step[1], shown, "%s: %v", step[0], err)
	}
	line, at, _ := completer([]string{"DUP", "SWAP", "SWAPALL", "SWITCH"})("1 SWA 2", 5, '\t')
	require.Equal(t, []any{"1 SWAP 2", 6}, []any{line, at})
}

func TestHelpKnowsFunctions(t *testing.T) {
	s := shell{T: t}
	require.Contains(t, s.run("help", "FETCH"), "→ LIST<GTS>")
	require.Contains(t, s.run("help", "-"), "// gives")
	require.Contains(t, s.run("help", "token", "create"), "--capability")
	require.Contains(t, s.run("help"), "standalone")
	require.Contains(t, s.run("help", "functions"), "weft help storage")
	require.Contains(t, s.run("help", "storage"), "FINDSETS")
	require.Regexp(t, `^bucketizer\.mean +Gives`, s.run("help", "hourly", "mean"))
	require.Contains(t, s.run("help", "group by"), "\nREDUCE ")
	require.Contains(t, s.run("help", "find", "gaps"), "TIMESPLIT ")
	s.fails("did you mean 1 h?", "help", "1h")
	s.fails("did you mean BUCKETCOUNT?", "help", "BUCKETCONT")
}
