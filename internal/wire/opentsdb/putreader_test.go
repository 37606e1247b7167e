package opentsdb

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
)

// collector fails if a Plain says anything else than its Datapoint.
type collector struct {
	all   []Datapoint
	plain int
}

func (c *collector) VisitDatapoint(d *Datapoint) error {
	c.all = append(c.all, *d)
	return nil
}

func (c *collector) VisitPlain(p *Plain) error {
	d, err := p.Datapoint()
	if err != nil {
		return err
	}
	var names Datapoint
	if err := Decode(strings.NewReader(fmt.Sprintf(`{"metric":%s,"tags":%s}`, p.Metric, p.Tags)), &names); err != nil {
		return err
	}
	got, ok := p.Point()
	want, refusal := d.Point()
	switch {
	case fmt.Sprintf("%q %q", names.Metric, names.Tags) != fmt.Sprintf("%q %q", d.Metric, d.Tags):
		return errors.New("the names differ")
	case d.Metric != "" && (ok != (refusal == nil) || ok && (got.Time != want.Time || !got.Value.Equal(want.Value))):
		return errors.New("the points differ")
	}
	c.plain++
	return c.VisitDatapoint(d)
}

func datapoints(text string) ([]Datapoint, error) {
	var c collector
	err := new(PutReader).Each(iotest.OneByteReader(strings.NewReader(text)), &c)
	return c.all, err
}

// requireAsDecoded requires the points and the error that encoding/json alone gives, and returns how many were Plain.
func requireAsDecoded(t *testing.T, r *PutReader, text string) int {
	var got, want collector
	gotErr := r.Each(strings.NewReader(text), &got)
	wantErr := decodePoints(strings.NewReader(text), 0, want.VisitDatapoint)
	require.Equal(t, fmt.Sprint(wantErr), fmt.Sprint(gotErr), text)
	require.Equal(t, want.all, got.all, text)
	return got.plain
}

const plainPoints = `[{"metric":"m","timestamp":1700000000,"value":-1.5e+3,"tags":{"a":"b","c":7}},
	{ "tags" : {"a":"b","c":7} , "value" : "0" , "type":"gauge", "timestamp" : "17", "metric" : "\u00e9\/é\"" } ,
	{"metric":"","timestamp":99999999999999,"value":1e999,"tags":{ "a" : "" }}]`

func TestTheUsualSpellingsArePlain(t *testing.T) {
	var r PutReader
	require.Equal(t, 3, requireAsDecoded(t, &r, plainPoints))
	require.Equal(t, 1, requireAsDecoded(t, &r, ` {"metric":"m","timestamp":1,"value":2,"tags":{"a":"b"}}`+"\r\n"))
}

func TestDamagedPointsAreReadAsEncodingJSONReadsThem(t *testing.T) {
	var r PutReader
	pieces := strings.Fields(`" \ , : { } [ ] 0 9 - . e / /**/ NaN null "Tags":1, "tagſ":1, "t\u0061gs":1, "value":3, "tags":{"z":"y"},`)
	pieces = append(pieces, "", " ", "\n", "\x00", "\xff", "\uFEFF")
	for at := range len(plainPoints) + 1 {
		requireAsDecoded(t, &r, plainPoints[:at])
		for i, piece := range pieces {
			requireAsDecoded(t, &r, plainPoints[:at]+piece+plainPoints[min(at+(at+i)%2, len(plainPoints)):])
		}
	}
}

func TestABodyLongerThanTheBuffer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var points []string
	for i := range 1500 {
		const point = `{"metric":"m%d","timestamp":%d,"value":%v,"tags":{"host":"%s"}}`
		points = append(points, fmt.Sprintf(point, i%7, i+1, random.Float64(), strings.Repeat("h", i/5%90)))
	}
	start := "[" + strings.Join(points, ",")
	long := `,{"metric":"` + strings.Repeat("m", PutReaderBytes) + `","timestamp":1,"value":2,"tags":{"a":"b"}}]`
	var r PutReader
	for _, end := range []string{"]", "]x", `,{"tags":1}]`, long} {
		require.Equal(t, len(points), requireAsDecoded(t, &r, start+end))
	}
	cut := io.MultiReader(strings.NewReader(start+"]"), iotest.ErrReader(fault.TooSlow.Errorf("stopped")))
	require.ErrorIs(t, r.Each(cut, new(collector)), fault.TooSlow)
}

func FuzzPutReader(f *testing.F) {
	f.Add(plainPoints)
	f.Fuzz(func(t *testing.T, text string) { requireAsDecoded(t, new(PutReader), text) })
}
