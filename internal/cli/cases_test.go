package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/receipt"
)

const twoCases = `{"ref": "DSR/7", "selectors": [
  {"selector": "~.*{driver=7}"},
  {"selector": "speed{car=12}", "ranges": [{"start": 2, "end": 3}]}
]}
{"ref": "DSR-8", "selector": "~.*{driver=8}"}
`

func fileWith(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "cases.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAFileOfCasesIsExportedAndErased(t *testing.T) {
	t.Parallel()
	s, u := served(t)
	u.Write("1// pulse{driver=7} 70\n1// pulse{driver=8} 80\n1// speed{car=12} 1\n=2// 2\n=4// 4\n1// fuel{car=13}{driver=7} 13")
	file, out := fileWith(t, twoCases), t.TempDir()

	require.Equal(t, 3, strings.Count(s.run("export", "--file", file, "--output", out, "--format=text"), `"series":1,"points":1}`))
	for name, want := range map[string]string{"DSR_7/part-1.gts": " 70\n", "DSR_7/part-2.gts": " 2\n", "DSR-8/part-1.gts": " 80\n"} {
		text, err := os.ReadFile(filepath.Join(out, name))
		require.NoError(t, err)
		require.True(t, strings.HasSuffix(string(text), want), "%s: %s", name, text)
	}
	s.fails("exists", "export", "--file", file, "--output", out)

	s.fails("not confirmed", "erase", "--file", file)
	s.fails("line 6: 'start' is after", "erase", "--yes", "--file", fileWith(t, twoCases+`{"selector":"a{}","start":2,"end":1}`))
	s.fails("--ref cannot go with --file", "erase", "--file", file, "--ref=x")
	require.Equal(t, 2, strings.Count(s.run("erase", "--file", file, "--dry-run"), "\n"))
	require.Empty(t, u.Chain())

	stdout, stderr, status := s.try("erase", "--yes", "--wait", "--file", fileWith(t, `{"selector":"~.*{}"}`+"\n"+twoCases))
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "line 1: nothing was erased: this selector matches everything")
	require.Contains(t, stderr, "1 of 3 cases failed")
	receipts, err := readReceipts(strings.NewReader(stdout))
	require.NoError(t, err)
	require.Len(t, receipts, 2)
	require.Equal(t, []any{"DSR/7", receipt.Purged, int64(2)}, []any{receipts[0].Ref, receipts[0].State, receipts[0].Points})
	u.Verifies(receipts...)
	require.Equal(t, "1 13 4", u.Words("~.*{}"))
	require.Equal(t, 1, strings.Count(s.run("erasures", "list", "--ref=DSR/7"), `"id"`))
}

func TestManyCasesAreEnteredInOrderAndPrintedPurged(t *testing.T) {
	s, u := served(t)
	var points, cases strings.Builder
	var refs []string
	for i := range manyCases {
		refs = append(refs, fmt.Sprint("DSR-", i))
		fmt.Fprintf(&points, "1// pulse{driver=%d} 1\n", i)
		fmt.Fprintf(&cases, `{"ref":"DSR-%d","selector":"pulse{driver=%[1]d}"}`+"\n", i)
	}
	u.Write(points.String())
	file := fileWith(t, cases.String())
	s.fails("--share must be above 0", "erase", "--yes", "--file", file, "--share=0")

	printed, err := readReceipts(strings.NewReader(s.run("erase", "--yes", "--wait", "--file", file)))
	require.NoError(t, err)
	require.Equal(t, u.Receipts(), printed)
	require.Len(t, printed, manyCases)
	for i, r := range printed {
		require.Equal(t, []any{refs[i], receipt.Purged, int64(1)}, []any{r.Ref, r.State, r.Points})
	}
	u.Verifies(printed...)
}

func TestACaseThatFailsForItsTokenStopsTheFile(t *testing.T) {
	s, _ := served(t)
	s.fails("1 of 2 cases failed, and 1 more were not sent", "erase", "--yes", "--token=wrong", "--file", fileWith(t, twoCases))
}

func TestBadFilesOfCases(t *testing.T) {
	for text, phrase := range map[string]string{
		"":                                 "no case",
		"\n\nselector":                     "line 3 is not JSON",
		`[{"selector":"a{}"}]`:             "without a list",
		`{"selector":"a{}","dryRun":true}`: "give --dry-run",
		`{"selectors":[]}`:                 "'selectors' is empty",
		`{"selectors":[{"selector":"a{}"}],"end":1}`:                           "in place of",
		`{"selectors":[{"selector":"a{}","ranges":[]}]}`:                       "selector 1: 'ranges' is empty",
		`{"selectors":[{"selector":"a{}","ranges":[{}]}]}`:                     "range 1 has neither",
		`{"selectors":[{"selector":"a{}","ranges":[{"end":1,"end":9}]}]}`:      "'end' is given twice",
		`{"selectors":[{"selector":"a{}","start":1}]}`:                         `unknown field "start"`,
		`{"selectors":[` + strings.Repeat(`{"selector":"a{}"},`, 256) + `{}]}`: "limit of 256",
	} {
		_, err := parseCases([]byte(text))
		require.ErrorContains(t, err, phrase, text)
	}
}

func FuzzParseCases(f *testing.F) {
	f.Add([]byte(twoCases))
	f.Fuzz(func(t *testing.T, text []byte) {
		cases, _ := parseCases(text)
		for _, c := range cases {
			require.NotEmpty(t, c.parts)
			for _, part := range c.parts {
				require.False(t, part.Span.Empty())
			}
		}
	})
}
