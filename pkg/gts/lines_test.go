package gts_test

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

func numbered(r io.Reader) (all []string, err error) {
	lines := gts.NewLines(r, 3)
	for lines.Next() {
		all = append(all, fmt.Sprint(lines.Number(), ":", string(lines.Text())))
	}
	return all, lines.Err()
}

func TestLineLimit(t *testing.T) {
	longest := strings.Repeat("x", gts.MaxLineBytes)
	all, err := numbered(strings.NewReader(longest + "\r\n" + longest))
	require.NoError(t, err)
	require.Len(t, all, 2)
	_, err = numbered(strings.NewReader("\na\n" + longest + "x\n"))
	require.ErrorContains(t, err, "line 3 is longer")
}

func TestALineCutByAnErrorIsNotALine(t *testing.T) {
	all, err := numbered(io.MultiReader(strings.NewReader("1// c{} 1\n2// c{} 12"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.Equal(t, []string{"1:1// c{} 1"}, all)
}

func FuzzLines(f *testing.F) {
	f.Add("\uFEFFa\r\n\n # comment\r b \r\rc")
	f.Add("a\r")
	ends := regexp.MustCompile("\r\n|\r|\n")
	f.Fuzz(func(t *testing.T, text string) {
		var want []string
		for i, line := range ends.Split(strings.TrimPrefix(text, "\uFEFF"), -1) {
			if line = strings.TrimFunc(line, func(r rune) bool { return r <= ' ' }); line != "" && line[0] != '#' {
				want = append(want, fmt.Sprint(i+1, ":", line))
			}
		}
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			got, err := numbered(r)
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	})
}
