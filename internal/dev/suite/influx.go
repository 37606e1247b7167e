package suite

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// Influx posts lines of InfluxDB's protocol to a path.
func (u User) Influx(path, lines string) error {
	_, err := Text(u.Writer().Do(u.Context(), http.MethodPost, path, "text/plain", strings.NewReader(lines)))
	return err
}

// InfluxWrites checks InfluxDB's endpoints as its clients use them.
func InfluxWrites(t *testing.T, d *Target) {
	u := d.User(t, "influx")
	require.Empty(t, u.must(Get(t.Context(), d.Readers[0], "/ping")))
	require.JSONEq(t, `{"results":[{"statement_id":0}]}`,
		u.must(Text(u.Reader().Do(t.Context(), http.MethodPost, "/query", "application/x-www-form-urlencoded", strings.NewReader("q=CREATE+DATABASE+%22telegraf%22")))))
	Refused(t, u.Influx("/query?q=DROP+DATABASE+x", ""), http.StatusBadRequest, `{"error":"of InfluxQL only`)
	Refused(t, u.With("").Influx("/api/v2/write", "m f=1"), http.StatusForbidden, `{"code":"forbidden","message":"Write token missing`)
	Refused(t, u.Influx("/write?precision=d", "m f=1"), http.StatusBadRequest, "invalid precision")

	require.NoError(t, u.With("").Influx("/write?db=x&u=any&p="+u.Token, "cpu,host=a idle=1i,load=0.5 1999\ncpu,host=a load=1,up=t,note=\"é\" 2000"))
	_, err := u.Writer().Do(t.Context(), http.MethodPost, "/api/v2/write?bucket=x&precision=s", "application/gzip", bytes.NewReader(Gzip(t, []byte("cpu,host=a idle=3i,load=2.5 3"))))
	require.NoError(t, err)
	u.Write("4// cpu.idle{db=x,host=a} 4")
	require.Equal(t, "3000000// cpu.idle{.app=influx,db=x,host=a} 3\n=4// 4\n=1// 1\n", u.Fetch("cpu.idle{}"))
	require.Equal(t, "3000000// cpu.load{.app=influx,db=x,host=a} 2.5\n=2// 1.0\n=1// 0.5\n", u.Fetch("cpu.load{}"))
	require.Equal(t, "2// cpu.note{.app=influx,db=x,host=a} '%C3%A9'\n", u.Fetch("cpu.note{}"))

	Refused(t, u.Influx("/write?precision=u", "part a=1i 1\npart a=2i,b=oops 2\npart a=3i 3"), http.StatusBadRequest, `{"error":"partial write: unable to parse 'part a=2i,b=oops 2': field \"b\"`)
	require.Equal(t, "3// part.a{.app=influx} 3\n=1// 1\n", u.Fetch("~part.*{}"))

	// One field of a line is deleted, then blocked, while the others go on.
	const line = "mem,host=a used=1i,free=2i 5000"
	for range 2 * len(d.Writers) {
		require.NoError(t, u.Influx("/write", line))
		require.Equal(t, 2, strings.Count(u.Fetch("~mem.*{}"), "\n"))
		u.Delete("mem.free{}", gts.AllTime())
	}
	u.Erase(contract.ErasureRequest{Selector: "mem.free{}", Block: true})
	require.NoError(t, u.With(d.Token(t, "influx", "write", "host", "forced")).Influx("/write", line+"\n"+line))
	require.Equal(t, "mem.used{.app=influx,host=forced}\n", u.Find("~mem.*{host=forced}"))
}

// Limits checks the limits on active series and on the rate, and the report of what makes series.
// It writes to one Ingress, since several may together overshoot a little.
func Limits(t *testing.T, d *Target) {
	one := *d
	one.Writers = d.Writers[len(d.Writers)-1:]
	u, free := one.User(t, "limited"), one.User(t, "unlimited")
	u.Write("1// c{n=1,site=a} 1\n1// c{n=2,site=a} 1")
	u.must(u.Call(http.MethodPost, "limits", `{"app":"limited","series":4}`))
	Refused(t, u.Writer().Update(t.Context(), strings.NewReader("2// c{n=1,site=a} 2\n1// d{n=3} 1\n1// d{n=4} 1\n1// d{n=5} 1")), http.StatusTooManyRequests, "Active Data Streams limit")
	require.Equal(t, 2, strings.Count(u.Fetch("~.*{}"), "\n"), "a refused request stores nothing")
	u.Write("2// c{n=1,site=a} 2\n1// e.x{n=3} 1")
	Refused(t, u.Influx("/api/v2/write?precision=us", "e,n=3 x=2i,y=2i,z=2i 2"), http.StatusBadRequest, "limit of 4 series")
	require.Contains(t, u.Fetch("e.x{}"), "2// ", "InfluxDB's clients keep what fits")

	report := u.must(u.Call(http.MethodGet, "cardinality?top=1", ""))
	require.JSONEq(t, `{"series":4,"active":4,"classes":[{"name":"c","series":2}],"labels":[{"key":"n","values":3,"series":4,"top":[{"name":"3","series":2}]}]}`, report)
	require.Contains(t, free.must(free.Call(http.MethodGet, "cardinality", "")), `"series":0`)
	u.Delete("c{}", gts.AllTime())
	Eventually(t, func() bool { return u.Writer().Update(t.Context(), strings.NewReader("1// f{} 1\n1// g{} 1")) == nil })

	var many strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&many, "%d// f{} 1\n", i)
	}
	require.JSONEq(t, `[{"app":"limited","series":0,"rate":2}]`, u.must(u.Call(http.MethodPost, "limits", `{"app":"limited","rate":2}`)))
	u.Write(many.String())
	Refused(t, u.Writer().Update(t.Context(), strings.NewReader("1// h{} 1")), http.StatusTooManyRequests, "2 points a second")
	Refused(t, u.Influx("/api/v2/write", "e,n=3 x=3i"), http.StatusTooManyRequests, `"too many requests"`)
	free.Write(many.String())
	free.Write(many.String())
	u.must(u.Call(http.MethodPost, "limits", `{"app":"limited"}`))
	u.Write("1// h{} 1")
}
