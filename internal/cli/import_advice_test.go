package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

// suggested returns the flags in a message that can be pasted, as a shell would pass them on.
func suggested(message string) (flags []string) {
	for _, flag := range regexp.MustCompile(`(?:--header-line=\d+ )?--[a-z-]+=(?:'[^']*'|[^\s]*[^\s,.])|--keep-last`).FindAllString(message, -1) {
		flags = append(flags, strings.ReplaceAll(flag, "'", ""))
	}
	return flags
}

func TestFollowingAdviceGivesTheRightPoints(t *testing.T) {
	t.Parallel()
	s, u := served(t)
	day := func(header, format string, rows int) string {
		for i := range rows {
			header += fmt.Sprintf("\n"+format, i)
		}
		return header
	}
	for _, c := range []struct {
		files []string
		// wants has a regular expression for the export after following each of the suggested flags.
		wants []string
	}{
		{[]string{"d,a\n03.04.2026,1"}, []string{"2026-04-03T00:00:00Z,a,1", "2026-03-04T00:00:00Z,a,1"}},
		{[]string{"d,a\n26-03-08,1"}, []string{"2008-03-26T00:00:00Z,a,1", "2026-03-08T00:00:00Z,a,1"}},
		{[]string{"time;a\n2026-01-01;1.234"}, []string{".*,a,1.234", ".*,a,1234"}},
		{[]string{"time;a\n2026-01-01;101,102,103"}, []string{`.*,a,"'101,102,103"`, ".*,a,101102103"}},
		{[]string{"time;a\n2026-01-01;0056,1"}, []string{`.*,a,"'0056,1"`, ".*,a,56.1"}},
		{[]string{"time,Air temp\n2026-01-01,21 °C"}, []string{".*,air temp,21", ".*,air temp,21 °C"}},
		{[]string{"time,a\n2026-01-01,1\n2026-01-02,no echo"}, []string{".*,a,1", ".*,a,1\n.*,a,no echo"}},
		{[]string{"time;a\n2026-01-01;1,2\n2026-01-02;1,2,3\n2026-01-03;7"}, []string{`.*"'1,2"\n.*"1,2,3"\n.*'7`}},
		{[]string{"time,a\n2026-01-01,Z\xfcrich"}, []string{".*,a,Zürich"}},
		{[]string{"time (EST),a\n2026-07-01 12:00,1"}, []string{"2026-07-01T17:00:00Z,a,1", "2026-07-01T16:00:00Z,a,1"}},
		{[]string{"time,a\n2026-07-01 12:00 MESZ,1"}, []string{"2026-07-01T10:00:00Z,a,1"}},
		{[]string{"timezone,utc_offset_seconds\nEurope/Paris,7200\n\ntime,a\n2026-01-01 12:00,1"}, []string{"2026-01-01T11:00:00Z,a,1", "2026-01-01T10:00:00Z,a,1"}},
		{[]string{"time (Europe/Paris),a\n2026-10-25 02:00,1\n2026-10-25 02:00,2"}, []string{"2026-10-25T00:00:00Z,a,1\n2026-10-25T01:00:00Z,a,2"}},
		{[]string{"date,a\n2026011309,1"}, []string{"2026-01-13T09:00:00Z,a,1", "2034-03-15T04:55:09Z,a,1"}},
		{[]string{"date,a\n2024,1"}, []string{"2024-01-01T00:00:00Z,a,1"}},
		{[]string{"date,a\n202602,1"}, []string{"2026-02-01T00:00:00Z,a,1"}},
		{[]string{"time,a\n46023.5,1"}, []string{"2026-01-01T12:00:00Z,a,1"}},
		{[]string{"x,y\n1767225600,1767312000"}, []string{"2026-01-01T00:00:00Z,y,1767312000", "2026-01-02T00:00:00Z,x,1767225600"}},
		{[]string{"date,time,a\n2026-01-01,9,1"}, []string{"2026-01-01T09:00:00Z,a,1", "2026-01-01T00:00:00Z,a,1\n.*,time,9"}},
		{[]string{day("date,x,a", "2026-01-01,%[1]d,%[1]d.5", 24)}, []string{"(.*\n){23}2026-01-01T23:00:00Z,a,23.5"}},
		{[]string{day("time,ms,a", "2026-01-01 12:00:00,%[1]d00,%[1]d.5", 10)}, []string{"(.*\n){8}2026-01-01T12:00:00.9Z,a,9.5\n2026-01-01T12:00:00Z,a,0.5"}},
		{[]string{"time,depth,a\n2026-01-01,0,1.5\n2026-01-01,50,2.5"}, []string{".*,a,1.5,0\n.*,a,2.5,50"}},
		{[]string{"date,h,a\n2026-01-01,0,1.5\n2026-01-01,5,2.5"}, []string{".*T00:00:00Z,a,1.5\n.*T05:00:00Z,a,2.5", ".*,a,1.5,0\n.*,a,2.5,5"}},
		{[]string{"time;a\n2026-01-01;5,5\n2026-01-02;192.168.100.201"}, []string{`.*,a,"'5,5"\n.*,a,'192.168.100.201`, ".*,a,5.5\n.*,a,192168100201.0"}},
		{[]string{"time,a\n2026-01-01,1\n2026-01-01,2"}, []string{".*,a,2"}},
		{[]string{"time,a\n2026-01-01,1", "time,a\n2026-01-01,2"}, []string{".*,a,1,0\n.*,a,2,1", ".*,a,2"}},
		{[]string{"Pond\ntime,\"a, x\",\"a, x\"\n,°C,°C\n2026-01-01,1,2"}, []string{`.*,"a, x °c 2",2\n.*,"a, x °c",1`}},
		{[]string{"m a=1i 1767225600000"}, []string{"2026-01-01T00:00:00Z,m.a,1"}},
	} {
		args := []string{"import"}
		for i, text := range c.files {
			path := filepath.Join(t.TempDir(), fmt.Sprint(i))
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			args = append(args, path)
		}
		_, message, status := s.try(args...)
		require.NotZero(t, status, c.files)
		require.Empty(t, u.Find("~.*{}"))
		flags := suggested(message)
		require.Len(t, flags, len(c.wants), message)
		for i, flag := range flags {
			s.imports(append(args[1:], strings.Split(strings.ReplaceAll(flag, " --", "\n--"), "\n")...)...)
			rows := strings.Split(strings.TrimSpace(strings.ReplaceAll(s.run("export", "~.*{}"), ",,,", "")), "\n")[1:]
			slices.Sort(rows)
			require.Regexp(t, "^"+c.wants[i]+"$", strings.Join(rows, "\n"), "%s after %s", flag, message)
			u.Delete("~.*{}", gts.AllTime())
		}
	}
}

func TestMissingTakesSeveralMarks(t *testing.T) {
	t.Parallel()
	s := shell{T: t, stdin: "time;a\n2026-01-01;-999,0\n2026-01-02;M\n2026-01-03;9,9\n2026-01-04;1,5\n"}
	require.Contains(t, s.imports("-", "--dry-run", "--missing=-999,M", "--missing=9,9"), "3 cells stand for a missing value")
}

func TestImportListsTheSeriesAndCountsWhatWasKept(t *testing.T) {
	t.Parallel()
	s, _ := served(t)
	s.stdin = "time,room,a,b\n2026-01-01,x,1,?\n2026-01-01,x,1,?\n2026-01-02,x,2,oops\n2026-01-02,x,3,0.5\n"
	require.Equal(t, `standard input: 2 cells stand for a missing value ("?").
1 point is there more than once, and counted once.
1 point is replaced by a later one of the same series and time.
standard input, line 4: column "b": "oops" has not the type of the other values; give --missing=oops if it stands for no value, or --column=b=mixed to store it
a{room=x}  2 longs   from 2026-01-01T00:00:00Z to 2026-01-02T00:00:00Z
b{room=x}  1 double  from 2026-01-02T00:00:00Z to 2026-01-02T00:00:00Z
Lines with a bad cell, whose other cells are stored: 1.
3 points stored, 0 lines left out.
`, s.imports("-", "--keep-last", "--skip-errors"))
}
