package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
)

type transcript []byte

func (s *transcript) Add(series *Series, p *gts.Point) error {
	*s = p.AppendExactLine(*s, series.Text)
	return nil
}

func stop(row *BadRow) error { return row }

// read returns the points of standard input, or of files. It also requires that what passes the check can be read.
func read(t *testing.T, text string, o Options, paths ...string) (string, error) {
	if paths == nil {
		paths = []string{"-"}
	}
	f, err := Open(strings.NewReader(text), o, paths...)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if err := f.Check(t.Context(), stop); err != nil {
		return "", err
	}
	var got transcript
	require.NoError(t, f.Read(t.Context(), &got, stop))
	return string(got), nil
}

const clean = "time,temp,count\n2026-03-04 10:00,3,1200\n2026-03-14 10:00,1234.5,\n"

func TestATableAsPeopleSaveIt(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	require.NoError(t, err)
	packer, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	for _, text := range []string{
		clean, wide, string(packer.EncodeAll([]byte(clean), nil)), strings.ReplaceAll(clean, "\n", "\r"),
		"\uFEFFsep=;\r\nTIME;Temp;Count\r\n04.03.2026 10:00;3,0;1.200\r\n;;\r\n\r\n14.03.2026 10:00;1.234,5;n/a\r\nTotal;1237,5;1200\r\n",
		"The 5\" gauge\nDate,2026-04-01\nExported,2026-04-02\n\nDate,Time,Temp,Count\n,,°C,1/h\n3/4/2026,10:00 AM,3,\"1,200\"\n# moved\n3/14/2026,10:00 AM,\"1,234.5\",\n",
		"Report,,\n\"Taken\nat\", temp, count,\n04/03/2026 10:00, 3, 1200,\n14/03/2026 10:00, \"1,234.5\", ,\n",
		"time,timezone,temp,count\n2026-03-04 11:00,Europe/Paris,3,1200\n2026-03-14 05:00,-05:00,1234.5,\n",
		",timestamp,temp,count\n0,1772618400,3.0,1200\n,timestamp,temp,count\n1,1773482400,1234.5,",
	} {
		got, err := read(t, text, Options{})
		assert.NoError(t, err, text)
		assert.Equal(t, "1772618400000000// temp{} 3.0\n1772618400000000// count{} 1200\n1773482400000000// temp{} 1234.5\n", got, text)
	}
}

func TestLayoutsAndFormats(t *testing.T) {
	var e wrapper.Encoder
	e.Add(&gts.Point{Time: 5, Value: gts.Long(7)})
	w := wrapper.Wrapper{Class: "w", Labels: gts.Labels{{Key: ".app", Value: "x"}}, Encoded: e.Bytes()}
	var table bytes.Buffer
	type record struct {
		At   int64 `parquet:"at,timestamp(nanosecond)"`
		Cost int32 `parquet:"cost,decimal(2:9)"`
	}
	require.NoError(t, parquet.Write(&table, []record{{5999, -150}}))
	for _, c := range []struct {
		text, want string
		options    Options
	}{
		{"time,site,value\n1970-01-01,a b,1\n1970-01-01,c,2\n", "0// value{site=a%20b} 1\n0// value{site=c} 2\n", Options{}},
		{"time,metric,id,value\n1970-01-01,A,1,2\n1970-01-01,door,,open\n1970-01-01,A,2,2.5\n", "0// A{id=1} 2.0\n0// door{} 'open'\n0// A{id=2} 2.5\n", Options{}},
		{"time;lat;lon;alt;zip\n1970-01-01;45,0;-90;1,5;01234\n", "0/45.0:-90.0/1500 zip{} '01234'\n", Options{}},
		{"5,x,21 °C\n", "5000// t{id=x} 21\n", Options{Class: "t", Header: []string{"at", "id", "v"}, Roles: map[string]Role{"at": Time, "id": Label, "v": Number}}},
		{"CREATE DATABASE d\ncpu,h=a idle=5i,on=t 5\n", "5000// cpu.idle{h=a} 5\n5000// cpu.on{h=a} T\n", Options{}},
		{"5// a{.app=x}{u=C} 1\n=6// 'x'\n", "5// a{k=v}{u=C} 1\n6// a{k=v}{u=C} 'x'\n", Options{Labels: gts.Labels{{Key: "k", Value: "v"}}}},
		{strings.Repeat("0", 32) + " - " + wrapper.Text().EncodeToString(w.Append(nil)) + "\r\n", "5// w{} 7\n", Options{}},
		{"0//1 r{} " + wrapper.Text().EncodeToString(e.Bytes()) + "\r\n", "5// r{} 7\n", Options{}},
		{table.String(), "5// cost{} -1.5\n", Options{}},
		{track, "1000000/45.0:-90.0/-1500 gpx.track{track=Up} 1\n1000000// gpx.hr{track=Up} 90\n2000000/0.0:0.0/ gpx.track{track=Up} 2\n", Options{}},
	} {
		c.options.Times.Unit = "ms"
		got, err := read(t, c.text, c.options)
		assert.NoError(t, err, c.text)
		assert.Equal(t, c.want, got)
	}
}

const track = `<?xml version="1.0" encoding="ISO-8859-1"?><gpx><wpt lat="1" lon="1"/><trk><name>Up</name><trkseg><trkpt lat="45" lon="-90"><ele>-1.5</ele>
<time>1970-01-01T00:00:01Z</time><extensions><x:e><x:hr>90</x:hr></x:e></extensions></trkpt></trkseg><trkseg><trkpt lat="0" lon="0"><time>1970-01-01T00:00:02Z</time></trkpt></trkseg></trk></gpx>`

func TestWhatStopsAnImport(t *testing.T) {
	for text, want := range map[string]string{
		"time,a\n03/03/2026,1\n03/04/2026,1\n":                         `line 3: "03/04/2026" can be read in several ways, and no row settles it; give --date-order`,
		"time,a\n13/03/2026,1\n03/14/2026,1\n":                         "line 3: column \"time\": \"03/14/2026\" is no date in the order dmy",
		"time;a\n2026-01-01;7\n2026-01-02;1.234\n":                     `line 3: column "a": "1.234" may have decimals or thousands`,
		clean + "2026-03-15,#DIV/0!,1\n":                               `line 4: column "temp": "#DIV/0!" has not the type`,
		clean + "2026-03-15,1,5,1\n":                                   "line 4: it has 4 cells, and the header has 3",
		clean + "2026-03-15,\"1,1\n2026-03-16,1,1\n":                   "line 4: a quote is left open",
		clean + "\"" + strings.Repeat("x", 2<<20):                      "longer than the limit",
		"time,a\n2026-01-01,5 kg\n":                                    "give --column=a=number",
		"time,a\n2026-01-01,Z\xfcrich\n":                               "--encoding",
		"time,a\n2026-01-01,#REF!\n":                                   "has not the type",
		"time,a\n1,1\n":                                                "--time-unit",
		"time,a,A\n2026-01-01,1,2\n":                                   "two columns",
		"2026-01-01,1\nx,y\n2026-01-02,1\n":                            "found no header",
		"time,lat,lon,a\n2026-01-01,91,0,1\n":                          "not on the globe",
		"time,a\n2026-01-01,1\n2026-01-01,2\n":                         `line 3: its "2" would replace the "1" of line 2, in a{} at 2026-01-01T00:00:00Z`,
		clean + "time,count,temp\n2026-03-15,1,1\n":                    "line 4: another table starts here",
		clean + "2026-03-15;1;1\n":                                     "line 4: it has 1 cells",
		"time,a\n2026-01-01,M\n2026-01-02,M\n2026-01-03,5\n":           "give --missing=M",
		"time,$(a)'\n2026-01-01,5 kg\n":                                `--column='$(a)'\''=number'`,
		"Time zone: ship's\ntime,a\n2026-01-01,1\n":                    "line 1 speaks of a zone",
		"year,month,day,a\n2026,2,30,1\n":                              "line 2: its year, month and day are no date",
		"{\"time\":\"2026-01-01\",\"a\":1}\n{\"time\":":                "line 2: it is not a JSON object",
		`[{"time":"2026-01-01","a":1}`:                                 "the array is not closed",
		"#constant measurement,m\n#datatype dateTime,long\nt,a\n":      "#constant above it cannot be imported",
		"a,k=v f=1 1767225600000000001\na,k=v f=2 1767225600000000002": "would replace",
		"m 1767225600 1 a=1 b=2\nm 1767225600000 2 b=2 a=1":            "would replace",
		`{"time":"2026-01-01","rows":[{"a":1}]}`:                       "JSON must have an object on each line",
		"PK\x03\x04":                                                   "cannot be opened as a workbook",
		"time,class,value\n2026-01-01,a,oops\n2026-01-02,a,2\n":        `line 2: column "value": "oops"`,
		"// a{} 1\n":              "no time of its own",
		"cpu idle=1 1767225600\n": "--time-unit",
		strings.Replace(track, `lat="0"`, `lat="north"`, 1): `line 2: lat="north"`,
		track[:len(track)-10]:                               "unexpected EOF",
	} {
		_, err := read(t, text, Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestALateRowSettlesTheEarlierOnes(t *testing.T) {
	text := "time;a\n"
	for i := range 2 * sampleRows {
		text += fmt.Sprintf("01/02/1970 00:%02d:%02d;1,234\n", i/60, i%60)
	}
	got, err := read(t, text+"01/13/1970;0,5\n", Options{})
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(got, "86400000000// a{} 1.234\n"))
}

func TestSenderWaitsForABusyServer(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader([]int{503, 429, 200, 403}[calls.Add(1)-1])
	}))
	defer server.Close()
	s := NewSender(t.Context(), &client.Client{URL: server.URL}, stop)
	series := &Series{Text: []byte("a{}"), identity: 3}
	require.NoError(t, s.Add(series, &gts.Point{}))
	require.NoError(t, s.Flush())
	require.NoError(t, s.Add(series, &gts.Point{}))
	require.ErrorContains(t, s.Flush(), "403")
	require.EqualValues(t, 1, s.Stored())
}

func FuzzFile(f *testing.F) {
	for _, seed := range []string{clean, track, "t\nDate;Time;lat;lon;class;value\n1.2.2026;1:00;1,5;2;a;\"x\"\n", "5// a{}{k=v} NaN(7ff0000000000002)\n=6// T", "a,k=v f=1 1767225600000000000", "m 1 1 k=v", "0//1 r{} ....", `[{"t":1767225600,"a":{"b":1.5},"tags":{"k":"v"}}]`} {
		f.Add(seed)
	}
	paths, err := expand([]string{"testdata"})
	require.NoError(f, err)
	for _, path := range paths {
		seed, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(seed))
	}
	f.Fuzz(func(t *testing.T, text string) { _, _ = read(t, text, Options{}) })
}

func BenchmarkTable(b *testing.B) {
	text := []byte("time,host,a,b,c,d,e,f,g,h,i,j\n")
	for i := range 200_000 {
		text = fmt.Appendf(text, "%s,host_%d,%d,2,33,44,55,66,77,88,9.25,10.5\n", time.Unix(int64(i/100), 0).UTC().Format(time.DateTime), i%100, i%97)
	}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer server.Close()
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		f, err := Open(bytes.NewReader(text), Options{}, "-")
		require.NoError(b, err)
		s := NewSender(b.Context(), &client.Client{URL: server.URL}, stop)
		require.NoError(b, errors.Join(f.Check(b.Context(), stop), f.Read(b.Context(), s, stop), s.Flush(), f.Close()))
	}
}
