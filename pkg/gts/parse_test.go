package gts_test

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
)

func parse(text string) (gts.Line, *gts.SyntaxError) {
	var line gts.Line
	err := (&gts.Parser{Now: func() int64 { return 1000 }}).Parse([]byte(text), &line)
	return line, err
}

func TestLinesAreRead(t *testing.T) {
	for text, want := range map[string]string{
		"// c{} 1":                   "1000// c{} 1",
		"T-5//   c{a=b}{x=y}   +007": "995// c{a=b} 7",
		"1/48.5:-4.25/12 c{}1e7":     "1/48.49999995902181:-4.250000081956387/12 c{} 1.0E7",
		"=2/90:0/ -0.0":              "=2/89.99999995809048:-180.0/ -0.0",
		"3// 0x1p3":                  "=3// 8.0",
		"3// 1e400":                  "=3// Infinity",
		"3// 4.9e-324":               "=3// 4.9E-324",
		"3// tRuE":                   "=3// T",
		`=3// "a+b%20'{'"`:           "=3// 'a%2Bb%20%27%7B%27'",
		"3// '%FF'":                  "=3// '%EF%BF%BD'",
		"3// hex:FBFF":               "=3// b64:-_8",
		"3// b64:+/8=":               "=3// b64:-_8",
	} {
		line, err := parse(text)
		if assert.Nil(t, err, text) {
			assert.Equal(t, want+"\n", string(line.AppendLine(nil, line.Series)))
		}
	}
}

func TestABadLineSaysWhereAndWhy(t *testing.T) {
	for text, want := range map[string]string{
		"1 c{} 1":                     "at index 0: a line starts with",
		"x// c{} 1":                   "at index 0: timestamp: not an integer",
		"T9223372036854775807// c{}1": "at index 0: timestamp: the sum does not fit",
		"1/NaN:1/ c{} 1":              "at index 2: LAT:LON",
		"1//1.5 c{} 1":                "at index 3: elevation",
		"1//":                         "at index 3: the value is missing",
		"1// c{a=b 1":                 "at index 4: the labels' closing brace",
		"1// c{} 9223372036854775808": "at index 8: the integer does not fit",
		"1// c{} nan":                 "at index 8: the value is not",
		"1// c{} 1_000.0":             "at index 8: the value is not",
		"1// c{} 'open":               "at index 8: the string's closing quote",
		"1// c{} '100%'":              "at index 8: % is not followed",
		"1// c{} [ 1":                 "at index 8: the multivalue's closing bracket",

		"1// c{} " + strings.Repeat("[ ", 1e5):                       "nest deeper than the limit",
		"1// c{} '" + strings.Repeat("x", gts.MaxValueBytes+1) + "'": "the limit is 65536",
	} {
		if _, err := parse(text); assert.NotNil(t, err, "%.40s", text) {
			assert.ErrorContains(t, err, want)
		}
	}
}

// Multivalues are stored and fetched as they were parsed, so their bytes are part of the replies.
func TestTheBytesOfMultivalues(t *testing.T) {
	for text, want := range map[string]string{
		"[ ]": "7800160000",
		"[ 1 1 5/2.5 5/2.5 1700000000000000/1:2/30/'x' 6/1:2/30/'x' 9223372036854775807 F [! hex:ff ] ]": "78512c022c02" +
			"540a4004000000000000540a4004000000000000d84c8080f28183898506c0033cf0033cf0033c0178d84c0cc0033cf0033cf0033c0178" +
			"2cfeffffffffffffffff01223a0878033a01ff160200161200",
		"[ " + strings.Repeat("T ", 127) + "]":  "787f" + strings.Repeat("24", 127) + "16fe0100",
		"[! " + strings.Repeat("T ", 128) + "]": "788001" + strings.Repeat("24", 128) + "16800200",
	} {
		line, err := parse("1// c{} " + text)
		require.Nil(t, err)
		assert.Equal(t, want, hex.EncodeToString(line.Bytes))
	}
	line, err := parse("1// c{} [ " + strings.Repeat("T ", 128) + "]")
	require.Nil(t, err)
	assert.Regexp(t, "^78..1f8b08000000000000ff.*1680021100$", hex.EncodeToString(line.Bytes), "what lies between is up to the compressor")
}

func TestPointsSurviveTheTextFormat(t *testing.T) {
	r := gtstest.Rand(1)
	for range 20_000 {
		p := gtstest.Point(r, int64(r.Uint64()))
		if v := math.Float64frombits(r.Uint64()); r.IntN(3) == 0 && !math.IsNaN(v) {
			p.Value = gts.Double(v)
		}
		text := strings.TrimSuffix(string(p.AppendLine(nil, []byte("c{}"))), "\n")
		line, err := parse(text)
		require.Nil(t, err, text)
		require.True(t, p.Equal(&line.Point), text)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"10/48.5:-4.25/1200 tank{site=a%20b}{unit=l} 3.5", "=T1/5/ [ 1 5/2.5 7/1:2/30/'x' [! 8 ] ]",
		"// Q:1:2:3:4", "// HH:1:2", "// b64:AA",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line, err := parse(text)
		if err != nil {
			require.True(t, err.Index >= 0 && err.Index <= len(text), "index %d", err.Index)
			return
		}
		again, err := parse(strings.TrimSuffix(string(line.AppendLine(nil, nil)), "\n"))
		require.Nil(t, err)
		require.True(t, line.Equal(&again.Point))
	})
}

func BenchmarkParse(b *testing.B) {
	text := []byte("1767225600000000// cpu.usage{host=h1,region=west} 51.846")
	var line gts.Line
	parser := new(gts.Parser)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if err := parser.Parse(text, &line); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzLeadingNumber(f *testing.F) {
	for _, seed := range []string{"-0.0", "12", "5.", "123456789.012345", "0.1234567890123456", "9999999999999999999", "-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, n := gts.LeadingNumber([]byte(text))
		if long, err := strconv.ParseInt(text[:n], 10, 64); err == nil {
			require.Equal(t, gts.Long(long), got)
		} else if n > 0 {
			double, err := strconv.ParseFloat(text[:n], 64)
			require.NoError(t, err)
			require.Equal(t, gts.Double(double), got)
		}
	})
}
