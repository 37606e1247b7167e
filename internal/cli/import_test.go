package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/gts"
)

func TestImportReadsFilesAsTheyAreSaved(t *testing.T) {
	t.Parallel()
	s, u := served(t)
	const clean = "m 1700000010 0.1 city=Zürich\nm 1700000000250 9007199254740993 city=Zürich\nput 5 1 k=v\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain": clean, "gzipped": string(suite.Gzip(t, []byte(clean))), "UTF-16": wide, "with put": "put " + strings.ReplaceAll(clean[:len(clean)-1], "\n", "\nput "),
		"messy": "\uFEFF# exported\r\n\r\n" + strings.NewReplacer(" ", " \t", "\n", " \r\n\r\n").Replace(clean),
	} {
		path := filepath.Join(t.TempDir(), "points")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		s.stdin = text
		_, errs, status := s.try("import", path, "-")
		require.Zero(t, status, name)
		require.Regexp(t, "^3 points are there more than once.*\nm{city=Z%C3%BCrich} +2 numbers .*\nput{k=v} +1 long .*\n3 points stored, 0 lines left out.\n$", errs, name)
		require.Equal(t, "1700000010000000// m{.app=app,city=Z%C3%BCrich} 0.1\n=1700000000250000// 9007199254740993\n5000000// put{.app=app,k=v} 1\n", u.Fetch("m{} put{}"), name)
		u.Delete("~.*{}", gts.AllTime())
	}
}

func TestImportNamesABadLine(t *testing.T) {
	t.Parallel()
	s, u := served(t)
	var lines strings.Builder
	for i := 1; i <= 25_000; i++ {
		fmt.Fprintf(&lines, "m %d 1 k=v\n\n", i)
	}
	s.stdin = strings.Replace(lines.String(), "m 12000 1 ", "m 12000 1,5 ", 1)
	s.fails(`standard input, line 23999: invalid value: Unable to parse value to a number: "1,5"`, "import", "-")
	require.Empty(t, u.Find("m{}"))
	for _, unchecked := range []string{"--keep-last=false", "--keep-last"} {
		require.Regexp(t, "m{k=v} +24,999 longs .*\n24,999 points stored, 1 lines left out.", s.imports("-", "--skip-errors", unchecked))
	}

	s.stdin = string(suite.Gzip(t, []byte(lines.String())))[:20_000]
	s.fails("unexpected EOF", "import", "-")
	s.stdin = ""
	s.fails("no point was found", "import", "-")
	s.fails("no such file", "import", "absent.txt")
}

func TestMkmetric(t *testing.T) {
	t.Parallel()
	s, u := served(t, "--opentsdb-strict")
	require.Equal(t, "a: registered\nb: registered\na: exists already\n", s.run("mkmetric", "a", "b", "a"))
	s.fails("illegal character", "mkmetric", "a b")
	u.Put("b 1 1 k=v")
}
