package influx

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

// readAll returns a text for each line: its number, then what it holds or why it is bad.
func readAll(in io.Reader, precision Precision) (all []string, err error) {
	var r Reader
	for r.Reset(in, precision, 7); r.Next(); {
		var measurement string
		var tags gts.Labels
		if r.Bad == nil {
			measurement, tags, r.Bad = ParseSeries(r.Series)
		}
		text := fmt.Sprintf("%d: %s%v @%d", r.Number, measurement, tags, r.Time)
		for _, f := range r.Fields {
			text += fmt.Sprintf(" %s=%s", f.Key, f.AppendText(nil))
		}
		if r.Bad != nil {
			text = fmt.Sprintf("%d: bad: %v", r.Number, r.Bad)
		}
		all = append(all, text)
	}
	return all, r.Err()
}

func read(tb testing.TB, text string) []string {
	all, err := readAll(strings.NewReader(text), 0)
	require.NoError(tb, err)
	return all
}

func TestLines(t *testing.T) {
	for text, want := range map[string]string{
		"m,z=1,a=2 i=-5i,u=5u,f=5,g=-0,h=1e3,j=.5,k=-2.50 1999":   "m[{a 2} {z 1}] @1 i=-5 u=5 f=5.0 g=-0.0 h=1000.0 j=0.5 k=-2.5",
		"m i=9223372036854775807i,f=9007199254740993 -1":          "m[] @-1 i=9223372036854775807 f=9.007199254740992E15",
		"m a=t,b=True,c=F,d=false":                                "m[] @7 a=T b=T c=F d=F",
		`m\ a\,b=c\x,k\ \,\==v\ \,\=\x f\ \,\=\"\x=1i`:            `m a,b=c\x[{k ,= v ,=\x}] @7 f ,="\x=1`,
		`m s="a \"b\", c=\\ \n",e="" 2000`:                        "m[] @2 s='a%20%22b%22%2C%20c%3D%5C%20%5Cn' e=''",
		"m s=\"two\nlines\" 3000\n":                               "m[] @3 s='two%0Alines'",
		"\uFEFF \tm   f=1i   5000  \r\n":                          "m[] @5 f=1",
		`"m",k="v" "f"=1i`:                                        `"m"[{k "v"}] @7 "f"=1`,
		"é,ü=\U0001F600 ß=0.1234567890123456789 1767225600000000": "é[{ü \U0001F600}] @1767225600000 ß=0.12345678901234568",
	} {
		assert.Equal(t, []string{"1: " + want}, read(t, text), text)
	}
}

func TestABadLineIsNamedAndTheRestIsRead(t *testing.T) {
	for text, want := range map[string]string{
		"m": "missing fields", "m ": "invalid field format", "m f": "invalid field format", "m =1": "invalid field format", "m f=1,": "invalid field format",
		"m f=": "missing field value", "m f=NaN": "invalid value", "m f=inf": "invalid value", "m f=1e999": "invalid value", "m f=0x10": "invalid value",
		"m f=1_0": "invalid value", "m f=tRUE": "invalid value", "m f=1.5i": "invalid value", "m f=-1u": "invalid value", "m f=9223372036854775808u": "out of range",
		`m f="open`: "unbalanced quotes", `m f="a"b`: "unbalanced quotes", "m f=\"\xff\"": "not UTF-8", "m,k=\xff f=1": "not UTF-8",
		"m f=1 soon": "bad timestamp", "m f=1 1 2": "bad timestamp", ",k=v f=1": "missing measurement", "m,k f=1": "invalid tag", "m,k= f=1": "invalid tag",
		"m,k=a=b f=1": "invalid tag", "m,k=1,k=2 f=1": "duplicate tags",

		`m f="` + strings.Repeat("x", gts.MaxValueBytes+1) + `"`: "limit of 65536", "m" + strings.Repeat("x", 3*gts.MaxLineBytes) + " f=1": "limit of 1048576",
	} {
		got := read(t, "# comment\n\n"+text+"\nm s=\"a\" 1000\nm f=1i 1000")
		if assert.Len(t, got, 3, "%.40s", text) {
			assert.Regexp(t, "^3: bad: .*"+want, got[0])
			assert.Equal(t, []string{"4: m[] @1 s='a'", "5: m[] @1 f=1"}, got[1:])
		}
	}
}

func TestTheNextSeriesIsGuessed(t *testing.T) {
	var r Reader
	r.Reset(strings.NewReader("a f=1\nb,k=v f=1 5\n"), 0, 0)
	require.True(t, r.Next())
	guess := GuessSeries(r.Unread())
	require.True(t, r.Next())
	require.Equal(t, r.Series, guess)
	require.Empty(t, GuessSeries([]byte("bad")))
}

func TestPrecision(t *testing.T) {
	for name, want := range map[string]string{"": "@0", "ns": "@0", "u": "@2", "us": "@2", "ms": "@2000", "s": "@2000000", "m": "@120000000", "h": "@7200000000"} {
		p, err := ParsePrecision(name)
		require.NoError(t, err)
		got, err := readAll(strings.NewReader("m f=1i 2\nm f=1i 1767225600000000000"), p)
		require.NoError(t, err)
		require.Equal(t, "1: m[] "+want+" f=1", got[0])
		require.Equal(t, p > 1, strings.Contains(got[1], "outside range"), name)
	}
	_, err := ParsePrecision("d")
	require.Error(t, err)
}

func TestStringsSpanBuffers(t *testing.T) {
	value := strings.Repeat("0123456789\n", 5000)
	got := read(t, strings.Repeat(`m s="`+value+"\"\n", 30)+"m f=1i")
	require.Len(t, got, 31)
	require.Equal(t, "150031: m[] @7 f=1", got[30])
	require.Equal(t, 5000, strings.Count(got[17], "%0A"))
}

func TestALineCutByAnErrorIsNotALine(t *testing.T) {
	got, err := readAll(io.MultiReader(strings.NewReader("m f=1i\nm f=12"), iotest.ErrReader(io.ErrUnexpectedEOF)), 0)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.Equal(t, []string{"1: m[] @7 f=1"}, got)
}

func FuzzReader(f *testing.F) {
	f.Add("m\\ a,k=v f=1i,s=\"a\nb\\\"\" 5\r\n# c\nm f=\"\nm g=-.5e3")
	f.Fuzz(func(t *testing.T, text string) {
		whole := read(t, text)
		require.LessOrEqual(t, len(whole), 1+strings.Count(text, "\n"))
		// Where the buffer ends must not matter.
		padding := "#" + strings.Repeat("x", max(0, firstBuffer-2-len(text)/2)) + "\n"
		require.Equal(t, read(t, "#\n"+text), read(t, padding+text))
	})
}
