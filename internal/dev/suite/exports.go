package suite

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
)

// exportedLines returns the three fields of each line of a binary format, and the last one decoded.
func exportedLines(t *testing.T, text string) (fields [][]string, data [][]byte) {
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\r\n")
		require.True(t, ended)
		parts := strings.Split(line, " ")
		require.Len(t, parts, 3)
		decoded, err := wrapper.Text().DecodeString(strings.Trim(parts[2], "'"))
		require.NoError(t, err)
		fields, data = append(fields, parts), append(data, decoded)
	}
	return fields, data
}

func sortedLines(text string) []string { return slices.Sorted(strings.Lines(text)) }

// Exports checks that the formats raw, wrapper and pack hold what the text does, and that the last two load again.
func Exports(t *testing.T, d *Target) {
	u, r := d.User(t, "exports"), gtstest.Rand(1)
	var input []byte
	for i := range int64(3000) {
		p := gtstest.Point(r, i*1000-500_000)
		if p.Bytes = p.Bytes[:min(len(p.Bytes), 100)]; i%3 == 0 { // enough for several lines
			p.Value = gts.Binary(gtstest.Bytes(r, 1000))
		}
		input = p.AppendLine(input, fmt.Appendf(nil, "a%%20b{n=%d}", i%2))
	}
	u.Write(string(input))
	u.Meta("a%20b{n=0}{unit=m}\n")
	const selector = "a%20b{}"
	want := u.Fetch(selector, "format", "fulltext")

	t.Run("raw", func(t *testing.T) {
		var got []byte
		fields, data := exportedLines(t, u.Fetch(selector, "format", "raw"))
		require.Greater(t, len(fields), 2)
		for i, line := range fields {
			count := 0
			require.NoError(t, wrapper.Decode(data[i], 0, func(p *gts.Point) error {
				got, count = p.AppendLine(got, []byte(line[1])), count+1
				return nil
			}))
			require.Equal(t, fmt.Sprint("0//", count), line[0])
		}
		require.Equal(t, want, string(got))
	})

	t.Run("wrapper", func(t *testing.T) {
		var got []byte
		attributes := map[string]string{}
		fields, data := exportedLines(t, u.Fetch(selector, "format", "wrapper"))
		for i, line := range fields {
			w, err := wrapper.Parse(data[i], wrapper.Limit(1<<20))
			require.NoError(t, err)
			require.Equal(t, []string{fmt.Sprintf("%016x%016x", uint64(w.ClassID), uint64(w.LabelsID)), "-"}, line[:2])
			name := gts.AppendName(nil, w.Class, w.Labels)
			attributes[line[0]] = string(w.Attributes.AppendText(nil))
			require.NoError(t, w.Each(wrapper.Limit(1<<20), func(p *gts.Point) error {
				got = p.AppendLine(got, name)
				return nil
			}))
		}
		require.Equal(t, want, string(got))
		require.ElementsMatch(t, []string{"", "unit=m"}, slices.Collect(maps.Values(attributes)))
	})

	t.Run("through a script", func(t *testing.T) {
		other := d.User(t, "scripted")
		fields, _ := exportedLines(t, u.Fetch(selector, "format", "wrapper"))
		for _, line := range fields {
			other.Exec("'" + line[2] + "' UNWRAPENCODER DUP '" + other.Token + "' UPDATE '" + other.Token + "' META")
		}
		require.Equal(t, sortedLines(strings.ReplaceAll(want, ".app=exports", ".app=scripted")), sortedLines(other.Fetch(selector, "format", "fulltext")))
		require.Contains(t, other.Find(selector, "showattr", "true"), "n=0}{unit=m}")
	})

	t.Run("pack", func(t *testing.T) {
		u.Write(u.Fetch(selector, "format", "pack"))
		require.Equal(t, sortedLines(want), sortedLines(u.Fetch("a%20b:packed{}", "unpack", "", "format", "fulltext")))

		small := u.Fetch(selector, "format", "pack", "maxsize", "3000", "suffix", ".z")
		fields, _ := exportedLines(t, small)
		for _, line := range fields {
			require.LessOrEqual(t, len(line[2]), 3000+len("''"))
		}
		u.Write(small)
		other := d.User(t, "imports")
		other.Write(u.Fetch("a%20b.z{}", "unpack", "", "suffix", ".z"))
		require.Equal(t, sortedLines(strings.ReplaceAll(want, ".app=exports", ".app=imports")), sortedLines(other.Fetch(selector, "format", "fulltext")))
	})

	t.Run("chunks", func(t *testing.T) {
		u.Write("-11// c{} 1\n=-10// 2\n=-1// 3\n=0// 4\n=9// 5\n=10// 6\n")
		var heads []string
		fields, _ := exportedLines(t, u.Fetch("c{}", "format", "pack", "chunksize", "10"))
		for _, line := range fields {
			heads = append(heads, line[0])
		}
		require.Equal(t, []string{"10//1", "9//2", "-1//2", "-11//1"}, heads)
		require.Equal(t, "0//2 c{.app=exports} I0FB2V30\r\n", u.Fetch("c{}", "format", "raw", "count", "2"))
	})

	t.Run("from Warp 10", func(t *testing.T) {
		u.Write("30//3 old:packed{} 'T0CNE.4W_.kI2Z.3........20B14VN.'\r\n")
		require.Equal(t, "30// old{.app=exports} 'a'\n=20//7 2.5\n=10// 1\n", u.Fetch("old:packed{}", "unpack", ""))
	})

	t.Run("refusals", func(t *testing.T) {
		u.Write("1// bad:packed{} 5\n")
		for phrase, params := range map[string][]string{
			"Invalid chunksize": {selector, "format", "pack", "chunksize", "0"}, "than the maxsize of 100": {selector, "format", "pack", "maxsize", "100"},
			"does not end in ':packed'": {selector, "unpack", ""}, "Cannot unpack the value at 1": {"bad:packed{}", "unpack", ""},
		} {
			_, err := u.Try("fetch", params[0], append(params[1:], Range(gts.AllTime())...)...)
			Refused(t, err, http.StatusBadRequest, phrase)
		}
	})
}
